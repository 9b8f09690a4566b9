"""The benchmarks of Parquet and S3."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import BinaryIO

import inputs
from bench import MISSING, Bench, can_race_on_parquet, fast_peers
from harness import Contender

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "support"))


def wide_table() -> Path:
    def make(file: BinaryIO) -> None:
        more = ", ".join(f"hash(id6, v1, {i}) % 1000 AS x{i}" for i in range(21))
        subprocess.run([
            fast_peers() / "duckdb", "-c", f"COPY (SELECT *, {more} FROM "
            f"'{inputs.groups()}') TO '{file.name}' (FORMAT parquet, USE_TMP_FILE false)"
        ], check=True)
    return inputs.cached("wide.parquet", make)


def parquet(bench: Bench) -> None:
    """count on one of the 30 columns of 10 million rows in Parquet"""
    if not can_race_on_parquet():
        return
    compared = []
    for column in ("id1", "id3", "id4", "id6"):
        ours = bench.rankfold(f"Rankfold, {column}", "count", wide_table(), "--field", column)
        duckdb = bench.duckdb(f"SELECT {column}, count(*) FROM '{wide_table()}' GROUP BY 1 "
                              f"ORDER BY {column}::VARCHAR")
        duckdb.name += f", {column}"
        bench.compare(ours, duckdb)
        bench.target(
            f"times as fast as DuckDB, at {ours.median('total'):.3f} s without MPI's start",
            duckdb.median() / ours.median("total"), least=1)
        compared += bench.compared
    bench.compared = compared


def s3(bench: Bench) -> None:
    """The English word count from an S3 server on loopback. The run then stays off the network"""
    import private_s3

    text = inputs.english()
    os.environ["PATH"] += f":{inputs.conda('seaweedfs', 'seaweedfs') or MISSING}"
    if not (inputs.CACHE / "seaweedfs" / "bin").exists() or not private_s3.leave_the_network():
        print("  skipped: this needs SeaweedFS, and a network namespace")
        return
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name, private_s3.server(Path(name)):
        stored = private_s3.Folder("public", "").put("english.txt", text.read_bytes())
        ours = bench.rankfold("Rankfold from S3", "wordcount", stored)
        ours.environment = private_s3.variables()
        local = bench.rankfold("Rankfold from a file", "wordcount", text)
        step = text.stat().st_size // 8 + 1
        download = ["curl", "--parallel", "--parallel-immediate"]
        for start in range(0, 8 * step, step):
            download += [
                "-sf", "--noproxy", "*", "-r", f"{start}-{start + step - 1}", "-o", os.devnull,
                f"http://127.0.0.1:{private_s3.PORT}/public/english.txt", "--next"
            ]
        plain = Contender("curl, 8 ranges at once", download[:-1], group="download")
        bench.compare(ours, local, plain)
    bench.target("time over that of the local job and the download",
                 ours.median() / (local.median() + plain.median()), most=1.5)
