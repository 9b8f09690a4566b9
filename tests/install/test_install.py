"""Uses the installed files as a user would, and builds the manual's examples against them."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from launch import BUILD, INPUTS, ROOT, SANITIZED, environment, output

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitized library needs sanitized users")


def call(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def manual_blocks(language):
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    return [block for page in pages
            for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)]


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
    sessions = "".join(manual_blocks("console"))
    with open(project / "CMakeLists.txt", "a") as file:
        for block in manual_blocks("cpp"):
            name = re.match(r"// (\w+)\.cpp\n", block)[1]
            assert f" build/{name}" in sessions, "the manual must run each of its programs"
            (project / f"{name}.cpp").write_text(block)
            file.write(f"add_executable({name} {name}.cpp)\n"
                       f"target_link_libraries({name} rankfold::rankfold)\n")
    call("cmake", "-S", project, "-B", project / "build", f"-DCMAKE_PREFIX_PATH={prefix}",
         "-DCMAKE_BUILD_TYPE=None")
    call("cmake", "--build", project / "build")
    return project / "build"


def test_the_template_passes_its_tests(programs):
    assert call("ctest", "--test-dir", programs).count("Passed") == 2


@pytest.mark.skipif("CONDA_PREFIX" in os.environ or not shutil.which("dpkg-shlibdeps"),
                    reason="needs Debian's tools and libraries")
def test_the_debian_package():
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd())
    package, = Path().glob("rankfold_*.deb")
    needs = call("dpkg-deb", "--field", package, "Depends")
    assert all(name in needs for name in ("openmpi-bin", "libhdf5-openmpi", "libboost-mpi"))
    call("dpkg-deb", "--extract", package, "root")
    assert output("wordcount", INPUTS / "harbour.txt", "--top", 1, program="root/usr/bin/rankfold",
                  ranks=2).startswith("the\t")


def test_the_manuals_sessions_show_what_happens(prefix, programs):
    """In a `console` block, each command after $ must print what follows it."""
    os.symlink(prefix / "share/rankfold/inputs", "inputs")
    os.symlink(prefix / "share/rankfold/hadoop", "hadoop")
    os.symlink(programs, "build")
    step = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
    steps = step.findall("".join(manual_blocks("console")))
    assert len(steps) > 20
    for command, expected in steps:
        shown = call("bash", "-eo", "pipefail", "-c", command, stdin=subprocess.DEVNULL,
                     env=environment(PATH=f"{prefix}/bin:hadoop/bin:{os.environ['PATH']}",
                                     HADOOP_HOME="hadoop", RANKFOLD_HDFS="hdfs"))
        assert shown == expected, command
