"""Tests as data: each case of a .toml file is a shell command with its answer.

`files` are written first. `run` must print `gives`, with CRLF read as LF, or else fail with a
message that holds `refusal`. A case that has both may do either.
"""

import os
import subprocess
import tomllib
from pathlib import Path

import pytest
from launch import BUILD, environment, write


def cases_beside(script):
    """A test for all cases in the folder `cases` beside a script."""
    @pytest.mark.parametrize("case", [
        pytest.param(case, id=f"{path.stem}/{name}")
        for path in sorted(Path(script).parent.glob("cases/*.toml"))
        for name, case in tomllib.loads(path.read_text()).items()])
    def test_case(case):
        check_case(case)

    return test_case


def check_case(case):
    for path, text in case.get("files", {}).items():
        write(path, text)
    result = subprocess.run(["bash", "-eo", "pipefail", "-c", case["run"]], capture_output=True,
                            stdin=subprocess.DEVNULL, timeout=120,
                            env=environment(PATH=f"{BUILD}:{os.environ['PATH']}"))
    message = result.stderr.decode(errors="replace")
    if result.returncode == 0 or "refusal" not in case:
        assert result.stdout.replace(b"\r\n", b"\n").decode() == case.get("gives"), message
        assert result.returncode == 0, message
    else:
        assert result.returncode in (1, 2) and case["refusal"].lower() in message.lower(), message
