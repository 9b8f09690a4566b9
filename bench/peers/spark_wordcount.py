"""Usage: spark_wordcount.py INPUT DIRECTORY THREADS. DataFrames keep all the work in the JVM."""

import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

source, directory, threads = sys.argv[1:]
spark = (SparkSession.builder.master(f"local[{threads}]")
         .config("spark.driver.host", "127.0.0.1").config("spark.driver.bindAddress", "127.0.0.1")
         .config("spark.ui.enabled", "false").config("spark.driver.memory", "8g")
         .config("spark.sql.shuffle.partitions", threads).getOrCreate())
# One plain separator lets split() avoid regular expressions.
words = sql.explode(sql.split(sql.replace(sql.col("value"), sql.lit("\t"), sql.lit(" ")), " "))
counts = spark.read.text(source).select(words.alias("word")).where("word != ''").groupBy("word")
counts.count().orderBy("word").select(sql.concat_ws("\t", "word", "count")).write.text(directory)
