"""Derived from TPC-H: its 22 queries give the published answers at scale 0.1."""
import random
import shutil

import pytest
import tpch

from launch import needs_parquet, output, same_output
from resuming import content, killed_on_the_way


@pytest.fixture(scope="module")
def folder():
    if not shutil.which("micromamba") and not shutil.which("mamba"):
        pytest.skip("TPC-H's generator needs micromamba or mamba")
    return tpch.generated(0.1, "csv", "parquet")


@pytest.mark.parametrize("form", ["csv", pytest.param("parquet", marks=needs_parquet)])
@pytest.mark.parametrize("number", tpch.QUERIES)
def test_the_published_answer_on_any_ranks(folder, form, number):
    found = same_output(*tpch.arguments(folder, form, number))
    assert tpch.answer_in(found) == tpch.answer_in((folder / f"{number}.answer").read_text(), "|")


@pytest.mark.parametrize("number", [9, 18, 21])
def test_it_is_killed_and_resumed(folder, number):
    words = tpch.arguments(folder, "csv", number)
    assert killed_on_the_way(random.Random(number), *words, "-o", "out") > 0
    assert content("out").decode() == output(*words)
