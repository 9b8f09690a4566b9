import gzip
import json
import math
import random
from pathlib import Path

import corpora
import pytest
from corpora import MINIMA, PUBLISHED, RULE_SETS, as_json, judge, prose, web_pages
from launch import failure, output, public, rows, write


def verdicts(texts, *options):
    """As `judge` gives them, but without the texts of dropped documents."""
    write("in.jsonl", as_json([*texts, prose(random.Random(0))]))
    kept = output("clean", "in.jsonl", "--id-field", "id", "--removed", "why", "--overwrite",
                  "--set", "min_kept=0", *options, ranks=2)
    found = {one["id"]: (one["text"], None) for one in map(json.loads, kept.split("\n")[:-1])}
    found.update((name, (None, reason)) for name, reason in rows(Path("why").read_text()))
    return [found[f"d{n}"] for n in range(len(texts))]


def expected(texts, sets=None):
    return [(None if reason else text, reason) for text, reason in (judge(t, sets) for t in texts)]


@pytest.mark.parametrize("rules", [*RULE_SETS, "default"])
def test_agreement_with_datatrove(rules):
    known = list(map(json.loads, gzip.open(public("quality/verdicts.jsonl.gz"))))
    found = verdicts([one["text"] for one in known], *["--rules", rules] * (rules != "default"))
    same = sum((reason or "keep") == one[rules] for (_, reason), one in zip(found, known))
    assert len(known) == 1000 and same >= 995


def test_every_rule_against_a_reference():
    texts, met = [*web_pages(1500), "", " \n", "the of " * 50001], set()
    for sets in (None, *([name] for name in RULE_SETS), ["fineweb", "c4", "gopher"]):
        found = verdicts(texts, *(["--rules", ",".join(sets)] if sets else []))
        assert found == expected(texts, sets)
        met |= {reason for _, reason in found}
    assert len({*PUBLISHED, "lorem_ipsum", "curly_bracket", "empty"} - met) <= 3


@pytest.mark.parametrize("name", RULE_SETS)
def test_each_rule_at_its_threshold(name):
    """A document stays at exactly its measure, and goes at the next number."""
    texts = [text for text in web_pages(300, 2) if text.strip()]
    if name == "c4":
        texts = [text for text, _ in (corpora.c4_lines(text, True) for text in texts) if text]
    measured = [(text, RULE_SETS[name](text)) for text in texts]
    for rule in measured[0][1]:
        others = [f"--set={other}={0 if other in MINIMA else 1e9}" for other in measured[0][1]]
        text, measures = max(measured, key=lambda one: (0 < one[1][rule] < 1, one[1][rule]))
        value = measures[rule]
        past = math.nextafter(value, math.inf if rule in MINIMA else 0)
        for limit, reason in ((value, None), (past, rule)):
            words = ["clean", write("in.jsonl", as_json([text])), "--rules", name, *others,
                     "--set", f"{rule}={limit!r}"]
            assert f"{rule} alone drops 1." in failure(*words) if reason else output(*words)


def test_the_published_thresholds_are_the_defaults():
    texts = web_pages(1500, 3)
    given = [f"--set={rule}={value}" for rule, value in PUBLISHED.items()]
    assert verdicts(texts, *given) == verdicts(texts)
    manual = (Path(__file__).parents[2] / "docs/corpora.md").read_text()
    assert all(f"`{rule}`" in manual for rule in PUBLISHED if "gram" not in rule)


@pytest.mark.parametrize("line, left, options", [
    ("two words", None, []), ("just three\u00a0words", "just three\u00a0words", []),
    (f"a word {'é' * 1000}", f"a word {'é' * 1000}", []), (f"a word {'é' * 1001}", None, []),
    ("\u2003 was so[12][] [x] [edit]", "was so [x] ", []), ("java[1]script is needed", None, []),
    ("it is not closed", None, ["--rules", "c4"]), ("it goes on...", None, ["--rules", "c4"]),
    ('he said "so"[2]', 'he said "so"', ["--rules", "c4"]),
    ("it is not closed", "it is not closed", ["--rules", "c4", "--set", "closing_punctuation=0"]),
    ("two words", "two words", ["--set", "min_words_per_line=2"]),
    ("a set {1}", "a set {1}", ["--set", "curly_bracket=0"])])
def test_rules_for_lines(line, left, options):
    rest = prose(random.Random(1), 400)
    for end in ("\n", "\r\n"):
        found = verdicts([f"{line}\n{rest}\n".replace("\n", end)], *options)
        assert found == [(rest if left is None else f"{left}\n{rest}", None)]


@pytest.mark.parametrize("text, count", [
    ("don't", 2), ("John’s", 2), ("well-known", 3), ("(Dr. No, e.g.)", 6), ("U.S.A.", 1),
    ("https://example.org/a-b?c=d.", 2), ("3.14 1,000 1999-2001", 5), ("$5 10km 7%", 6),
    ("wait...what", 3), ("a\u00a0b—c", 4), ("\"_Yes_!\"", 6), ("and/or", 3), ("", 0)])
def test_tokens(text, count):
    assert output("sql", "SELECT token_count($t) AS n", "--param", f"t={text}") == f"n\n{count}\n"


def test_each_measure_is_a_function():
    functions = {
        "dup_para_frac": "repeated_paragraph_share", "dup_line_frac": "repeated_line_share",
        "dup_para_char_frac": "repeated_paragraph_chars", "gopher_short_doc": "word_count",
        "dup_line_char_frac": "repeated_line_chars", "char_dup_ratio": "repeated_text_share",
        "gopher_below_avg_threshold": "mean_word_length", "list_ratio": "line_ends_per_token",
        "gopher_too_many_hashes": "hashes_per_token", "short_line_ratio": "short_line_share",
        "gopher_too_many_ellipsis": "ellipses_per_token", "too_few_sentences": "sentence_count",
        "gopher_too_many_bullets": "bullet_line_share", "line_punct_ratio": "punctuated_line_share",
        "gopher_too_many_end_ellipsis": "ellipsis_line_share",
        "gopher_below_alpha_threshold": "letter_token_share",
        "gopher_enough_stop_words": "stop_word_count"}
    calls = {rule: f"{function}(text)" for rule, function in functions.items()}
    calls.update({f"top_{n}_gram": f"top_ngram_chars(text, {n})" for n in range(2, 5)})
    calls.update({f"duplicated_{n}_n_grams": f"repeated_ngram_chars(text, {n})"
                  for n in range(5, 11)})
    texts = [text for text in web_pages(400, 4) if text.strip()]
    query = ("SELECT broken_rule(text) AS usual, broken_rule(text, 'c4') AS c4, c4_lines(text) AS "
             f"kept, {', '.join(f'{call} AS {rule}' for rule, call in calls.items())} FROM 'in'")
    write("in", as_json(texts))
    found = output("sql", query, "--output-format", "jsonl", ranks=2).split("\n")[:-1]
    for text, row in zip(texts, map(json.loads, found), strict=True):
        measures = {k: v for measure in RULE_SETS.values() for k, v in measure(text).items()}
        assert {rule: row[rule] for rule in calls} == {rule: measures[rule] for rule in calls}
        assert (row["usual"], row["c4"]) == (judge(text)[1], judge(text, ["c4"])[1])
        assert corpora.c4_lines(text, False)[0] in (None, row["kept"])
    assert "between 2 and 10" in failure("sql", "SELECT top_ngram_chars(text, 11) FROM 'in'")


@pytest.mark.parametrize("options, words", [
    (["--rules", "gofer"], "choose among"), (["--set", "top_2_grams=1"], '"top_2_gram"'),
    (["--set", "top_2_gram"], "= and a number"), (["--set", "list_ratio=-1"], "below 0"),
    (["--rules", "c4", "--set", "list_ratio=1"], "leaves out"), (["--seed", 1], "--shuffle"),
    (["--repeated-lines", 1], "at least 2"), (["--dedup", "exact", "--near", 0.5], "--dedup near"),
    (["--clusters", "pairs"], "--dedup"), (["--set", "min_kept=2"], "0 to 1")])
def test_wrong_options(options, words):
    assert words in failure("clean", write("in", as_json(["a"])), *options, status=2)
