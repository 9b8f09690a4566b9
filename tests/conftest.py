import os
import re

import pytest

pytest.register_assert_rewrite("cases", "in_process", "launch", "resuming", "streams")

from launch import InProcess  # noqa: E402


@pytest.fixture(autouse=True)
def in_empty_directory(request, tmp_path, tmp_path_factory, monkeypatch):
    # Runs of Open MPI's own mpirun trip over each other in a shared session directory.
    monkeypatch.setenv("OMPI_MCA_orte_tmpdir_base", str(tmp_path_factory.mktemp("mpi")))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(InProcess, "is_allowed", not request.node.get_closest_marker("launched"))


@pytest.fixture(scope="session", autouse=True)
def job_server():
    yield
    if InProcess.server:
        InProcess.server.stop()


def pytest_sessionfinish(session):
    """Where RANKFOLD_EXPECTED_SKIPS is set, a skip whose reason does not match it is a failure."""
    expected = os.environ.get("RANKFOLD_EXPECTED_SKIPS")
    terminal = session.config.pluginmanager.get_plugin("terminalreporter")
    for skip in terminal.stats.get("skipped", []) if expected is not None else []:
        reason = skip.longrepr[2].removeprefix("Skipped: ")
        if not re.fullmatch(expected, reason):
            terminal.write_line(f"\nunexpected skip of {skip.nodeid}: {reason}")
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
