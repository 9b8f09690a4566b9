"""Usage: spark_tpch.py DIRECTORY THREADS. Prints each query's seconds, after a warm-up."""

import json
import sys
import time
from pathlib import Path

from pyspark.sql import SparkSession

directory, threads = sys.argv[1:]
spark = (SparkSession.builder.master(f"local[{threads}]")
         .config("spark.driver.host", "127.0.0.1").config("spark.driver.bindAddress", "127.0.0.1")
         .config("spark.ui.enabled", "false").config("spark.ui.showConsoleProgress", "false")
         .config("spark.driver.memory", "12g")
         .config("spark.sql.shuffle.partitions", 4 * int(threads)).getOrCreate())
for table in Path(directory).glob("*.parquet"):
    spark.read.parquet(str(table)).createOrReplaceTempView(table.stem)


def seconds_for(number: int) -> float:
    start = time.perf_counter()
    spark.sql(Path(directory, f"{number}.sql").read_text()).collect()
    return time.perf_counter() - start


seconds_for(14)
print(json.dumps([seconds_for(number) for number in range(1, 23)]))
