"""Runs the cases in the .toml files beside this one."""

import os
import subprocess
import tomllib
from pathlib import Path

import pytest
from launch import BUILD, environment, write

CASES = {name: case for path in sorted(Path(__file__).parent.glob("*.toml"))
         for name, case in tomllib.loads(path.read_text()).items()}


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    case = CASES[name]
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
