"""Graphs for the tests of the graph jobs, and their published answers."""

import gzip
import random

from launch import public, rows


def published(name, kind=float):
    data = public(f"graphs/{name}").read_bytes()
    text = (gzip.decompress(data) if name.endswith(".gz") else data).decode()
    return {line.split()[0]: kind(line.split()[1]) for line in text.splitlines()}


def graphalytics(name):
    """A graph's words for a job, and a function that gives its answer for a kernel."""
    if name == "p2p-31":
        stem, end = "p2p-31/p2p-31", ".gz"
    else:
        stem, end = f"graphalytics/example/example-{name}", ""
    words = [public(f"graphs/{stem}.e{end}"), "--vertices", public(f"graphs/{stem}.v{end}")]
    return (words + ["--undirected"] * (name != "directed"),
            lambda kernel, kind=float: published(f"{stem}-{kernel}{end}", kind))


GRAPHALYTICS = ["directed", "undirected", "p2p-31"]


def skewed_edges(seed, vertices, count):
    """With hubs, dead ends, self-loops, repeats, pairs in both directions and weights of 0."""
    draw = random.Random(seed)
    return [(str(int(vertices * draw.random() ** 2)), str(int(1.2 * vertices * draw.random() ** 3)),
             draw.choice([0, 1, 0.1, draw.random(), 10 ** draw.uniform(-3, 3)]))
            for _ in range(count)]


def in_order(text):
    """A job's rows by their first cell, which must ascend."""
    lines = rows(text)
    assert [line[0] for line in lines] == sorted({line[0] for line in lines})
    return {line[0]: line[1] if len(line) == 2 else line[1:] for line in lines}
