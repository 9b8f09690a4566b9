"""Usage: polars_group.py TABLE KEY,... AGGREGATE:FIELD..."""

import sys

import polars

table, keys, *asked = sys.argv[1:]
columns = []
for kind, field in (one.split(":") for one in asked):
    column = polars.len() if kind == "count" else getattr(polars.col(field),
                                                          kind.replace("sd", "std"))()
    columns.append(column.alias(f"{kind}_{field}"))
groups = polars.scan_csv(table).group_by(keys.split(",")).agg(columns).sort(keys.split(","))
groups.sink_csv("out", separator="\t")
