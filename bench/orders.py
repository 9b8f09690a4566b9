"""An analyst's work on a table of orders, in CSV, JSON Lines and Parquet, against DuckDB."""

import os
import shlex
import statistics
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Optional

import inputs
from bench import MISSING, Bench, can_race_on_parquet, fast_peers
from harness import Contender

READERS = {"csv": "read_csv", "jsonl": "read_ndjson", "parquet": "read_parquet"}
EVERY_COLUMN = "#1, #2::TIMESTAMP, #3, #4, #5, #6::DOUBLE, #7, #8"


@dataclass
class Work:
    name: str
    job: str
    query: str
    compared: str  # the result's columns, in a form that both programs agree on
    format: str = "csv"
    then: Optional[str] = None  # a second job, which reads the first one's output from a pipe


def duckdb(script: str) -> list[object]:
    return [fast_peers() / "duckdb", "-csv", "-noheader", "-c", script]


def converted(name: str, query: str, file_format: str) -> Path:
    """As DuckDB writes it."""
    def make(file: BinaryIO) -> None:
        script = f"COPY ({query}) TO '{file.name}' (FORMAT {file_format}, USE_TMP_FILE false)"
        subprocess.run(list(map(str, duckdb(script))), check=True)
    return inputs.cached(name, make)


def repeated(file: Path, times: int) -> Path:
    """A directory that has the file so many times."""
    directory = file.with_name(f"{file.stem}-times-{times}")
    directory.mkdir(exist_ok=True)
    for number in range(times):
        if not (link := directory / f"{number:02}{file.suffix}").exists():
            os.link(file, link)
    return directory


def table_of_orders() -> Path:
    return inputs.generated("orders.csv", "orders", 8_000_000, 1_500_000)


def rows_in_order(work: Work) -> Callable[[Path], object]:
    def result(directory: Path) -> object:
        script = (f"SELECT count(*), sum(hash(ordinality, {work.compared})) "
                  f"FROM {READERS[work.format]}('{directory}/out') WITH ORDINALITY")
        words = list(map(str, duckdb(script)))
        return subprocess.run(words, capture_output=True, check=True).stdout
    return result


def race_all(bench: Bench, works: list[Work], mean: float, least: float) -> None:
    compared = []
    ratios = []
    for work in works:
        print(f" {work.name}")
        ours = bench.rankfold("Rankfold", *shlex.split(work.job), "--output-format", work.format)
        if work.then:
            ours.command = ["sh", "-c", f"rankfold {work.job} | rankfold {work.then} -o out "
                            f"--output-format {work.format}"]
        peer = Contender("DuckDB", duckdb(
            f"SET threads={bench.ranks}; COPY ({work.query}) TO 'out' "
            f"(FORMAT {work.format.removesuffix('l')})"))
        ours.result = peer.result = rows_in_order(work)
        bench.compare(ours, peer)
        ratios.append(peer.median() / ours.median())
        bench.faster(ours, peer, 0.5 if work.then else least)
        for one in bench.compared:
            one.name += f", {work.name}"
        compared += bench.compared
    bench.compared = compared
    bench.target("geometric mean over DuckDB", statistics.geometric_mean(ratios), mean)


def sum_by_month(table: Path, files: str) -> Work:
    return Work("a sum by month",
                f"group {table} --by at:month --where \"status = 'paid'\" --sum price",
                f"SELECT strftime(month, '%Y-%m'), total FROM (SELECT date_trunc('month', \"at\") "
                f"AS month, sum(price) AS total FROM '{files}' WHERE status = 'paid' GROUP BY 1) "
                "ORDER BY 1", "#1, round(#2::DOUBLE, 2)")


def orders(bench: Bench) -> None:
    """Nine jobs on 8 million orders in CSV and in JSON Lines, and on 40 million short rows"""
    if fast_peers() == MISSING:
        print("  skipped: this needs DuckDB")
        return
    table = table_of_orders()
    customers = inputs.generated("customers.csv", "customers", 1_500_000, 200)
    readings = inputs.generated("readings.csv", "readings", 40_000_000, 400)
    records = converted(
        "orders.jsonl", "SELECT id, \"at\", {id: customer, country: 'country' || hash(customer) % "
        f"200}} AS customer, status, quantity, price, url, remark FROM '{table}'",
        "json")
    race_all(bench, [
        sum_by_month(table, str(table)),
        Work("the commonest URLs", f"group {table} --by url --count --top 10",
             f"SELECT url, count(*) FROM '{table}' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10",
             "#1, #2"),
        Work("customers by status", f"group {table} --by status --distinct customer",
             f"SELECT status, count(DISTINCT customer) FROM '{table}' GROUP BY 1 ORDER BY 1",
             "#1, #2"),
        Work("to JSON Lines", f"filter {table}", f"FROM '{table}'", EVERY_COLUMN, "jsonl"),
        Work("minimum, mean and maximum",
             f"group {readings} --by station --min degrees --mean degrees --max degrees",
             f"SELECT station, min(degrees), avg(degrees), max(degrees) FROM '{readings}' "
             "GROUP BY 1 ORDER BY 1", "#1, #2::DOUBLE, round(#3, 6), #4::DOUBLE"),
        Work("a join piped into a group", f"join {table} {customers} --on customer",
             f"SELECT country, sum(price) FROM '{table}' JOIN '{customers}' USING (customer) "
             "GROUP BY 1 ORDER BY 1", "#1, round(#2::DOUBLE, 2)",
             then="group - --by country --sum price"),
        Work("JSON by a nested member", f"group {records} --by customer.country --sum price",
             f"SELECT customer.country, sum(price) FROM '{records}' GROUP BY 1 ORDER BY 1",
             "#1, round(#2::DOUBLE, 2)"),
        Work("JSON filtered", f"filter {records} --where \"price > 400 and status != 'open'\"",
             f"FROM '{records}' WHERE price > 400 AND status != 'open'", EVERY_COLUMN, "jsonl"),
        Work("JSON to CSV", f"filter {records} --fields id,at,customer.id,status,quantity,price,"
             "url,remark", "SELECT id, \"at\", customer.id, status, quantity, price, url, remark "
             f"FROM '{records}'", EVERY_COLUMN),
    ], mean=2, least=1.2)


def orders_parquet(bench: Bench) -> None:
    """Five jobs on those orders in Parquet, taken up to 24 times over"""
    if not can_race_on_parquet():
        return
    table = table_of_orders()
    file = converted("orders.parquet", f"FROM '{table}'", "parquet")
    few, many = repeated(file, 3), repeated(file, 24)
    race_all(bench, [
        sum_by_month(many, f"{many}/*.parquet"),
        Work("a range of ids", f"filter {many} --where 'id between 3000000 and 3200000'",
             f"FROM '{many}/*.parquet' WHERE id BETWEEN 3000000 AND 3200000", EVERY_COLUMN),
        Work("many groups", f"group {few} --by customer --count --sum price",
             f"SELECT customer, count(*), sum(price) FROM '{few}/*.parquet' GROUP BY 1 ORDER BY 1",
             "#1, #2, round(#3::DOUBLE, 2)"),
        Work("a sort", f"sort {file} --by price", f"FROM '{file}' ORDER BY price, id",
             EVERY_COLUMN, "parquet"),
        Work("written from CSV", f"filter {table}", f"FROM '{table}'", EVERY_COLUMN, "parquet"),
    ], mean=1, least=0.6)
