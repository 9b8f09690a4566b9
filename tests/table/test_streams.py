"""Rows that are printed as they come, cells that belie the first rows, and parts."""

import gzip
import json
import select
import subprocess
from pathlib import Path

import pytest
from launch import RANK_COUNTS, output, report, run, same_output, start, succeed, write

MANY = 200000  # rows, far past the first look at a file


@pytest.mark.parametrize("header, row", [("k,v\n", "a,{}\n"), ("", '{{"k":"a","v":{}}}\n')])
def test_a_filter_on_an_endless_pipe_prints_rows_as_they_come(header, row):
    def next_line():
        assert select.select([job.stdout], [], [], 60)[0]
        return job.stdout.readline().decode()

    job = start("filter", "-", "--where", "v > 5", stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                bufsize=0)
    job.stdin.write((header + row.format(1) * 3 + row.format(6)).encode())
    assert not header or next_line() == header
    assert next_line() == row.format(6)
    for value in (7, 8):
        job.stdin.write((row.format(2) + row.format(value)).encode())
        assert next_line() == row.format(value)
    job.stdin.close()
    assert (job.stdout.read(), job.wait()) == (b"", 0)


@pytest.mark.parametrize("job", [["filter", "--where", "k >= 0"], ["join", "small", "--on", "k"]])
def test_rows_for_standard_output_are_not_spilled(job):
    write("large", "k,text\n" + "".join(f"{n % 9},{'x' * 300}\n" for n in range(MANY)))
    write("small", "k,name\n" + "".join(f"{n},n{n}\n" for n in range(9)))
    figures = report(job[0], "large", *job[1:], "--memory", "25M")
    assert figures["counters"]["bytes_spilled"] == 0


def with_last_cell(cell, rows=MANY):
    return "k,v\n" + "".join(f"{n},{n % 1000}\n" for n in range(rows)) + f"{rows},{cell}\n"


@pytest.mark.parametrize("cell, first", [("2.5", 0), ("007", "0"), ("X", "0")])
def test_a_late_cell_changes_the_type_of_the_whole_column(cell, first):
    write("in", with_last_cell(cell))
    for source, ranks in (("in", 1), ("in", 3), ("-", 1)):
        succeed("filter", source, "-o", "out.jsonl", "--overwrite", "--shard-bytes", "300K",
                ranks=ranks, stdin=Path("in").read_bytes() * (source == "-"))
        lines = Path("out.jsonl").read_text().splitlines()
        assert len(lines) == MANY + 1 and json.loads(lines[0]) == {"k": 0, "v": first}
        assert str(json.loads(lines[-1])["v"]) == cell


def test_a_late_cell_that_would_have_changed_printed_rows_names_the_option():
    text = with_last_cell("X", 10 * MANY).encode()
    result = run("filter", "-", "--output-format", "jsonl", stdin=text)
    assert result.returncode == 1 and b"--type" in result.stderr
    assert output("filter", "-", "--output-format", "jsonl", "--type", "v=text",
                  stdin=text).endswith('"v":"X"}\n')
    assert output("filter", "-", "--where", "k > 0", stdin=text).endswith(",X\n")


def test_a_column_that_starts_with_numbers_and_is_mostly_text_sorts_as_text():
    cells = [str(n % 1000) for n in range(MANY // 3)] + [f"w{n % 1000}" for n in range(MANY // 2)]
    text = "k,v\n" + "".join(f"a,{cell}\n" for cell in cells)
    expected = "k,v\n" + "".join(f"a,{cell}\n" for cell in sorted(cells))
    assert same_output("sort", write("in", text), "--by", "v", "--shard-bytes", "200K") == expected
    assert output("sort", "-", "--by", "v", stdin=text.encode()) == expected


def test_describe_gives_the_first_example_on_any_ranks():
    write("in", "n,late\n" + "".join(f"{n},{n if n >= 4000 else ''}\n" for n in range(9000)))
    lines = same_output("describe", "in", "--shard-bytes", "2K").splitlines()
    assert [line.split("\t")[-1] for line in lines] == ["example", "0", "4000"]


def files_in(folder, decompress=bytes):
    return {str(path.relative_to(folder)): decompress(path.read_bytes()).decode()
            for path in sorted(Path(folder).rglob("part-*"))}


@pytest.mark.parametrize("partitioned", [False, True])
def test_parts_depend_on_the_data_alone(partitioned):
    write("in", "n,town\n" + "".join(f"{n},t{n % 7 % 3}\n" for n in range(30000)))
    job = ["filter", "in", "--part-bytes", "20K", "--shard-bytes", "9K"]
    job += ["--partition-by", "town"] * partitioned
    for ranks in RANK_COUNTS:
        succeed(*job, "-o", f"{ranks}/", ranks=ranks)
    succeed(*job, "-o", "compressed/", "--compress", "gzip", ranks=2)
    parts = files_in("1")
    assert all(files_in(str(ranks)) == parts for ranks in RANK_COUNTS)
    assert files_in("compressed", gzip.decompress) == {f"{name}.gz": parts[name] for name in parts}
    assert all(name.endswith(".csv") and text.startswith("n\n" if partitioned else "n,town\n")
               for name, text in parts.items())
    sizes = sorted(map(len, parts.values()))
    assert 20000 < sizes[3 if partitioned else 1] and sizes[-1] < 21000
    assert output("sort", "5", "--by", "n", ranks=2) == Path("in").read_text()
