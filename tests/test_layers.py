"""The rules of docs/architecture.md."""

import re
from collections import Counter

from launch import ROOT

LIBRARY = ROOT / "src/rankfold"


def sources_in(folder):
    return [path for path in folder.rglob("*") if path.suffix in (".h", ".cpp")]


def test_a_folder_includes_only_those_above_it():
    page = (ROOT / "docs/architecture.md").read_text()
    layers = re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE)
    assert {path.name for path in LIBRARY.iterdir() if path.is_dir()} == set(layers)
    for place, layer in enumerate(layers):
        for path in sources_in(LIBRARY / layer):
            for used in re.findall(r'#include "rankfold/(\w+)/', path.read_text()):
                assert layers.index(used) <= place, path


def test_the_api_is_the_public_folders():
    public = set(LIBRARY.glob("*/public/*.h"))
    included = re.findall(r'#include "rankfold/(.*)"', (LIBRARY / "rankfold.h").read_text())
    assert {LIBRARY / name for name in included} == public
    for path in set(LIBRARY.glob("*/**/*.h")) - public:
        # Apart from names that it only announces.
        text = re.sub(r"namespace rankfold \{\n((class|struct) \w+;\n)+\}", "", path.read_text())
        assert "namespace rankfold {" not in text, path


def test_the_reference_names_all_of_the_api():
    manual = "".join((ROOT / "docs" / page).read_text() for page in ("api.md", "writing-a-job.md"))
    declared = re.compile(r"^(?:(?:class|struct|enum class|concept|using) "
                          r"(?:\[\[\w+\]\] |detail::)?(\w+)"
                          r"|\w[^=(\n]*[ &](\w+)(?:\(| =))", re.MULTILINE)
    names = set()
    for path in LIBRARY.glob("*/public/*.h"):
        text = re.sub(r"^namespace (detail|boost::mpi) \{.*?^\}(  // namespace detail)?\n", "",
                      path.read_text(), flags=re.DOTALL | re.MULTILINE)
        names |= {first or second for first, second in declared.findall(text)}
    assert len(names) > 90
    assert not {name for name in names if not re.search(rf"`[^`\n]*\b{name}\b[^`\n]*`", manual)}


def test_a_long_source_file_opens_with_what_it_is():
    for path in sources_in(LIBRARY) + sources_in(ROOT / "apps"):
        text = path.read_text()
        assert path.suffix == ".h" or text.count("\n") < 100 or text.startswith("// "), path


def test_no_name_stands_for_two_types():
    defined = re.compile(r"^ *(?:class|struct|enum class|enum) (?:\[\[\S+ )?(?:\w+::)*(\w+)"
                         r"(?: final)?(?: :[^;{]*)? \{", re.MULTILINE)
    files = Counter(name for path in sources_in(LIBRARY) + sources_in(ROOT / "apps")
                    for name in set(defined.findall(path.read_text())))
    assert len(files) > 500
    # A nested Kind is always written after its owner.
    assert {name for name, count in files.items() if count > 1} == {"Kind"}


def test_the_tests_mirror_the_layers():
    others = {"apps", "bench", "cluster", "fuzz", "install", "stored", "support", "__pycache__"}
    folders = {path.name for path in (ROOT / "tests").iterdir() if path.is_dir()}
    assert folders - others <= {path.name for path in LIBRARY.iterdir()}


def test_jobs_use_the_api_alone_and_fit_on_a_screen():
    jobs = 0
    for path in sources_in(ROOT / "apps"):
        text = path.read_text()
        assert "detail" not in text, path
        assert set(re.findall(r'#include [<"]rankfold/(.*)[>"]', text)) <= {"rankfold.h"}, path
        for job in re.findall(r"^struct \w+ \{\n  static constexpr About about.*?^\};", text,
                              re.DOTALL | re.MULTILINE):
            jobs += 1
            assert job.count("\n") < 50, path
    assert jobs >= 30
