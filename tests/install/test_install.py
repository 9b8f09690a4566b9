"""Uses the installed files as a user would, and builds the manual's examples against them."""

import os
import re
import shutil
import sys
from pathlib import Path

import manual
import pytest
from launch import BUILD, HAS_PARQUET, INPUTS, ROOT, SANITIZED, call, environment, output

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitized library needs sanitized users")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    first = tmp_path_factory.mktemp("first") / "prefix"
    call("cmake", "--install", BUILD, "--prefix", first)
    return first.rename(first.with_name("moved prefix"))


def test_the_command_and_its_completion(prefix):
    sample = prefix / "share/rankfold/inputs/harbour.txt"
    assert output("wordcount", sample, program=prefix / "bin/rankfold", ranks=2) == output(
        "wordcount", INPUTS / "harbour.txt")
    script = ('source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _rankfold; '
              'echo "${COMPREPLY[@]}"')
    for words, expected in ((["pag"], "pagerank"), (["wordcount", "--ov"], "--overwrite"),
                            (["traffic", "--per", "h"], "hour")):
        completion = prefix / "share/bash-completion/completions/rankfold"
        offered = call("bash", "-c", script, "-", completion, prefix / "bin/rankfold", *words)
        assert offered.strip() == expected
    assert not any(str(ROOT) in path.read_text() for path in prefix.rglob("*.cmake"))


@pytest.fixture(scope="module")
def programs(prefix, tmp_path_factory):
    """The template's build, with the manual's programs added."""
    project = tmp_path_factory.mktemp("user") / "mine"
    shutil.copytree(prefix / "share/rankfold/template", project)
    with open(project / "CMakeLists.txt", "a") as file:
        for block in manual.blocks("cpp"):
            name = re.match(r"// (\w+)\.cpp\n", block)[1]
            (project / f"{name}.cpp").write_text(block)
            file.write(f"add_executable({name} {name}.cpp)\n"
                       f"target_link_libraries({name} rankfold::rankfold)\n")
    call("cmake", "-S", project, "-B", project / "build", f"-DCMAKE_PREFIX_PATH={prefix}",
         "-DCMAKE_BUILD_TYPE=None")
    call("cmake", "--build", project / "build", "--parallel", os.cpu_count())
    os.symlink(prefix / "share", project / "build/share")  # as in a checkout's build
    return project / "build"


def test_the_template_passes_its_tests(programs):
    assert call("ctest", "--test-dir", programs).count("Passed") == 2


@pytest.mark.skipif("CONDA_PREFIX" in os.environ or not shutil.which("dpkg-shlibdeps"),
                    reason="needs Debian's tools and libraries")
def test_the_debian_package():
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd())
    package, = Path().glob("rankfold_*.deb")
    needs = call("dpkg-deb", "--field", package, "Depends")
    assert all(name in needs for name in ("openmpi-bin", "libhdf5", "libboost-mpi"))
    call("dpkg-deb", "--extract", package, "root")
    assert output("wordcount", INPUTS / "harbour.txt", "--top", 1, program="root/usr/bin/rankfold",
                  ranks=2).startswith("the\t")
    script = "import rankfold as rf; print(rf.__file__, *rf.sql('SELECT 6 * 7').rows())"
    packages = Path("root/usr/lib/python3/dist-packages").resolve()
    assert call(sys.executable, "-c", script, env=environment(PYTHONPATH=str(packages))) == (
        f"{packages}/rankfold/__init__.py (42,)\n")


@pytest.mark.parametrize("page", [
    page for page in manual.PAGES
    if manual.blocks("console", [page]) and page not in manual.ON_SLURM + manual.ON_S3])
def test_the_manual_shows_what_happens(prefix, programs, page):
    if page == "parquet.md" and not HAS_PARQUET:
        pytest.skip("this build has no Parquet")
    os.symlink(programs, "build")
    path = f"{prefix}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}"
    packages, = map(str, prefix.glob("lib/python*/site-packages"))
    manual.assert_true_to_life(page, prefix / "share/rankfold",
                               environment(PATH=path, PYTHONPATH=packages))


def test_the_manual_runs_all_its_examples_but_those_that_build():
    sessions = "".join(manual.blocks("console"))
    for block in manual.blocks("cpp"):
        assert " build/" + re.match(r"// (\w+)\.cpp\n", block)[1] in sessions
    for block in manual.blocks("python"):
        name = re.match(r"# (\w+\.py)\n", block)[1]
        assert f" python3 {name}" in sessions or f"/python.sbatch {name}" in sessions
    for line in "".join(manual.blocks("sh")).splitlines():
        assert re.search(r"\./dev|cmake|cpack|micromamba|apt install|pip install|"
                         "apps/template|PYTHONPATH", line)
