import re

from launch import ROOT


def test_a_folder_includes_only_those_above_it():
    page = (ROOT / "docs/architecture.md").read_text()
    layers = re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE)
    sources = list(ROOT.glob("src/rankfold/*/*"))
    assert {path.parent.name for path in sources} == set(layers)
    for path in sources:
        for used in re.findall(r'#include "rankfold/(\w+)/', path.read_text()):
            assert layers.index(used) <= layers.index(path.parent.name), path
