import json
import random
import re
import unicodedata
from collections import Counter
from pathlib import Path

import pytest
from launch import (INPUTS, assert_within, failure, output, public, random_words, report, rows,
                    same_output, succeed, summary, table, write)


def counts(*arguments, **options):
    return {word: int(count) for word, count in rows(output("wordcount", *arguments, **options))}


@pytest.mark.parametrize("name, text, options", [
    ("gigaword", "\n<DOCID=x>\na\nb <DOCID=y>a", []),
    ("medline", '1\t{"Abstract":{"AbstractText":["a b",{"#text":"a"}],"CopyrightInformation":"c"}}'
     "\n2\t{}\n", []),
    ("medline", '1\t{"OtherAbstract":{"AbstractText":"no"},"x":[{"AB":"a b a"}]}\n', []),
    ("wex", "1\tT\tt\t<x/>\ta\\nb\n2\tU\tt\t\\N\n3\tV\tt\t<x\ta\n", []),
    ("dblp", "i:::A::B:::&#97; b\r\n\r\nj:::C:::a\r\n", []),
    ("csv", 'Body;n\n"a\nb";1\na;2\n', ["--text-field", "body"]),
    ("tsv", "x\ta b\ny\ta\n", ["--format", "tsv", "--text-field", 2, "--no-header"]),
    ("jsonl", '{"p":{"t":"a\\nb"}}\n{}\n{"p":{"t":"a"}}\n', ["--text-field", "p.t"])])
def test_formats(name, text, options):
    result = succeed("wordcount", write("in", text), *options, "--shard-bytes", 3, ranks=3)
    assert result.stdout == b"a\t2\nb\t1\n" and f"as {name})" in result.stderr.decode()


def test_bad_records_and_missing_text():
    write("in", "".join(f'{n}\t{{"AB":"a"{"" if n == 70 else "}"}\n' for n in range(1, 100)))
    assert "in:70: " in failure("wordcount", "in", ranks=5)
    assert counts("in", "--skip-bad", ranks=5) == {"a": 98}
    assert re.search("in:70.*1 bad record", summary("wordcount", "in", "--skip-bad"), re.DOTALL)
    assert "--format" in failure("wordcount", write("in", "1\t{}\n"), ranks=2)
    assert "--text-field" in failure("wordcount", write("in", '{"a":1}'), "--format", "jsonl")
    assert "--text-field" in failure("wordcount", public("posts/posts-plain.seq"),
                                     "--text-field", "body")


def test_the_analysis_chain():
    write("in", "The U.S.A. cats' Jim’s 3.14 B-52 (ÉCOLES), a@b.com is")
    assert list(counts("in", "--tokens", "punctuation"))[:5] == ["'", "(", ")", ",", "."]
    assert list(counts("in", "--tokens", "words", "--drop-numbers", "--drop-possessives",
                       "--lowercase", "--min-length", 2, "--stem", "porter",
                       "--stopwords", write("stop", "\ufeffTHE\r\n"))) == [
        "b.com", "cat", "is", "jim", "u.s.a", "école"]
    assert "russian" in failure("wordcount", "in", "--stem", "klingon", status=2)
    message = failure("wordcount", write("in", b"a\n" * 9000 + b"caf\xe9"), "--lowercase", ranks=2)
    assert "in:9001: " in message and "--encoding" in message


def test_analysis_of_more_words_than_its_cache_holds():
    text = random_words(400000, 300000).upper().replace("1", "-a-long-part-")
    assert counts(write("in", text), "--tokens", "words", "--lowercase", "--memory", "32M",
                  ranks=2) == Counter(re.findall(r"\w+", text.lower()))


def test_unicodes_word_break_cases():
    expected = Counter()
    with open("in", "w", newline="") as file:
        for line in public("text/unicode/WordBreakTest.txt").read_text().splitlines():
            segments = ["".join(chr(int(code, 16)) for code in re.findall(r"\w+", segment))
                        for segment in line.partition("#")[0].split("÷")]
            if "\u2701" in "".join(segments) and any(c.isalnum() for c in "".join(segments)):
                continue  # a pictograph in this file's Unicode 15, but not in newer ICUs
            expected.update(unicodedata.normalize("NFC", word) for word in segments
                            if any(c.isalnum() for c in word))
            file.write("".join(segments) + "\n")
    assert counts("in", "--tokens", "words", "--format", "text") == expected


def test_russian_and_porters_vocabulary():
    path = public("text/gogol-viy.utf8.txt")
    assert counts(path, "--lowercase", ranks=3) == Counter(
        word.decode().lower() for word in path.read_bytes().split())
    published = Counter(public("text/porter/output.txt").read_text().split())
    found = Counter(counts(public("text/porter/voc.txt"), "--stem", "porter"))
    assert sum((published - found).values()) < 50  # the few rules in which Snowball differs


@pytest.mark.parametrize("options", [["pairs"], ["stripes"], ["stripes", "--memory", "32M"]])
def test_cooccur(options):
    lines = [line.split() for line in random_words(3000, 40).splitlines()]
    expected = Counter((line[i], line[j]) for line in lines for i in range(10) for j in range(10)
                       if 0 < abs(i - j) <= 3)
    write("in", random_words(3000, 40))
    assert same_output("cooccur", "in", "--window", 3, "--method", *options) == table(
        (*pair, count) for pair, count in sorted(expected.items()))


def test_a_stripe_larger_than_the_budget():
    write("in", "".join(f"hub w{n}\n" for n in range(600000)))
    job = ["cooccur", "in", "--method", "stripes", "--memory", "32M", "-o", "stripes"]
    assert_within(report(*job, ranks=2), 32)
    assert Path("stripes").read_text() == output("cooccur", "in", "--method", "pairs")


def test_compare():
    write("a/part-00001", "x\t1\nthe\t5\n")
    write("a/part-00000", 'sea\t3\n"\t1\n')
    write("b", "cell\t2.0\nx\t1\nthe\t1\n")
    assert same_output("compare", "a", "b", "--top", 2) == table([
        ("word", "rank_a", "rank_b", "per_million_a", "per_million_b"),
        ("the", 1, 2, 500000, 250000), ("sea", 2, "", 300000, 0), ("cell", "", 1, 0, 500000)])
    assert "overlap: 1 word" in summary("compare", "a", "b", "--top", 2)
    for count in ("many", "1.5", "-1"):
        assert "b:2" in failure("compare", "a", write("b", f"x\t1\ny\t{count}\n"))


def test_contexts():
    write("in", "a lease at 115 Dorsett Dr . was signed by them\nDr Pepper\nDr Pepper\n(Dr.)")
    assert same_output("contexts", "in", "--word", "Dr") == table([
        ("----_U---", "--- --- --- --- Dr Pepper --- --- ---"),
        ("---P_PP--", "--- --- --- ( Dr . ) --- ---"),
        ("LLNU_PLLL", "lease at 115 Dorsett Dr . was signed by")])
    write("in", "<DOCID=1> x Dr. Dr\nÉ <DOCID=2> y")
    assert output("contexts", "in", "--word", "Dr", "--window", 2) == "LU_U-\tx Dr. Dr É ---\n"


def test_the_cap_on_contexts_is_a_fair_sample():
    write("in", "".join(f"Dr x{n:04}\n" for n in range(2000)) * 2)
    found = rows(same_output("contexts", "in", "--word", "Dr", "--window", 1))
    assert len(found) == len({context for _, context in found}) == 100
    assert 30 < sum("x0" in context for _, context in found) < 70


def test_authors():
    found = same_output("authors", INPUTS / "papers.dblp", "--top", 1)
    assert found == "Ines Amsel\tmodels\t2\nMei Lindqvist\tgraph\t2\nTunde Okafor\tbased\t1\n"
    message = failure("authors", INPUTS / "papers.dblp", "--author", "ines amsl", ranks=3)
    assert 'nearest are "Ines Amsel"' in message


def test_published_authors():
    job = ["authors", public("dblp/hw3data.tar.gz"), "--stopwords", public("dblp/stopwords.txt")]
    found = rows(output(*job, "--author", "Alberto Pettorossi", ranks=3))
    assert table(row[1:] for row in found if row[2] != "1") == (
        public("dblp/expected-alberto-pettorossi.tsv").read_text())
    assert [row[1:] for row in rows(output(*job, "--top", 3)) if row[0] == "Philip S. Yu"] == [
        ["web", "9"], ["data", "7"], ["distributed", "6"]]


@pytest.mark.parametrize("options, count", [([], 2), (["-i", "-w"], 2), (["-w"], 1), (["-i"], 3)])
def test_search_options(options, count):
    assert output("search", "system", write("in", "System systems system."), *options) == (
        f"in\t{count}\n")


def test_search_against_regular_expressions():
    draw = random.Random(1)
    texts = ["".join(draw.choices("aaAéÉ_ ", k=200)) for _ in range(200)]
    write("in", "".join(json.dumps({"text": text}) + "\n" for text in texts))
    for pattern, options, expression in (("aa", [], "aa"), ("a É", ["-iw"], r"(?i)\ba é\b")):
        found = [(f"in:{n}", len(re.findall(expression, text))) for n, text in enumerate(texts, 1)]
        assert same_output("search", pattern, "in", "--format", "jsonl", *options) == table(
            sorted((pair for pair in found if pair[1]), key=lambda pair: (-pair[1], pair[0])))
    assert same_output("search", "b", write("in", "a\n\nb\r\nbb"), "--document", "line") == (
        "in:4\t2\nin:3\t1\n")
    assert output("search", "-w", "System", INPUTS / "articles.wex") == "Harbour\t1\n"
    assert output("search", "nSystem", INPUTS / "articles.wex") == ""


@pytest.mark.parametrize("pattern, options", [
    ("ab+c", []), ("abc|bca|k é", []), ("^a.", []), ("c$", []), ("^$", []), (r"\Aa", []),
    (r"a\s+b", []), ("[^a]b", []), (r"\d{2}", []), ("AB[ck]É?", ["-i"]), ("(?i)ask", []),
    ("a|ab", ["-w"]), ("é.?", ["-w", "-i"]), ("-", ["-w"])])
def test_regular_expressions_against_pythons(pattern, options):
    draw = random.Random(pattern)
    pieces = ["a", "b", "c", "ab", "abc", "A", "k", "é", "É", " ", " ", "1", "-", "aſ\u212a"]
    lines = ["".join(draw.choices(pieces, k=draw.randrange(12))) for _ in range(1500)]
    wanted = re.compile(rf"(?<!\w)(?:{pattern})(?!\w)" if "-w" in options else pattern,
                        re.IGNORECASE if "-i" in options else 0)
    count = sum(len(wanted.findall(line)) for line in lines)
    assert count > 0
    for end, ranks in (("\n", 2), ("\r\n", 1)):
        job = ["search", "-E", *options, "--shard-bytes", 999, "--", pattern,
               write("in", end.join(lines) + end)]
        assert output(*job, ranks=ranks) == f"in\t{count}\n"
        assert output(job[0], "--lines", *job[1:], ranks=ranks) == table(
            ("in", line) for line in lines if wanted.search(line))


def test_the_lines_that_hold_a_literal():
    write("in", "a.b\naxb\r\nA.B c\nxa.b a.b")
    assert output("search", "a.b", "in", "--lines") == "in\ta.b\nin\txa.b a.b\n"
    assert (output("search", "a.b", "in", "--lines", "-i", "-w", "--document", "line", "--top", 2,
                   "--output-format", "csv") == "document,line\r\nin:1,a.b\r\nin:3,A.B c\r\n")


def test_a_search_that_finds_nothing_says_so():
    write("in", b"tide 12\nl\xe9ger\n")
    assert "-E" in summary("search", "tide [0-9]+", "in", "--lines", ranks=2)
    for pattern in (["moon"], ["-E", "mo+n"]):
        said = summary("search", *pattern, "in")
        assert "nothing matches" in said and "-E" not in said
    assert "nothing matches" not in summary("search", "-E", "tide [0-9]+", "in")
    assert "in:2: not valid UTF-8" in failure("search", "-E", "l.ger", "in")
    assert output("search", "-E", "^$", write("none", ""), write("one", "\n")) == "one\t1\n"
    assert "missing )" in failure("search", "-E", "(a", "in", status=2)


def test_ngrams_stay_within_their_records():
    lines = [random_words(count, 9, count).replace("\n", " ") for count in (0, 2, 3, 4, 30000)]
    expected = Counter(" ".join(words[at:at + 3]) for words in map(str.split, lines)
                       for at in range(len(words) - 2))
    job = ["wordcount", write("in", "\n".join(lines)), "--shard-bytes", 5000, "--ngrams"]
    assert same_output(*job, 3) == table(sorted(expected.items()))
    write("in", "The tide, the TIDE\n")
    assert output(*job, 2, "--tokens", "words", "--lowercase", "--top", 1) == "the tide\t2\n"


def test_the_commonest_pairs_in_a_window_longer_than_the_records():
    write("in", "a b a\n" * 100000 + "c a\n")
    assert (output("cooccur", "in", "--window", 10000, "--top", 4, ranks=2)
            == "a\ta\t200000\na\tb\t200000\nb\ta\t200000\na\tc\t1\n")
