"""Runs the manual's examples. In a `console` block, a command after $ prints what follows it."""

import os
import re
import subprocess
import sys
from pathlib import Path

from launch import ROOT

PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
# The tests that have a server run these.
ON_SLURM = ["guide.md", "slurm.md"]
ON_S3 = ["s3.md"]
STEP = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def blocks(language, names=PAGES):
    return [block for name in names for block in
            re.findall(rf"^```{language}\n(.*?)^```", PAGES[name].read_text(), re.S | re.M)]


def follow(name, samples, variables, python=sys.executable, left_out=None):
    """Gives each command of a page, with what the page shows and what it printed in one shell."""
    for directory in ("inputs", "slurm"):
        os.symlink(samples / directory, directory)
    for script in blocks("python", [name]):
        Path(re.match(r"# (\w+\.py)\n", script)[1]).write_text(script)
    steps = [step for step in STEP.findall("".join(blocks("console", [name])))
             if not left_out or left_out not in step[0]]
    script = "".join(f"{command}\nprintf '\\0'\n" for command, _ in steps)
    script = f'python3() {{ "{python}" "$@"; }}\n{script}'
    result = subprocess.run(["bash", "-eo", "pipefail", "-c", script], env=variables,
                            stdin=subprocess.DEVNULL, capture_output=True, timeout=600)
    printed = result.stdout.decode().split("\0")[:-1]
    assert len(printed) == len(steps) > 0, (steps[len(printed):][:1], result.stderr.decode())
    return [(*step, text) for step, text in zip(steps, printed)]


def assert_true_to_life(*page, **options):
    for command, *texts in follow(*page, **options):
        shown, printed = (re.sub(r" in \d+\.\d\d s on ", " in … s on ", text) for text in texts)
        assert printed == shown, command
