"""Usage: python_scripts.py FUNCTION INPUT CORES. Each is a user's script, and writes `out`."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from operator import add
from typing import Any


def save(rows: Iterable[Iterable[object]]) -> None:
    with open("out", "w") as file:
        file.writelines("\t".join(map(str, row)) + "\n" for row in rows)


def words(line: str) -> Iterator[tuple[str, int]]:
    for word in line.split():
        yield word, 1


def rankfold_words(path: str, cores: int) -> None:
    import rankfold as rf
    save(rf.lines(path).map_reduce(words, lambda word, ones: sum(ones)).rows(ranks=cores))


def rankfold_summed_words(path: str, cores: int) -> None:
    import rankfold as rf
    save(rf.lines(path).map_reduce(words, rf.sum).rows(ranks=cores))


def counter_words(path: str, cores: int) -> None:
    counts: Counter[str] = Counter()
    for line in open(path):
        for word in line.split():
            counts[word] += 1
    save(sorted(counts.items()))


def updated_words(path: str, cores: int) -> None:
    counts: Counter[str] = Counter()
    for line in open(path):
        counts.update(line.split())
    save(sorted(counts.items()))


def spark_words(path: str, cores: int) -> None:
    from pyspark import SparkConf, SparkContext
    settings = SparkConf().setAll([
        ("spark.driver.host", "127.0.0.1"), ("spark.driver.bindAddress", "127.0.0.1"),
        ("spark.ui.enabled", "false")])
    lines = SparkContext(f"local[{cores}]", conf=settings).textFile(path)
    save(sorted(lines.flatMap(words).reduceByKey(add, cores).collect()))


def dask_words(path: str, cores: int) -> None:
    import dask.bag
    pairs = dask.bag.read_text(path, blocksize="64MiB").map(words).flatten()
    save(sorted(pairs.foldby(0, lambda total, pair: total + pair[1], 0, add, 0)
                .compute(num_workers=cores)))


def rings(x: Any, y: Any) -> Any:
    import numpy as np
    return np.floor(np.log1p(np.hypot(x, y)) * 1000).astype("int64")


def rankfold_batches(path: str, cores: int) -> None:
    import rankfold as rf
    table = rf.read(path).select("x", "y").map_batches(
        lambda batch: {"r": rings(**batch.to_numpy())})
    save(table.select("sum(r)").rows(ranks=cores))


def dask_batches(path: str, cores: int) -> None:
    import dask.dataframe as dd
    frame = (dd.read_csv(path, usecols=["x", "y"]) if path.endswith("csv")
             else dd.read_parquet(path, columns=["x", "y"]))
    column = frame.map_partitions(lambda part: rings(part.x, part.y), meta=("r", "int64"))
    save([[column.sum().compute(num_workers=cores)]])


def rankfold_query(path: str, cores: int) -> None:
    import rankfold as rf
    save([["count(*)"], *rf.sql(f"SELECT count(*) FROM '{path}' WHERE x > y").rows(ranks=cores)])


def save_summary(frame: Any) -> None:
    save([frame.shape, frame.iloc[-1], [frame.id.sum(), round(frame.x.sum())]])


def rankfold_frame(path: str, cores: int) -> None:
    import rankfold as rf
    save_summary(rf.read(path).to_pandas(ranks=cores))


def duckdb_frame(path: str, cores: int) -> None:
    import duckdb
    save_summary(duckdb.connect(config={"threads": cores}).sql(f"FROM '{path}'").df())


if __name__ == "__main__":
    globals()[sys.argv[1]](sys.argv[2], int(sys.argv[3]))
