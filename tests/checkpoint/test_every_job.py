import gzip
import random
import shutil
from pathlib import Path

import h5py
import pytest
from corpora import as_json, web_pages, wet_record
from launch import BUILD, INPUTS, RANKFOLD, random_words, succeed, table, write
from resuming import content, killed_on_the_way, step_by_step, totals

WORDS = ["-file", INPUTS / "streaming/words.py", "-mapper", "python3 words.py"]
COUNTING = "sh -c 'echo reporter:counter:g,tasks,1 >&2; cat'"
JOBS = {
    "wordcount": "wordcount text",
    "wordcount of files": "wordcount books --top 50 --stopwords stop",
    "search": "search w1 documents.jsonl --top 20",
    "cooccur": "cooccur text --method pairs",
    "stripes": "cooccur text --method stripes",
    "contexts": "contexts text --word w7 --max-per-shape 5",
    "authors": "authors dblp --author a1 --top 3",
    "compare": "compare left right --top 30",
    "tdm": "tdm documents.jsonl",
    "tdm to hdf5": "tdm documents.jsonl --matrix h5",
    "dedup": "dedup documents.jsonl --near 0.2 --ngrams 1",
    "dedup of lines": "dedup left",
    "clean": "clean pages.jsonl",
    "clean with all steps": "clean crawl.wet --repeated-lines 2 --against tests --dedup near "
                            "--shuffle --removed out.tsv",
    "links": "graph dump",
    "count": "count table.csv --field name",
    "histogram": "histogram table.csv --field x",
    "traffic": "traffic table.csv --field when",
    "topk": "topk table.csv --field x --rows -k 40 --skip-bad",
    "extract": "extract table.csv --fields note,x",
    "group": "group table.csv --by name --median x --distinct y --sum y --top 30 --skip-bad",
    "filter": "filter table.csv --where y>3",
    "sort": "sort table.csv --by name,y:desc",
    "sort of JSON": "sort documents.jsonl --by id --output-format csv",
    "distinct": "distinct table.csv --by name,when:hour",
    "sample": "sample table.csv --size 50",
    "join": "join left right --on 1 --kind outer",
    "describe": "describe table.csv",
    "dot": "dot table.csv --fields x,y --skip-bad",
    "dot of two": "dot --left left --right right",
    "graph": "graph edges --undirected",
    "pagerank": "pagerank edges --iterations 2",
    "components": "components edges",
    "components of some edges": 'components roads --strong --where "3">50',
    "communities": "communities edges",
    "paths": "paths roads --from 1 --weight 3",
    "triangles": "triangles edges",
    "examples/kmeans": "points.h5 -k 3 --rounds 3",
    "examples/terasort": "records",
    "streaming": ["-input", "text", *WORDS, "-reducer", COUNTING, "-numReduceTasks", 7],
    "streaming without reducers": ["-input", "books", "-mapper", COUNTING, "-numReduceTasks", 0,
                                   "-D", "mapred.output.compress=true"],
    "streaming by lines": ["-input", "left", "-inputformat", "NLineInputFormat", "-mapper",
                           COUNTING, "-D", "mapred.line.input.format.linespermap=900"]}


@pytest.fixture(autouse=True)
def inputs(in_empty_directory):
    draw = random.Random(3).randrange
    write("text", random_words(7000, 900))
    write("stop", "w1\nw2\n")
    for number in range(5):
        text = random_words(1500, 700, number).encode()
        write(f"books/{number}", gzip.compress(text) if number % 2 else text)
    write("documents.jsonl", "".join(
        f'{{"id": "d{draw(200)}", "text": "{" ".join(f"w{draw(90)}x" for _ in range(15))}"}}\n'
        for _ in range(330)))
    pages = web_pages(60) + web_pages(5)
    write("pages.jsonl", as_json(pages))
    write("crawl.wet", b"".join(wet_record(text, n) for n, text in enumerate(pages)))
    write("tests", as_json(pages[10:20]))
    write("dblp", "".join(f"p{n}:::a{n // 90}::a{10 + draw(9)}:::t{draw(50)} t{draw(50)} t{n % 7}\n"
                          for n in range(1100)))
    for name in ("left", "right"):
        write(name, table((f"k{draw(2000)}", draw(500)) for _ in range(3500)))
    write("table.csv", "name,x,y,when,note\n" + "".join(
        f'n{draw(40)},{"oops" if n % 100 == 7 else draw(90)},{draw(99) / 8 if n % 50 else ""},'
        f'2020-01-02 {draw(24):02}:00:00,"row\n{n}"\n' for n in range(900)))
    write("edges", table((draw(900), f"{'v' * draw(2)}{draw(900)}") for _ in range(4000)))
    write("dump", "<mediawiki>\n" + "".join(
        f"<page><title>P{n}</title><ns>0</ns>{'<redirect/>' * (n % 4 == 0)}<revision><text>"
        f"[[P{draw(400)}]] [[p{draw(400)}]]</text></revision></page>\n" for n in range(400))
        + "</mediawiki>")
    write("roads", table((draw(9), draw(9), draw(900) / 8) for _ in range(3500)))
    write("records", random.Random(4).randbytes(100).replace(b"\0", b" ") * 50
          + bytes(draw(3) for _ in range(30000)))
    with h5py.File("points.h5", "w") as file:
        file["points"] = [[draw(100) / 7, draw(100) / 3] for _ in range(500)]


def unbroken(name):
    """Runs the job to `whole`, and returns its words for `out` and its program."""
    program = BUILD / name if "/" in name else RANKFOLD
    job = JOBS[name].split() if isinstance(JOBS[name], str) else JOBS[name]
    if name.startswith("streaming"):
        job = ["streaming", *job, "-D", "mapred.map.tasks=4"]
    else:
        job = [*job, "--shard-bytes", "8K"]
    job += ["--report", "report", "-output" if name.startswith("streaming") else "-o", "out"]
    succeed(*job, program=program, ranks=2)
    shutil.move("out", "whole")
    shutil.move("report", "whole report")
    if "out.tsv" in job:
        shutil.move("out.tsv", "whole.tsv")
    return job, program


def assert_as_if_unbroken(name):
    assert content("out") == content("whole")
    assert not Path("whole.tsv").exists() or content("out.tsv") == content("whole.tsv")
    # What these two emit depends on the budget and the ranks, with or without a stop.
    varying = ["pairs_emitted"] * (name in ("stripes", "topk"))
    assert totals("report", varying) == totals("whole report", varying)
    left = {path.name.split("-")[0] for path in Path("saved").iterdir()}
    has_steps = name.split()[0] in ("pagerank", "components", "communities", "paths", "triangles")
    assert left == ({"graph.h5", "state"} if has_steps else set())


@pytest.mark.parametrize("name", JOBS)
def test_it_stops_at_every_chance_and_ends_as_if_unbroken(name):
    job, program = unbroken(name)
    stops, _ = step_by_step(random.Random(name), *job, program=program)
    assert stops >= 4
    assert_as_if_unbroken(name)


@pytest.mark.parametrize("name", JOBS)
def test_it_is_killed_at_random_and_ends_as_if_unbroken(name):
    job, program = unbroken(name)
    killed_on_the_way(random.Random(name), *job, program=program)
    assert_as_if_unbroken(name)
