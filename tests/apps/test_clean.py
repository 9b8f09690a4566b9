import csv
import gzip
import io
import json
import random
import re
from collections import Counter
from pathlib import Path

import corpora
import pytest
from corpora import as_json, prose, sentence, web_pages, wet_record, word
from launch import (INPUTS, RANK_COUNTS, assert_within, failure, needs_parquet, output, public,
                    report, rows, same_output, succeed, summary, table, write)

NO_RULES = ["--rules", "none"]
DRAW = random.Random(5)
GOOD, OTHER = prose(DRAW), prose(DRAW)
WITH_MENU = f"Home\n{OTHER}\nLog in"


def records(text):
    return [json.loads(line) for line in text.split("\n")[:-1]]


def crawl():
    """With boilerplate, test passages and copies."""
    draw = random.Random(1)
    footers, tests = [sentence(draw) for _ in range(6)], [sentence(draw, 15) for _ in range(20)]
    texts = web_pages(500) + [prose(draw) for _ in range(400)] + [prose(draw)] * 30
    texts += [f"{prose(draw)}\n{draw.choice(footers[:draw.randint(1, 6)])}" for _ in range(150)]
    texts += [f"{footers[0]}\n{prose(draw)}\nso {test.upper()}" for test in tests[:15]]
    texts += draw.choices(texts, k=100)
    draw.shuffle(texts)
    return texts, tests


def test_all_steps_against_a_reference():
    texts, tests = crawl()
    kept, reasons = corpora.clean(texts, 25, tests)
    assert {"repeated_lines", "against", "duplicate"} < set(reasons)
    job = ["clean", write("in", as_json(texts)), "--repeated-lines", 25, "--dedup", "exact",
           "--against", write("tests", as_json(tests)), "--shard-bytes", "50K"]
    assert records(same_output(*job)) == [
        {"id": f"d{n}", "text": text} for n, text in enumerate(kept) if text]
    assert output(*job[:1], "-", *job[2:], stdin=as_json(texts).encode(), ranks=3) == output(*job)

    counters = report(*job, "--removed", "why", ranks=3)["counters"]
    assert Path("why").read_text() == table(
        (f"in:{n + 1}", reason) for n, reason in enumerate(reasons) if reason)
    documents, sizes = ({name.removeprefix(start): count for name, count in counters.items()
                         if name.startswith(start) and count}
                        for start in ("documents_removed_by_", "text_bytes_removed_by_"))
    assert documents == Counter(filter(None, reasons))
    assert counters["documents"] == len(texts) == counters["documents_kept"] + sum(
        documents.values())
    assert counters["text_bytes_kept"] == len("".join(filter(None, kept)).encode())
    assert counters["text_bytes"] == len("".join(texts).encode()) == counters[
        "text_bytes_kept"] + sum(sizes.values())
    assert sizes["against"] == sum(len(text.encode()) for text, reason in zip(texts, reasons)
                                   if reason == "against")
    said = summary(*job)
    assert all(re.search(rf"\n  {name} +{count} doc", said) for name, count in documents.items())
    assert re.search(r"\n  c4_lines +lines", said)


def test_a_crawl_to_shuffled_parts():
    texts, tests = crawl()
    for part in range(3):
        write(f"crawl/{part}.warc.wet.gz", b"".join(
            gzip.compress(wet_record(texts[n], n, language="eng" if n % 7 else "deu"))
            for n in range(part, len(texts), 3)))
    job = ["clean", "crawl/", "--where", "language = 'eng'", "--repeated-lines", 25, "--against",
           write("tests.jsonl", as_json(tests)), "--dedup", "near"]
    in_order = output(*job)
    assert list(records(in_order)[0]) == ["id", "url", "date", "language", "text"]
    shuffled = same_output(*job, "--shuffle")
    assert in_order != shuffled != output(*job, "--shuffle", "--seed", 1)
    assert sorted(shuffled.split("\n")) == sorted(in_order.split("\n"))
    succeed(*job, "--shuffle", "-o", "clean/", "--part-bytes", "100K", "--compress", "gzip",
            "--removed", "why.tsv", "--checkpoint", "saved", ranks=3)
    parts = sorted(Path("clean").glob("part*.jsonl.gz"))
    assert len(parts) > 3
    assert b"".join(gzip.decompress(part.read_bytes()) for part in parts).decode() == shuffled
    why = dict(rows(Path("why.tsv").read_text()))
    assert {name for name in why if why[name] == "where"} == {
        f"<urn:uuid:{n}>" for n in range(0, len(texts), 7)}
    assert len(why) + len(records(shuffled)) == len(texts)


def test_a_shuffle_mixes_evenly():
    lines = output("clean", write("in", table([n] for n in range(10000))), *NO_RULES, "--shuffle")
    tenths = Counter((place // 1000, int(n) // 1000) for place, n in enumerate(lines.split()))
    assert len(tenths) == 100 and 60 < min(tenths.values()) and max(tenths.values()) < 140


def quoted(text):
    return json.dumps(text, ensure_ascii=False)


@pytest.mark.parametrize("name, layout, cell, options", [
    ("in.jsonl", '{ "n" : 1.50, "text" :\t%s , "m":{"text": "\\u00e9"}}\n', quoted, []),
    ("in.jsonl", '{"Text":%s}\r\n', quoted, []),
    ("in.jsonl", '{"a": [1e3], "page": {"body": %s, "z": 1}}\n', quoted,
     ["--text-field", "page.body"]),
    ("in.jsonl", '{"text":%s,"n":1}\n',
     lambda text: f"[{','.join(map(quoted, text.split(chr(10))))}]", []),
    ("in.csv", '"007",%s, x \r\n', '"{}"'.format, []),
    ("in.csv", "1,5;%s\n", '"{}"'.format, [])])
@pytest.mark.parametrize("steps", [[], ["--dedup", "exact"]])
def test_all_but_a_new_text_keeps_its_bytes(name, layout, cell, options, steps):
    header = "" if "json" in name else "n;text\n" if ";" in layout else "n,Text,more\r\n"
    unchanged = layout % cell(GOOD).replace("é", "\\u00e9" if "json" in name else "é")
    write(name, header + layout % cell("Short") + unchanged + layout % cell(WITH_MENU))
    assert same_output("clean", name, *options, *steps) == header + unchanged + layout % cell(OTHER)


def test_other_layouts_and_formats():
    def as_csv(*lines):
        file = io.StringIO()
        csv.writer(file).writerows(lines)
        return file.getvalue()

    write("a.csv", as_csv(["n", "text", "m"], [1, GOOD, "a"], [2, GOOD, ""]))
    write("b.csv", as_csv(["text", "m", "n"], [WITH_MENU, "b,c", 3]))
    assert output("clean", "a.csv", "b.csv") == as_csv(
        ["n", "text", "m"], [1, GOOD, "a"], [2, GOOD, ""], [3, OTHER, "b,c"])
    assert records(output("clean", "b.csv", "--output-format", "jsonl")) == [
        {"text": OTHER, "m": "b,c", "n": 3}]
    write("all.json", json.dumps([{"text": WITH_MENU, "n": [1]}, {"text": GOOD, "m": 2}], indent=2))
    assert records(output("clean", "all.json")) == [{"text": OTHER, "n": [1]},
                                                    {"text": GOOD, "m": 2}]
    assert output("clean", "all.json", "--output-format", "csv") == as_csv(
        ["text", "n", "m"], [OTHER, "[1]", ""], [GOOD, "", 2])
    line = GOOD.replace("\n", " ")
    assert same_output("clean", write("in.txt", f"{line}\r\nShort\n\n{line}[1]")) == (
        f"{line}\r\n{line}\n")
    succeed("clean", "in.txt", "-o", "parts/", "--part-bytes", 100)
    assert [part.read_bytes().decode() for part in sorted(Path("parts").glob("part*"))] == [
        f"{line}\r\n", f"{line}\n"]
    assert records(output("clean", write("page", WITH_MENU), "--document", "file")) == [
        {"id": "page", "text": OTHER}]
    articles = output("clean", INPUTS / "articles.wex", *NO_RULES, "--where", "id = 'Tide'")
    assert [list(one) for one in records(articles)] == [["id", "text"]]


@needs_parquet
def test_parquet_keeps_its_types():
    import pyarrow as pa
    import pyarrow.parquet as pq

    def with_texts(texts, kind):
        cells = [text and text.split("\n") for text in texts] if pa.types.is_list(kind) else texts
        return pa.table({"n": pa.array(range(len(texts)), pa.int16()),
                         "text": pa.array(cells, kind),
                         "tags": [[{"a": n}] for n in range(len(texts))]})

    for kind in (pa.string(), pa.large_string(), pa.list_(pa.string())):
        pq.write_table(with_texts([GOOD, WITH_MENU, "Short", None], kind), "in.parquet")
        for steps in ([], ["--repeated-lines", 2, "--dedup", "near"]):
            succeed("clean", "in.parquet", *steps, "-o", "out.parquet", "--overwrite", ranks=2)
            assert pq.read_table("out.parquet").equals(with_texts([GOOD, OTHER], kind))


def test_repeated_lines_count_documents_and_leave_the_rest_as_it_was():
    texts = ["a\na\na\nb", " x \r\n\r\nc\r\n", "d\n\nx", "x\n\n", "e\ny", "y", None]
    found = output("clean", write("in", as_json(texts)), *NO_RULES, "--repeated-lines", 3)
    assert [one["text"] for one in records(found)] == [
        "a\na\na\nb", "\r\nc\r\n", "d\n", "e\ny", "y", None]


def disguised(draw, passage):
    """With other letter case, accents, spaces and punctuation."""
    words = re.sub("[-']", draw.choice(["", " ", "’"]), passage).split()
    spell = draw.choice([str.upper, str.title, lambda text: text.replace("é", "e"),
                         lambda text: text.replace("é", "e\u0301")])
    return "".join(spell(one) + draw.choice([" ", ", ", "\n", " — ", ".” ", "\u00a0", " (+) "])
                   for one in words)


@pytest.mark.parametrize("name", ["tests.jsonl", "tests.csv", "tests.txt", "tests.json.gz"])
def test_every_planted_passage_is_found(name):
    draw = random.Random(name)
    passages = [" ".join(word(draw) + draw.choice(["", "", "", "'s", "-like"]) for _ in range(13))
                for _ in range(100)]
    plain = " ".join(word(draw) for _ in range(13))
    nested = [{"n": 1, "question": "Why?", "choices": [{"label": one}]}
              for one in [*passages, plain]]
    write(name, {"tests.jsonl": as_json([*passages, plain]),
                 "tests.txt": "\n".join([*passages, plain, "Too short"]),
                 "tests.csv": "n,question\n" + "".join(f"1,{one}\n" for one in [*passages, plain]),
                 "tests.json.gz": gzip.compress(json.dumps(nested, indent=1).encode())}[name])
    twelve = plain.rsplit(" ", 1)[0]
    texts = [f"{prose(draw, draw.randrange(200))} {disguised(draw, one)}{prose(draw)}"
             for one in passages] + [f"{twelve} other", plain.replace(" ", " a ", 1), prose(draw)]
    job = ["clean", write("in", as_json(texts)), *NO_RULES, "--against", name]
    assert [one["text"] for one in records(same_output(*job))] == texts[100:]
    assert len(records(output(*job, "--against-ngrams", 12))) == 1
    assert ("under 13 words: 1 record" in summary(*job)) == (name == "tests.txt")
    assert "--against-ngrams" in failure(*job, "--against-ngrams", 50)


def test_sets_larger_than_the_budget():
    lines = [f"line {n}" for n in range(1_500_000)]
    texts = ["\n".join([f"own {n}", *lines[n % 1500 * 1000:][:1000]]) for n in range(3000)]
    write("tests", table([" ".join(f"w{n}" for n in range(at, at + 1000))]
                         for at in range(0, 2_000_000, 1000)))
    texts += [" ".join(f"w{n}" for n in range(at, at + 13)) for at in (5, 995, 1_999_987)]
    figures = report("clean", write("in", as_json(texts)), *NO_RULES, "--repeated-lines", 2,
                     "--against", "tests", "--shuffle", "--memory", "25M", "-o", "out", ranks=2)
    assert_within(figures, 25)
    assert figures["counters"]["bytes_spilled"] > 0
    assert {one["text"] for one in records(Path("out").read_text())} == {
        *(f"own {n}" for n in range(3000)), texts[-2]}


@pytest.mark.parametrize("unit", ["word ", "w", "(", "a.", "[1", "a b c\n", "\n", "é\u00a0"])
def test_a_huge_document_takes_linear_time(unit):
    """Quadratic work would not end."""
    huge = "to the " + unit * (20_000_000 // len(unit.encode())) + " end"
    write("in", json.dumps({"text": huge}, ensure_ascii=False) + "\n" + as_json([GOOD]))
    write("tests", "word " * 13 + "\n" + "a " * 13)
    lenient = [f"--set={rule}={0 if rule in corpora.MINIMA else 1e9}" for rule in corpora.PUBLISHED]
    figures = report("clean", "in", *lenient, "--set", "max_word_length=1e9", "--repeated-lines", 2,
                     "--against", "tests", "--dedup", "near", "--memory", "800M", "-o", "out")
    assert figures["counters"]["documents"] == 2
    assert_within(figures, 800)
    assert GOOD in [one["text"] for one in records(Path("out").read_text())]


def foreign(count):
    words = public("text/kafka-verwandlung.latin1.txt").read_text("latin1").split()[300:-3500]
    draw = random.Random(1)
    return [" ".join(words[(at := draw.randrange(len(words) - 90)):at + 90]) for _ in range(count)]


def test_another_language_is_refused_early():
    write("in", as_json(foreign(60000)) + "a bad record, which a whole pass would meet\n")
    for ranks in (1, 3):
        message = failure("clean", "in", "-o", "out", ranks=ranks)
        assert "in a sample" in message and "--rules" in message and "stop_words" in message
    write("in", as_json(foreign(200) + [GOOD]))
    for steps in ([], ["--shuffle"]):
        assert "keep 1 of 201" in failure("clean", "in", *steps, "-o", "out", "--removed", "why")
    assert len(records(output("clean", "in", "--set", "min_kept=0"))) == 1
    assert len(records(output("clean", "in", "--rules", "repetition"))) > 190


def test_a_foreign_start_is_no_foreign_corpus():
    draw = random.Random(1)
    write("in", as_json(foreign(30000) + [prose(draw) for _ in range(4000)]))
    assert len(records(output("clean", "in", ranks=2))) == 4000


def test_an_empty_corpus_is_never_written():
    write("in", as_json([GOOD, GOOD]))
    for options, words in ((["--where", "id = 'x'"], "where"), (["--against", "in"], "against"),
                           (["--repeated-lines", 2], "repeated_lines"),
                           (["--set", "gopher_short_doc=999", "--set", "min_kept=0"], "--rules")):
        for ranks in (1, 2):
            assert words in failure("clean", "in", *options, "-o", "out", ranks=ranks)
    assert "no documents" in failure("clean", write("none.jsonl", ""), "-o", "out")


@pytest.mark.parametrize("steps", [[], ["--dedup", "exact", "--shuffle"]])
def test_bad_records(steps):
    lines = [{"id": "a", "n": 1, "text": GOOD}, {"id": "", "n": 1, "text": GOOD},
             {"id": "b", "n": -1, "text": OTHER}, {"id": "c", "n": 0, "text": OTHER}]
    write("in", "".join(json.dumps(line) + "\n" for line in lines) + "{\n")
    job = ["clean", "in", "--id-field", "id", "--where", "sqrt(n) > 0", *steps]
    assert "in:2: the --id-field is empty" in failure(*job, "-o", "out")
    for ranks in RANK_COUNTS:
        figures = report(*job, "--skip-bad", "--removed", "why", "--overwrite", ranks=ranks)
        assert Path("why").read_text() == "c\twhere\n"
        assert [figures["counters"][name] for name in ("documents", "bad_records")] == [2, 3]


def test_dedup_of_a_querys_result():
    write("in.csv", "n,body\n1,a\n2,A\n3,b\n4,a\n")
    job = ["sql", "SELECT n, lower(body) AS text FROM 'in.csv' ORDER BY n DESC", "--dedup", "exact"]
    assert same_output(*job) == "n\ttext\n4\ta\n3\tb\n"
    succeed(*job, "--clusters", "pairs", ranks=2)
    assert Path("pairs").read_text() == "3\t1\n4\t1\n"
    assert "dedup" in output(*job, "--explain")
    assert '"text"' in failure("sql", "FROM 'in.csv'", "--dedup", "near")
