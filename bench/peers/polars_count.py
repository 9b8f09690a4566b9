"""Usage: polars_count.py FILE [FIELD]. Counts words, or the values of a field of JSON Lines."""

import sys

import polars

if len(sys.argv) > 2:
    values = polars.scan_ndjson(sys.argv[1]).select(value=polars.col(sys.argv[2]))
else:
    lines = polars.scan_csv(sys.argv[1], has_header=False, separator="\x01", quote_char=None,
                            schema={"line": polars.String})
    words = polars.col("line").str.replace_all("\t", " ", literal=True).str.split(" ")
    values = lines.select(value=words).explode("value").filter(polars.col("value") != "")
counts = values.group_by("value").len().sort("value").collect(engine="streaming")
counts.write_csv("out", separator="\t", include_header=False, quote_style="never")
