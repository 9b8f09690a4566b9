"""`./dev package` runs these, on the conda package that it has built."""

import os
import shutil
from pathlib import Path

import manual
import pytest
from launch import INPUTS, ROOT, call, output

INSTALLER = shutil.which("micromamba") or shutil.which("mamba")
WORDS = ("import rankfold as rf, sys; "
         "print(rf.__file__.startswith(sys.prefix), *rf.lines(sys.argv[1])"
         ".map_reduce(lambda line: [(line.count('the'), 1)], rf.sum).where('key > 9').rows())")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    fresh = tmp_path_factory.mktemp("conda") / "fresh"
    call(INSTALLER, "create", "--quiet", "--yes", "--prefix", fresh, "--override-channels",
         "-c", ROOT / "build-package", "-c", "conda-forge", "rankfold", "pandas")
    return fresh


def variables_of(prefix):
    """With just the programs that the manual's shell needs."""
    Path("tools").mkdir()
    for tool in ("bash", "cat", "head"):
        Path("tools", tool).symlink_to(shutil.which(tool))
    return {"PATH": f"{prefix}/bin:{Path.cwd()}/tools"}


def test_it_brings_no_compiler_and_has_the_library(prefix):
    assert not [*prefix.glob("bin/*g++"), *prefix.glob("bin/*gcc"), *prefix.glob("bin/cmake")]
    assert (prefix / "lib/librankfold.a").exists() and (prefix / "include/rankfold").is_dir()


@pytest.mark.parametrize("page", ["README.md", "python.md", "parquet.md"])
def test_the_manual_runs(prefix, page):
    manual.assert_true_to_life(page, prefix / "share/rankfold", variables_of(prefix),
                               python=prefix / "bin/python", left_out=" build/")


def test_pip_installs_from_a_git_url():
    libraries = Path("libraries").resolve()
    call(INSTALLER, "create", "--quiet", "--yes", "--prefix", libraries, "--file",
         os.environ["RANKFOLD_ENVIRONMENT"], "pip", "scikit-build-core")
    inside = [INSTALLER, "run", "--prefix", libraries]
    call(*inside, "python", "-m", "venv", "--system-site-packages", "venv")
    call(*inside, "venv/bin/pip", "install", "--no-build-isolation", "--no-index",
         f"git+file://{ROOT}")
    sample = INPUTS / "harbour.txt"
    Path("line").write_text("the " * 10)
    assert call("venv/bin/python", "-c", WORDS, "line") == "True (10, 1)\n"
    assert output("wordcount", sample, "--top", 1, "-n", 2,
                  program="venv/bin/rankfold") == "the\t24\n"
