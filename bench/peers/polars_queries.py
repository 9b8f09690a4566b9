"""Usage: polars_queries.py TABLE NAME. The queries of queries.py, as Polars' users write them."""
import sys
from collections.abc import Callable
from datetime import timedelta

import polars
from polars import col

table, name = sys.argv[1:]
rows = polars.scan_csv(table, schema_overrides={} if name[0] == "q" else {"time": polars.Datetime})
count = polars.len()
day = col("time").dt.date().alias("day")
gap = col("time").sort().diff()
queries: dict[str, Callable[[], polars.LazyFrame]] = {
    "q1": lambda: rows.group_by("id1").agg(col("v1").sum()),
    "q2": lambda: rows.group_by("id1", "id2").agg(col("v1").sum()),
    "q3": lambda: rows.group_by("id3").agg(col("v1").sum(), col("v3").mean()),
    "q4": lambda: rows.group_by("id4").agg(col("v1", "v2", "v3").mean()),
    "q5": lambda: rows.group_by("id6").agg(col("v1", "v2", "v3").sum()),
    "q6": lambda: rows.group_by("id4", "id5").agg(col("v3").median(), sd=col("v3").std()),
    "q7": lambda: rows.group_by("id3").agg(col("v1").max() - col("v2").min()),
    "q8": lambda: rows.drop_nulls("v3").group_by("id6").agg(col("v3").top_k(2)).explode("v3"),
    "q9": lambda: rows.group_by("id2", "id4").agg(polars.corr("v1", "v2") ** 2),
    "q10": lambda: rows.group_by("id1", "id2", "id3", "id4", "id5", "id6").agg(col("v3").sum(),
                                                                               count),
    "error rate": lambda: rows.group_by(col("time").dt.truncate("1h")).agg(
        count, (col("status") >= 500).mean()),
    "sections": lambda: rows.group_by(col("path").str.split("/").list.get(1),
                                      col("method").str.to_lowercase()).agg(col("bytes").sum()),
    "robots": lambda: rows.filter(col("agent").str.to_lowercase().str.contains("bot", literal=True),
                                  ~col("path").str.starts_with("/static")).group_by("status").len(),
    "referrers": lambda: rows.drop_nulls("referer").group_by(
        col("referer").str.extract(r"^https?://(?:www\.)?([^/]+)")).len(),
    "routes": lambda: rows.group_by(col("path").str.replace_all("[0-9]+", "N")).agg(
        count, col("millis").max()),
    "visitors": lambda: rows.group_by(day).agg(col("ip", "path").n_unique()),
    "percentiles": lambda: rows.group_by("status", col("time").dt.hour()).agg(
        col("millis").quantile(share, "linear").alias(str(share)) for share in (0.5, 0.95, 0.99)),
    "top of day": lambda: rows.filter(col("status") == 200).group_by(day, "path").len().sort(
        "len", "path", descending=[True, False]).group_by("day").head(3),
    "visits": lambda: rows.group_by("ip").agg(
        (gap.is_null() | (gap > timedelta(minutes=30))).sum()),
    "bursts": lambda: rows.group_by("ip").agg(
        col("bytes").sort_by("id").rolling_sum(10, min_samples=1).max()),
    "slowest": lambda: rows.filter(col("method") == "GET").sort(
        "millis", "id", descending=[True, False]).head(100).select("id", "path",
                                                                   col("millis") / 1000),
    "last page": lambda: rows.group_by("ip").agg(col("path").max_by("id"),
                                                 col("time").max().dt.strftime("%d %b"))}
queries[name]().sink_csv("out", separator="\t", datetime_format="%Y-%m-%d %H:%M:%S")
