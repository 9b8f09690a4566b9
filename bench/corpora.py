"""The benchmarks of deduplicating and searching a corpus."""

from pathlib import Path

import inputs
from bench import MISSING, PEERS, Bench
from harness import Contender


def dedup(bench: Bench) -> None:
    """Deduplicating 1 GB of JSON Lines, a fifth of it repeated"""
    corpus = inputs.corpus()
    jobs = {"near": ["dedup", corpus, "--near", 0.8], "exact": ["dedup", corpus]}
    ample = {name: bench.rankfold(name, *job, group=name) for name, job in jobs.items()}
    tight = {name: bench.rankfold(f"{name} at 64M", *job, "--memory", "64M", group=name)
             for name, job in jobs.items()}
    counting = bench.rankfold("word count", "wordcount", corpus, group="words")
    tools = (inputs.conda("datasketch", "datasketch") if bench.slow else None) or MISSING
    peer = Contender("datasketch's signatures",
                     [tools / "python", PEERS / "datasketch_signatures.py", corpus, bench.ranks],
                     group="signatures", once=True, environment={"OMP_NUM_THREADS": "1"})
    bench.compare(*ample.values(), *tight.values(), counting, peer)
    bench.faster(ample["near"], peer, 15)
    bench.target("exact over word count", ample["exact"].median() / counting.median(), most=3)
    for name in jobs:
        bench.target(f"{name} at 64M over no limit", tight[name].median() / ample[name].median(),
                     most=2)


def removals(directory: Path) -> object:
    return (directory / "why.tsv").read_text()


def clean(bench: Bench) -> None:
    """Cleaning 1 GB of JSON Lines that pass all rules"""
    pages = inputs.pages()
    rules = bench.rankfold("the rules", "clean", pages, group="rules")
    counting = bench.rankfold("word count", "wordcount", pages, "--tokens", "words", "--lowercase",
                              group="words")
    near = bench.rankfold("dedup --near", "dedup", pages, "--near", 0.8, group="near")
    steps = ["clean", pages, "--where", "language = 'eng'", "--repeated-lines", 100, "--against",
             inputs.test_set(), "--dedup", "near", "--shuffle", "--part-bytes", "500M",
             "--compress", "zstd", "--removed", "why.tsv", "-o", "out/", "--report", "report.json"]
    whole = Contender("all steps", bench.mpi("rankfold", *steps), removals, "steps")
    saved = Contender("all steps, with checkpoints",
                      bench.mpi("rankfold", *steps, "--checkpoint", "saved"), removals, "steps")
    bench.compare(rules, counting, near, whole, saved)
    bench.target("MB/s a core under the rules",
                 pages.stat().st_size / 1e6 / rules.median() / bench.ranks, least=40)
    bench.target("the rules over a word count", rules.median() / counting.median(), most=5)
    bench.target("all steps with checkpoints over dedup", saved.median() / near.median(), most=5)


def matches(directory: Path) -> object:
    path = directory / "out" if (directory / "out").exists() else directory / "stdout"
    return path.read_text().split()[-1:]


def search(bench: Bench) -> None:
    """Searching 1 GB of English"""
    patterns = [(["system"], 5), *((["-E", expression], 3) for expression in (
        r"sys[a-z]+m", r"harbou?r|lighthouse|ferry", r"(?i)sea[- ]?weeds?", r"[A-Z][a-z]+ville",
        r"[a-z]+ing [a-z]+ly", r"[0-9]{4}-[0-9]{2}", r"[aeiou]{4}"))]
    pairs = []
    for words, most in patterns:
        ours = bench.rankfold(" ".join(words), "search", *words, inputs.english(), group=words[-1])
        ours.result = matches
        peer = Contender(f"ripgrep {words[-1]}",
                         ["rg", "--count-matches", words[-1], inputs.english()], matches, words[-1])
        pairs.append((ours, peer, most))
    bench.compare(*(one for pair in pairs for one in pair[:2]))
    for ours, peer, most in pairs:
        if peer.figures:
            bench.target(f"{ours.name}: the report's total over ripgrep",
                         ours.median("total") / peer.median(), most=most)
