"""Documents for the tests of `clean`, and its steps in plain Python."""

import json
import random
import re
import unicodedata
from collections import Counter

STOP_WORDS = "the be to of and that have with".split()
NOTICES = ["terms of use", "privacy policy", "cookie policy", "uses cookies", "use of cookies",
           "use cookies"]
PUBLISHED = {
    "dup_para_frac": 0.3, "dup_para_char_frac": 0.2, "dup_line_frac": 0.3,
    "dup_line_char_frac": 0.2, "top_2_gram": 0.2, "top_3_gram": 0.18, "top_4_gram": 0.16,
    **{f"duplicated_{n}_n_grams": (20 - n) / 100 for n in range(5, 11)},
    "gopher_short_doc": 50, "gopher_long_doc": 100000, "gopher_below_avg_threshold": 3,
    "gopher_above_avg_threshold": 10, "gopher_too_many_hashes": 0.1,
    "gopher_too_many_ellipsis": 0.1, "gopher_too_many_bullets": 0.9,
    "gopher_too_many_end_ellipsis": 0.3, "gopher_below_alpha_threshold": 0.8,
    "gopher_enough_stop_words": 2, "too_few_sentences": 5, "line_punct_ratio": 0.12,
    "short_line_ratio": 0.67, "char_dup_ratio": 0.01, "list_ratio": 0.3}
MINIMA = {"gopher_short_doc", "gopher_below_avg_threshold", "gopher_below_alpha_threshold",
          "gopher_enough_stop_words", "too_few_sentences", "line_punct_ratio"}


def word(draw, shortest=5, longest=8):
    return "".join(draw.choices("bcdfghjklmnpqrstvwxzaeioué", k=draw.randint(shortest, longest)))


def sentence(draw, words=12):
    return " ".join(["The", *(word(draw) for _ in range(words - 4)), "of", "the", word(draw)]) + "."


def prose(draw, lines=7):
    """It passes all rules unchanged."""
    return "\n".join(sentence(draw) for _ in range(lines))


def as_json(texts):
    return "".join(json.dumps({"id": f"d{n}", "text": text}) + "\n" for n, text in enumerate(texts))


def wet_record(text, number=0, kind="conversion", language="eng", length=None):
    content = text.encode() if isinstance(text, str) else text
    fields = {"WARC-Type": kind, "WARC-Target-URI": f"https://example.org/{number}",
              "WARC-Date": "2024-02-20T21:14:07Z", "WARC-Record-ID": f"<urn:uuid:{number}>",
              "WARC-Identified-Content-Language": language, "Content-Type": "text/plain",
              "Content-Length": len(content) if length is None else length}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items() if value != "")
    return f"WARC/1.0\r\n{head}\r\n".encode() + content + b"\r\n\r\n"


def tokens(text):
    """Enough for texts whose marks stand beside words or alone."""
    return re.findall(r"\w+|\.\.\.|\S", text)


def repeats(items):
    seen = set()
    return [item for item in items if item in seen or seen.add(item)]


def repetition(text):
    found = {}
    for name, parts in (("para", re.split("\n\n+", text.strip())), ("line", re.split("\n+", text))):
        found[f"dup_{name}_frac"] = len(repeats(parts)) / len(parts)
        found[f"dup_{name}_char_frac"] = len("".join(repeats(parts))) / len(text)
    words = tokens(text)
    for n in range(2, 5):
        grams = Counter(" ".join(words[at:at + n]) for at in range(len(words) - n + 1))
        gram, count = grams.most_common(1)[0] if grams else ("", 0)
        found[f"top_{n}_gram"] = len(gram) * count / len(text)
    for n in range(5, 11):
        seen, covered, at = set(), 0, 0
        while at + n <= len(words):
            gram = tuple(words[at:at + n])
            covered += len("".join(gram)) * (gram in seen)
            at += n if gram in seen else 1
            seen.add(gram)
        found[f"duplicated_{n}_n_grams"] = covered / len(text)
    return found


def share(test, items):
    return sum(map(bool, map(test, items))) / len(items) if items else 0


def gopher(text):
    every, lines = tokens(text), text.splitlines()
    words = [one for one in every if re.search(r"\w", one)]
    mean = len("".join(words)) / len(words) if words else 0
    return {
        "gopher_short_doc": len(words), "gopher_long_doc": len(words),
        "gopher_below_avg_threshold": mean, "gopher_above_avg_threshold": mean,
        "gopher_too_many_hashes": text.count("#") / len(every),
        "gopher_too_many_ellipsis": (text.count("...") + text.count("…")) / len(every),
        "gopher_too_many_bullets": share(lambda line: line.lstrip().startswith(("•", "-")), lines),
        "gopher_too_many_end_ellipsis": share(lambda line: line.rstrip().endswith(("...", "…")),
                                              lines),
        "gopher_below_alpha_threshold": share(lambda one: any(map(str.isalpha, one)), every),
        "gopher_enough_stop_words": len(set(every) & set(STOP_WORDS))}


def c4_lines(text, needs_closing):
    """The lines that are left, or else the reason to drop the document."""
    kept = []
    for line in map(str.strip, text.splitlines()):
        words = line.split()
        line = re.sub(r"\[\d*]|\[edit]|\[citation needed]", "", line)
        is_closed = line.endswith(tuple(".?!\"'")) and not line.endswith("...")
        if len(words) < 3 or max(map(len, words)) > 1000 or (needs_closing and not is_closed):
            continue
        if "lorem ipsum" in line.lower():
            return None, "lorem_ipsum"
        if "javascript" in line.lower():
            continue
        if "{" in line:
            return None, "curly_bracket"
        if not any(notice in line.lower() for notice in NOTICES):
            kept.append(line)
    return "\n".join(kept).strip(), None


def c4(text):
    marks = [" ".join(tokens(line)) for line in text.splitlines() if line.strip()]
    return {"too_few_sentences": sum(1 + len(re.findall(r"(?<!\.)[.!?] \W*\w", line))
                                     for line in marks)}


def fineweb(text):
    lines = [line for line in text.split("\n") if line.strip()]
    return {"line_punct_ratio": share(lambda line: line.endswith(tuple(".!?")), lines),
            "short_line_ratio": share(lambda line: len(line) <= 30, lines),
            "char_dup_ratio": len("".join(repeats(lines))) / len(text.replace("\n", "")),
            "list_ratio": text.count("\n") / len(tokens(text))}


RULE_SETS = {"repetition": repetition, "gopher": gopher, "c4": c4, "fineweb": fineweb}


def judge(text, sets=None, **thresholds):
    """The text that is left, and the first rule that it breaks."""
    if not text.strip():
        return text, "empty"
    for name, measure in RULE_SETS.items():
        if sets is not None and name not in sets:
            continue
        if name == "c4":
            text, reason = c4_lines(text, sets is not None)
            if reason:
                return text, reason
        for rule, value in measure(text).items():
            limit = thresholds.get(rule, PUBLISHED[rule])
            if value < limit if rule in MINIMA else value > limit:
                return text, rule
    return text, None


def word_ngrams(text, length):
    bare = "".join(c for c in unicodedata.normalize("NFD", text.lower())
                   if not unicodedata.combining(c))
    variants = [re.findall(r"[^\W_]+", bare), re.sub(r"[^\w\s]|_", "", bare).split()]
    return {tuple(words[at:at + length]) for words in variants
            for at in range(len(words) - length + 1)}


def clean(texts, repeated_lines, tests):
    """Each text as it is kept, or None, and the reason for each of those. Duplicates are exact."""
    left, reasons = map(list, zip(*map(judge, texts)))
    counts = Counter(line for text, reason in zip(left, reasons) if not reason
                     for line in set(map(str.strip, text.split("\n"))))
    passages, seen = set().union(*(word_ngrams(test, 13) for test in tests)), set()
    for n, text in enumerate(left):
        if reasons[n]:
            continue
        text = left[n] = "\n".join(line for line in text.split("\n")
                                   if counts[line.strip()] < repeated_lines)
        reasons[n] = ("repeated_lines" if not text else "against"
                      if word_ngrams(text, 13) & passages
                      else "duplicate" if text in seen else None)
        seen.add(text)
    return [None if reason else text for text, reason in zip(left, reasons)], reasons


def web_page(draw):
    """Prose with some of the faults that the rules look for, in any degree."""
    phrase = " ".join(word(draw) for _ in range(draw.randint(2, 11)))
    usual = sentence(draw)
    shortest, longest = draw.choice([(5, 8)] * 8 + [(1, 3), (9, 14)])

    def filler(words):
        return " ".join(word(draw, shortest, longest) for _ in range(words))

    kinds = [lambda: usual, lambda: f"{filler(2)} {phrase} {filler(3)} !", lambda: "",
             lambda: f"- {filler(9)} to the", lambda: f"{filler(7)} ...", lambda: f"{filler(8)}…",
             lambda: f"# {filler(1)} # {filler(1)}", lambda: "1 22 333 4444 of", lambda: filler(1),
             lambda: f"the {filler(2)} to", lambda: f"  {filler(30)} and that ? {filler(4)} ",
             lambda: f"{filler(6)} [1] of [edit] the [citation needed] {filler(2)} .",
             lambda: f"{filler(3)} {draw.choice(NOTICES).title()} .", lambda: f"{usual}\n",
             lambda: f"{filler(3)} {draw.choice(['JavaScript {', '{', 'Lorem Ipsum'])} ."]
    chosen = draw.sample(kinds, draw.randint(1, 2))
    rate = draw.choice([0, 0.1, 0.2, 0.4, 0.7, 0.95, 1])
    return "\n".join(draw.choice(chosen)() if draw.random() < rate else f"{filler(9)} of the ."
                     for _ in range(draw.choice([3, 5, 8, 12, 20, 40])))


def web_pages(count, seed=1):
    draw = random.Random(seed)
    return [web_page(draw) for _ in range(count)]
