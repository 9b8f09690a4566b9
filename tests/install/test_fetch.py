import shutil
import subprocess

import pytest
from launch import ROOT, SANITIZED


@pytest.mark.skipif(SANITIZED or not (ROOT / ".git").exists(), reason="needs a plain git checkout")
def test_the_template_builds_through_fetchcontent():
    shutil.copytree(ROOT / "apps" / "template", "mine")
    # Unoptimized, since this compiles the whole library again.
    for command in (["cmake", "-S", "mine", "-B", "build", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None",
                     f"-DRANKFOLD_URL=file://{ROOT}"],
                    ["cmake", "--build", "build", "--parallel", "2"]):
        subprocess.run(command, check=True)
    result = subprocess.run(["ctest", "--test-dir", "build"], capture_output=True, text=True)
    assert result.stdout.count("Passed") == 2
