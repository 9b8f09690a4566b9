"""Usage: generate_tpch.py SCALE DIRECTORY FORMAT...

Writes TPC-H's tables, its queries as 1.sql to 22.sql, and where the scale has published answers,
those as 1.answer and so on. It needs DuckDB 1.1.3, which has the generator linked in.
"""

import sys
import tempfile
from pathlib import Path

import duckdb

scale, directory, *formats = sys.argv[1:]
folder = Path(directory)
with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
    made = Path(scratch, "made")
    made.mkdir()
    database = duckdb.connect(f"{scratch}/database", config={"autoinstall_known_extensions": False})
    database.execute(f"SET enable_progress_bar = false; CALL dbgen(sf = {float(scale)})")
    for table, in database.execute("SHOW TABLES").fetchall():
        for form in formats:
            database.execute(f"COPY {table} TO '{made}/{table}.{form}'")
    for number, text in database.execute("FROM tpch_queries()").fetchall():
        (made / f"{number}.sql").write_text(text)
    for number, of_scale, answer in database.execute("FROM tpch_answers()").fetchall():
        if of_scale == float(scale):
            (made / f"{number}.answer").write_text(answer)
    database.close()
    made.rename(folder)
