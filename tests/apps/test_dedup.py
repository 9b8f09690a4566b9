import gzip
import json
import random
import re
import unicodedata
from pathlib import Path

import pytest
from launch import (INPUTS, RANK_COUNTS, assert_within, failure, output, report, rows, run,
                    same_output, succeed, summary, table, write)
from compressions import COMPRESSIONS


def as_json(texts):
    return [json.dumps({"id": f"d{n}", "text": text}) + "\n" for n, text in enumerate(texts)]


def firsts(texts):
    """For each text, the place of the first that equals it. Empty ones have none but their own."""
    seen = {}
    return [seen.setdefault(text, n) if text else n for n, text in enumerate(texts)]


def clusters(texts, *options, ranks=2):
    """Each removed text's place, with that of the kept one."""
    write("in", "".join(as_json(texts)))
    found = output("dedup", "in", "--id-field", "id", "--clusters", "-", *options, ranks=ranks)
    return {int(removed[1:]): int(kept[1:]) for removed, kept in rows(found)}


def test_exact_duplicates_against_a_dictionary():
    draw = random.Random(1)
    texts = [draw.choice(["", " ", "a", "A", "a ", "é\n", f"text {draw.randrange(900)}"])
             for _ in range(5000)]
    lines, first = as_json(texts), firsts(texts)
    kept = [n for n, other in enumerate(first) if n == other]
    job = ["dedup", write("in", "".join(lines)), "--shard-bytes", "9K"]
    assert same_output(*job) == "".join(lines[n] for n in kept)
    said = summary(*job, "--clusters", "pairs.tsv", ranks=3)
    assert Path("pairs.tsv").read_text() == table(
        (f"in:{n + 1}", f"in:{other + 1}") for n, other in enumerate(first) if n != other)
    assert f"kept {len(kept):,} of 5,000 documents" in said
    assert f"with {sum(len(texts[n].encode()) for n in kept) / 1024:.1f} KiB of" in said
    assert f"the largest cluster has {max(map(first.count, set(first)))} documents" in said
    assert re.search(rf"\b{texts.count('')} records without text|text: {texts.count('')}\b", said)


@pytest.mark.parametrize("name, text, expected, options", [
    ("in.txt", "a\r\n\r\nb\na\r\n\r\nb\rc", "a\r\n\r\nb\n\r\nc\n", []),
    ("in.csv", 'n,Text\r\n1,"a\nb"\r\n2,\r\n 3 ,"a\nb"\r\n4,\r\n"5",c\r\n',
     'n,Text\r\n1,"a\nb"\r\n2,\r\n4,\r\n"5",c\r\n', []),
    ("in.csv", "Posts\n\nn;body\n1,5;a\n2;a\n", "n;body\n1,5;a\n", ["--text-field", "body"]),
    ("in.tsv", "1\ta\n2\ta\n3\tb\n", "1\ta\n3\tb\n", ["--text-field", 2]),
    ("in.csv", "a,b\na,b\n", "a,b\n", ["--format", "text"]),
    ("in", '{"text" : "\\u00e9", "n": 1.50}\n{"text":"é"}\n{"n":2}\n{"text":null}\n{"n":2}\n',
     '{"text" : "\\u00e9", "n": 1.50}\n{"n":2}\n{"text":null}\n{"n":2}\n', []),
    ("in", '{"text":["a","b"]}\n{"text":"a\\nb"}\n', '{"text":["a","b"]}\n', []),
    ("in", '{"text":"a","n":1}\n{"text":"a","n":2}\n', "text,n\r\na,1\r\n",
     ["--output-format", "csv"]),
    ("in", "\n\n", "\n\n", []),
    ("in", "", "", ["--output-format", "jsonl"])])
@pytest.mark.parametrize("near", [[], ["--near", 0.8]])
def test_kept_records_come_out_as_they_went_in(name, text, expected, options, near):
    assert output("dedup", write(name, text), *options, *near) == expected
    if name != "in.csv":
        assert output("dedup", "-", *options, *near, stdin=text.encode(), ranks=2) == expected


@pytest.mark.parametrize("compression", ["bz2", "gz", "many.zst"])
def test_a_compressed_file_that_the_ranks_share(compression):
    draw = random.Random(2)
    texts = [f"text {draw.randrange(9000)}" for _ in range(12000)]
    lines = as_json(texts)
    path = write(f"in.{compression}", COMPRESSIONS[compression]("".join(lines).encode()))
    succeed("dedup", path, "--shard-bytes", "9K", "-o", "clean/", "--compress", "gzip", ranks=3)
    parts = [gzip.decompress(part.read_bytes()) for part in sorted(Path("clean").glob("part-*"))]
    assert b"".join(parts).decode() == "".join(
        line for n, (line, first) in enumerate(zip(lines, firsts(texts))) if n == first)


def test_skipped_records_do_not_shift_the_others():
    lines = as_json(["a", "b", "a", "c", "b", "d"])
    write("in", "".join([lines[0], "{oops\n", *lines[1:3], '{"id":"","text":"z"}\n', *lines[3:]]))
    job = ["dedup", "in", "--id-field", "id"]
    assert "in:2" in failure(*job)
    assert output(*job, "--skip-bad", ranks=2) == "".join(lines[n] for n in (0, 1, 3, 5))


def test_what_cannot_be_written_back_is_refused():
    write("twice", (INPUTS / "articles.wex").read_bytes() * 2)
    for options in ([], ["--clusters", "pairs", "-o", "out"]):
        assert "--clusters" in failure("dedup", "twice", *options, status=2)
    assert output("dedup", "twice", "--clusters", "pairs.csv") == ""
    assert Path("pairs.csv").read_bytes().startswith(b"removed,kept\r\n")
    assert b"Tide,Tide" in Path("pairs.csv").read_bytes()
    assert "--text-field" in failure("dedup", write("t.csv", "id,body\n1,a\n2,a\n"))
    assert "--text-field" in failure("dedup", write("t.jsonl", '{"body": "a"}\n'))
    write("b.jsonl", '{"text": "a"}\n')
    assert output("dedup", write("a.txt", "a\n"), write("none", ""), "a.txt") == "a\n"
    assert "--text-field" in failure("dedup", "a.txt", "t.csv")
    assert "not plain text" in failure("dedup", write("a.txt", "a\n"), "b.jsonl")
    assert "--near" in failure("dedup", "a.txt", "--ngrams", 3, status=2)
    assert "a.txt" in failure("dedup", "a.txt", "-o", "a.txt", "--overwrite")


def ngrams(text, length=5):
    words = re.findall(r"[^\W_]+", text.lower())
    return {tuple(words[at:at + length]) for at in range(max(1, len(words) - length + 1))}


def jaccard(a, b):
    return len(ngrams(a) & ngrams(b)) / len(ngrams(a) | ngrams(b))


def planted(draw, shared, each):
    """Two texts with `each` 5-grams, of which they share so many."""
    words = [f"w{draw.getrandbits(40):x}" for _ in range(2 * each + 4 - shared)]
    return " ".join(words[:each + 4]), " ".join(words[-each - 4:])


@pytest.mark.parametrize("threshold, above, below", [
    (0.5, (30, 40), (18, 39)), (0.7, (40, 45), (30, 45)), (0.8, (36, 38), (30, 40))])
def test_planted_pairs(threshold, above, below):
    draw = random.Random(threshold)
    pairs = [planted(draw, *(above if n % 2 else below)) for n in range(6000)]
    assert jaccard(*pairs[1]) == pytest.approx(threshold + 0.1)
    assert jaccard(*pairs[0]) == pytest.approx(threshold - 0.2)
    found = clusters([a for a, _ in pairs] + [b for _, b in pairs], "--near", threshold)
    assert all(removed == kept + 6000 for removed, kept in found.items())
    assert sum(kept % 2 for kept in found.values()) >= 0.99 * 3000
    assert sum(1 - kept % 2 for kept in found.values()) <= 0.001 * 3000


def test_clusters_are_transitive_and_the_same_on_any_ranks_and_budget():
    """Each of a chain's texts is near the next, and far from most others."""
    draw = random.Random(3)
    chains = [[f"w{draw.getrandbits(40):x}" for _ in range(length + 200)] for length in (900, 300)]
    texts = [(number, " ".join(words[at:at + 200]))
             for number, words in enumerate(chains) for at in range(0, len(words) - 200, 3)]
    draw.shuffle(texts)
    first = firsts([number + 1 for number, _ in texts])
    for ranks in RANK_COUNTS:
        assert clusters([text for _, text in texts], "--near", 0.8, "--shard-bytes", "30K",
                        "--memory", f"{20 + 6 * ranks}M", ranks=ranks) == {
            n: other for n, other in enumerate(first) if n != other}


def test_variants_that_are_near_only_their_original_which_comes_last():
    draw = random.Random(4)
    words = [f"w{n}" for n in range(300)]
    texts = [" ".join(f"x{draw.getrandbits(40)}" if n in changed else word
                      for n, word in enumerate(words))
             for changed in (draw.sample(range(300), 5) for _ in range(100))]
    assert clusters([*texts, " ".join(words)], "--near", 0.75) == dict.fromkeys(range(1, 101), 0)


def test_words_are_runs_of_letters_and_digits_in_lower_case():
    long = " ".join(f"Слово{n} word{n}" for n in range(3000))
    texts = ["The tide, at 5 o'clock", "the TIDE at\n5 o’clock!", "the tide at 6 o'clock",
             "ÉTÉ—ΣΟΦΙΑ", "été σοφια", "ete σοφια", "!!!", "???", "!!!", "😀", "🙂", "a b",
             "b a", "ab", long, "..." + long.upper().replace(" ", ",\u00a0")]
    assert clusters(texts, "--near", 1) == {1: 0, 4: 3, 8: 6, 15: 14}
    assert clusters(["a b c", "c, a, b", "a b"], "--near", 0.9, "--ngrams", 1) == {1: 0}
    latin = "café\ncafè\nCAFé\n".encode("latin1")
    assert run("dedup", write("latin", latin), "--near", 0.5).stdout == latin[:10]


def test_short_texts_and_scripts_without_spaces_stay_apart():
    draw = random.Random(5)
    chinese = ["".join(chr(0x4e00 + draw.randrange(3000)) for _ in range(40)) + "。"
               for _ in range(2000)]
    short = [str(n) for n in range(60000)] + [f"item {n} of the" for n in range(20000)]
    assert clusters([*chinese, *short, chinese[7]], "--near", 0.5) == {82000: 7}


@pytest.mark.parametrize("options", [[], ["--near", 0.8]])
def test_very_many_copies_stay_within_the_budget(options):
    page = " ".join(f"w{n}" for n in range(40))
    write("in", "".join(f"{page} {n % 5000 * len(options)}\n" for n in range(150_000)))
    figures = report("dedup", "in", *options, "-o", "out", "--memory", "25M", ranks=2)
    assert_within(figures, 25)
    assert Path("out").read_text() == f"{page} 0\n"


@pytest.mark.parametrize("letters", [range(0x4e00, 0x5a00),
                                     [*range(0x3041, 0x3097), *range(0x4e00, 0x4e40)],
                                     [*range(0xe01, 0xe2f), 0xe31, 0xe34, 0xe48]])
def test_copies_in_chinese_japanese_and_thai(letters):
    draw = random.Random(6)
    texts = [[chr(draw.choice(letters)) for _ in range(500)] for _ in range(400)]
    for original in texts[:400]:
        texts.append(copy := list(original))
        for place in draw.sample(range(500), 2):
            copy[place] = chr(draw.choice(letters))
    found = clusters(["".join(text) for text in texts], "--near", 0.8)
    assert len(found) >= 396 and all(removed == kept + 400 for removed, kept in found.items())


def test_case_and_composition_make_no_difference():
    originals = ["Die Straße zum Hafen", "ο δρόμος προς το λιμάνι", "Tiếng Việt rất hay", "한국어 문서",
                 "がっこうへいく" * 2000]
    forms = [str.upper, lambda text: unicodedata.normalize("NFD", text)]
    texts = originals + [form(text) for form in forms for text in originals]
    assert clusters(texts, "--near", 1) == {n: n % 5 for n in range(5, 15)}


def test_symbols_tell_texts_apart():
    texts = [start + name + end for start, end in (("Learn ", ""), ("How to learn ", " in one day"))
             for name in ("C", "C#", "C++", "$5", "€5", "5%", "5", "x < y", "x > y", "❤", "💔")]
    assert clusters(texts, "--near", 0.9) == {}


def test_files_as_documents():
    long = "".join(f"line {n}\n" for n in range(9000))
    for name, text in zip("abcde", [long, long + "more\n", "line 1\n", long, ""]):
        write(f"docs/{name}", text)
    write("docs/f.gz", gzip.compress(long.encode()))
    job = ["dedup", "docs", "--document", "file", "--shard-bytes", "9K"]
    assert same_output(*job, "--clusters", "-") == "docs/d\tdocs/a\ndocs/f.gz\tdocs/a\n"
    assert len(rows(output(*job, "--clusters", "-", "--near", 0.9))) == 3
    assert "--clusters" in failure(*job, "-o", "out", status=2)


def test_the_report_has_the_counts():
    write("in", "".join(as_json(["ab", "ab", "c", "ab"])))
    said = summary("dedup", "in", "-o", "out", "--clusters", "pairs", "--report", "report", ranks=2)
    assert "wrote 2 lines, 2 lines to other outputs" in said
    assert json.loads(Path("report").read_text())["counters"].items() >= {
        "documents": 4, "documents_kept": 2, "text_bytes": 7, "text_bytes_kept": 3,
        "largest_cluster": 3, "lines_written": 2}.items()
