"""Replays each fuzz target's seeds, and seeded mutations of them."""

import random
from pathlib import Path

import pytest
from corpus import TARGETS, seeds, write_corpus
from launch import UNIT_TESTS, needs_parquet, output


def mutated(draw, content):
    content = bytearray(content)
    for _ in range(draw.randint(1, 3)):
        place = draw.randrange(len(content))
        content[place] = draw.choice([draw.choice(content), draw.randrange(256)])
    return content


@pytest.mark.parametrize("target", [
    pytest.param(name, marks=[needs_parquet] * (name == "parquet")) for name in TARGETS])
def test_a_target_takes_its_corpus(target):
    draw = random.Random(target)
    inputs = seeds(target)
    inputs += [mutated(draw, draw.choice(inputs)) for _ in range(500)]
    write_corpus(Path("corpus", target), inputs)
    assert f"passed ({len(inputs)} assertions" in output("[corpus]", program=UNIT_TESTS)
