"""One compressed file is saved on the way."""

import io
import random
import tarfile

import pytest
from launch import random_words, run, succeed, table, write
from compressions import COMPRESSIONS
from resuming import SAVING, content, killed_on_the_way, one_step, step_by_step, totals


def as_tar(data):
    compressed = io.BytesIO()
    lines = data.splitlines(keepends=True)
    with tarfile.open(fileobj=compressed, mode="w:gz") as archive:
        cuts = [0, 9, 5900, 5950, 5990, None]
        for number, (first, end) in enumerate(zip(cuts, cuts[1:])):
            member = tarfile.TarInfo(f"{number}")
            member.size = len(text := b"".join(lines[first:end]))
            archive.addfile(member, io.BytesIO(text))
    return compressed.getvalue()


def assert_resumes(name, job, least_stops):
    succeed(*job, "-o", "whole", "--report", "whole report")
    job += ["-o", "out", "--report", "report"]
    assert step_by_step(random.Random(name), *job)[0] >= least_stops
    assert content("out") == content("whole") and totals("report") == totals("whole report")
    killed_on_the_way(random.Random(name), *job)
    assert content("out") == content("whole") and totals("report") == totals("whole report")


@pytest.mark.parametrize("name", [*COMPRESSIONS, "tgz"])
def test_a_count(name):
    text = "\ufeff" + random_words(70000, 9000)
    write(f"data/b.{name}", {**COMPRESSIONS, "tgz": as_tar}[name](text.encode()))
    write("data/a", "fig\n")
    write("data/c", "plum\n")
    size = "90K" if name in ("gz", "zip", "tgz") else "12K"
    assert_resumes(name, ["wordcount", "data", "--shard-bytes", size], 5)


@pytest.mark.parametrize("name", ["bz2", "many.gz", "gz"])
def test_rows_keep_their_order_and_their_lines(name):
    text = "n,note\n" + "".join(f'{n if n % 4000 else "x"},"a\n{n * n}"\n' for n in range(1, 22000))
    path = write(f"in.csv.{name}", COMPRESSIONS[name](text.encode()))
    size = ["--shard-bytes", "90K" if name == "gz" else "12K"]
    assert_resumes(name, ["extract", path, "--fields", "note,n", *size], 3)
    job = ["topk", path, "--field", "n", "--skip-bad", *size]
    skipped = step_by_step(random.Random(1), *job)[1].stderr.splitlines()[:-1]
    assert len(skipped) == 5 and skipped == run(*job).stderr.splitlines()[:-1]


def test_edges():
    draw = random.Random(1).randrange
    edges = table((draw(9000), draw(9000)) for _ in range(30000))
    path = write("in.gz", COMPRESSIONS["many.gz"](edges.encode()))
    assert_resumes("edges", ["graph", path, "--shard-bytes", "12K"], 3)


def test_damage_after_a_break_still_fails():
    compressed = bytearray(COMPRESSIONS["bz2"](random_words(70000, 9000).encode()))
    compressed[-3] ^= 1  # the checksum of all blocks
    job = ["wordcount", write("in.bz2", compressed), "--shard-bytes", "30K"]
    assert one_step(*job).returncode == 75
    result = run(*job, *SAVING, "--checkpoint-every", 1, ranks=2)
    assert result.returncode == 1 and b"in.bz2 is damaged" in result.stderr


@pytest.mark.parametrize("job", ["describe", "sort --by k", "filter --partition-by k"])
def test_input_order_outlasts_a_resume_within_one_stream(job):
    text = "id,k\n" + "".join(f"{n},{n % 3 if n > 25000 else ''}\n" for n in range(60000))
    path = write("in.csv.gz", COMPRESSIONS["gz"](text.encode()))
    words = [*job.split(), path, "--shard-bytes", "90K"]
    slash = "/" * ("partition" in job)
    succeed(*words, "-o", "whole" + slash)
    assert step_by_step(random.Random(2), *words, "-o", "out" + slash)[0] > 2
    assert content("out") == content("whole")


@pytest.mark.parametrize("name", ["gz", "many.gz"])
def test_distinct_keeps_the_first_rows(name):
    text = "id,k\n" + "".join(f"{n},{n % 5000}\n" for n in range(60000))
    path = write(f"in.csv.{name}", COMPRESSIONS[name](text.encode()))
    stops, last = step_by_step(random.Random(1), "distinct", path, "--by", "k", "--shard-bytes",
                               "90K" if name == "gz" else "40K")
    assert stops > 2 and last.stdout.decode() == text[:text.index("5000,0")]
