"""map_reduce and map_batches, against plain loops."""
import gzip
import json
import math
import os
import random
import sys
from collections import Counter, defaultdict
from pathlib import Path

import cloudpickle
import pytest
import rankfold as rf
from launch import RANK_COUNTS, assert_within, random_words, write

cloudpickle.register_pickle_by_value(sys.modules[__name__])
TEXT = random_words(60_000, 3000)


@pytest.fixture(autouse=True)
def on_two_ranks():
    rf.configure(ranks=2)


def words(line):
    for word in line.split():
        yield word, 1


def on_any_ranks(table):
    first, *others = (list(table.rows(ranks=ranks)) for ranks in RANK_COUNTS)
    assert all(other == first for other in others)
    return first


def failure_of(table):
    with pytest.raises(rf.Error) as failure:
        list(table.rows())
    return str(failure.value)


@pytest.mark.parametrize("reducer, combiner", [
    (rf.sum, None), (lambda word, ones: sum(ones), None), (lambda word, ones: sum(ones), rf.sum)])
def test_word_count(reducer, combiner):
    counts = rf.lines(write("in", TEXT)).map_reduce(words, reducer, combiner)
    assert on_any_ranks(counts) == sorted(Counter(TEXT.split()).items())


def test_values_come_in_input_order_and_tuples_are_ordered_by_their_members():
    draw = random.Random(1)
    lines = [(draw.choice(["b", "ab", "a"]), draw.randrange(-5, 300), n) for n in range(30_000)]
    write("in.csv", "word,k,n\n" + "".join("{},{},{}\n".format(*line) for line in lines))
    expected = defaultdict(list)
    for word, k, n in lines:
        expected[word, (k, n % 2 == 0)].append(n)

    def by_three(row):
        return [((row["word"], (row["k"], row["n"] % 2 == 0)), range(row["n"], row["n"] + 1))]

    listed = rf.read("in.csv").map_reduce(by_three, lambda key, ranges: [one[0] for one in ranges])
    assert on_any_ranks(listed) == sorted(expected.items())
    most = rf.read("in.csv").map_reduce(lambda row: [(by_three(row)[0][0], row["n"])], rf.max)
    assert list(most.rows()) == [(key, max(all)) for key, all in sorted(expected.items())]


def test_floats_are_added_exactly_and_odd_keys_are_one_each():
    numbers = rf.lines(write("in", "1e20\n0.1\n-1e20\n" * 20_000))
    assert on_any_ranks(numbers.map_reduce(lambda line: [(None, float(line))],
                                           rf.sum)) == [(None, 2000)]
    assert list(numbers.map_reduce(lambda line: [(0, 2 ** 62)],
                                   rf.sum).rows()) == [(0, 60_000 << 62)]
    (one, first), (nan, second) = numbers.map_reduce(
        lambda line: [(float("nan") if "e" in line else 1, 1)], lambda key, ones: sum(ones)).rows()
    assert (one, first, second) == (1, 20_000, 40_000) and math.isnan(nan)
    assert list(numbers.map_reduce(lambda line: None, lambda key, values: 0).rows()) == []


def test_keys_of_every_length_and_values_of_every_size():
    texts = ["", *("\0" * n for n in range(1, 30)),
             *(letter * n for letter in "aé" for n in range(1, 30))]
    numbers = [0, -1, 2 ** 63 - 1, -2 ** 63, 1, 2 ** 70]
    one = rf.lines(write("in", "line"))
    pairs = [(text, n) for n in numbers for text in texts] + [("many", n) for n in range(40_000)]
    expected = sorted([(text, numbers) for text in texts] + [("many", list(range(40_000)))])
    assert list(one.map_reduce(lambda line: pairs, lambda key, all: list(all)).rows()) == expected
    for reducer, fold in (rf.sum, sum), (rf.min, min), (rf.max, max):
        assert list(one.map_reduce(lambda line: pairs, reducer).rows()) == [
            (key, fold(values)) for key, values in expected]


def test_a_set_of_texts_has_one_order():
    table = rf.lines(write("in", TEXT)).map_reduce(lambda line: [(len(line), line[:5])],
                                                   lambda key, starts: "".join(set(starts)))
    assert list(table.rows()) == list(table.rows(ranks=3))


@pytest.mark.parametrize("source", [
    lambda: rf.lines(write("in", TEXT)), lambda: rf.lines(write("in", TEXT)).sort_by("line"),
    lambda: rf.lines(write("in.gz", gzip.compress(TEXT.encode())))])
def test_batches_depend_on_the_input_alone(source):
    batches = source().map_batches(
        lambda batch: {"n": [len(batch)], "first": batch.to_dict()["line"][:1]})
    found = on_any_ranks(batches)
    assert len(found) > 1 and sum(n for n, _ in found) == TEXT.count("\n")
    assert list(batches.rows(checkpoint="saved", memory="25M")) == found
    parts = source().map_reduce(lambda line: [(0, 1)], lambda key, sizes: list(sizes), rf.sum)
    assert list(parts.rows(ranks=1)) == list(parts.rows(ranks=3))


def test_the_types_of_all_batches_are_merged():
    def varied(batch):
        n, = batch.to_dict()["n"]
        return [{"x": [1], "y": [None], "z": [{"b": []}]}, {"x": [], "y": []}, None,
                {"y": ["a"], "x": [0.5], "z": [{"a": 1, "b": [2]}], "more": [True]}][n]

    numbers = rf.from_arrow({"n": range(4)})
    assert on_any_ranks(numbers.map_batches(varied, batch_rows=1)) == [
        (None, 1.0, None, {"a": None, "b": []}), (True, 0.5, "a", {"a": 1, "b": [2]})]
    mixed = numbers.map_batches(lambda batch: {"x": [batch.to_dict()["n"][0] or "none"]}, 1)
    message = failure_of(mixed)
    assert 'the values in "x" must have one type, but are of integer and of text' in message


def test_one_key_has_more_values_than_fit():
    write("in", "".join(f"{n}\n" for n in range(60_000)))
    table = rf.lines("in").map_reduce(lambda line: [("key", line.ljust(1000))],
                                      lambda key, values: all(int(value) == n
                                                              for n, value in enumerate(values)))
    assert list(table.rows(memory="25M", report="report.json")) == [("key", True)]
    figures = json.loads(Path("report.json").read_text())
    assert figures["counters"]["bytes_spilled"] > 0
    assert_within(figures, 25)


def invert(text):
    return 1 / int(text)


@pytest.mark.parametrize("name", ["in.txt", "in.txt.gz"])
def test_an_exception_has_its_traceback_and_its_record(name):
    numbers = "".join(f"{n - 70_000}\n" for n in range(80_000)).encode()
    lines = rf.lines(write(name, gzip.compress(numbers) if name.endswith("gz") else numbers))
    for combiner in (None, rf.max):
        message = failure_of(lines.map_reduce(lambda line: [(1, invert(line))], rf.sum, combiner))
        assert message.startswith(f"{name}:70001: the mapper, on '0', failed:\nTraceback")
        assert "in invert\n    return 1 / int(text)" in message and "_worker" not in message
        assert message.endswith("ZeroDivisionError: division by zero")
    message = failure_of(lines.map_batches(
        lambda batch: {"x": [*map(invert, batch.to_dict()["line"])]}))
    place, rest = message.removeprefix(name + ":").split(":", 1)
    assert 40_000 < int(place) <= 70_001 and "from here on" in rest and "ZeroDivisionError" in rest


@pytest.mark.parametrize("mapper, reducer, message", [
    (lambda line: (line, 1), rf.sum,
     "a mapper yields pairs of a key and a value, but this one gave"),
    (lambda line: [([line], 1)], rf.sum, "unhashable type: 'list'"),
    (lambda line: [(line, 1), (1, 1)], rf.sum, "the values in key must have one type"),
    (words, lambda key, values: invert(0), "the reducer, on the key 'a', failed"),
    (words, lambda key, values: values, "which a table cannot hold"),
    (lambda line: sys.exit(3), rf.sum, "SystemExit: 3"),
    (lambda line: os.abort(), rf.sum, "a function's process died: Aborted"),
    (lambda line: rf.sql("SELECT 1").rows(), rf.sum, "a function cannot run a job"),
    (lambda line, lock=__import__("threading").Lock(): [], rf.sum, "cannot be sent to the ranks")])
def test_mistakes_are_explained(mapper, reducer, message):
    assert message in failure_of(rf.lines(write("in", "a b\n")).map_reduce(mapper, reducer))
    assert os.listdir() == ["in"]


def test_what_a_function_prints_reaches_the_user(capsys):
    def talk(line):
        print("rankfold: seen", line, end="")
        print("careful", file=sys.stderr)
        os.system("echo from a child")

    assert list(rf.lines(write("in", "é\n")).map_reduce(talk, rf.sum).rows()) == []
    shown = capsys.readouterr()
    assert shown.out == "rankfold: seen é\n" and shown.err == "careful\nfrom a child\n"


MODULE = """import os
def mapper(line):
    open("calls", "a").write("x")
    return [(word, weight(word)) for word in line.split() if word not in {"w1", "w2", "w3"}]
def weight(word):
    return %d
def reducer(word, values):
    assert not os.path.exists("broken")
    return sum(values)
"""


def test_a_checkpoint_is_resumed_unless_a_function_has_changed(monkeypatch):
    def calls_in_run(weight, ranks):
        write("mine.py", "\n" * ranks + MODULE % weight)
        sys.modules.pop("mine", None)
        import mine
        write("calls", "")
        try:
            found = list(lines.map_reduce(mine.mapper, mine.reducer).rows(
                checkpoint="saved", ranks=ranks, checkpoint_every=1))
            counts = Counter(word for word in text.split() if word not in ("w1", "w2", "w3"))
            assert found == [(word, weight * count) for word, count in sorted(counts.items())]
        except rf.Error as error:
            assert "AssertionError" in str(error) and os.path.exists("broken")
        return os.path.getsize("calls")

    monkeypatch.syspath_prepend(".")
    text = random_words(30_000, 500)
    lines = rf.lines(write("in", text))
    write("broken", "")
    assert calls_in_run(1, ranks=2) == calls_in_run(2, ranks=2) == 3000
    os.remove("broken")
    assert calls_in_run(2, ranks=3) == 0
