import os
import shutil
import uuid

import private_s3
import pytest


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    if not shutil.which("weed"):
        pytest.skip("SeaweedFS's weed is not on the PATH")
    if not private_s3.leave_the_network():
        pytest.skip("this user cannot make a network namespace")
    directory = tmp_path_factory.mktemp("s3")
    with private_s3.server(directory):
        yield
    shutil.rmtree(directory)


@pytest.fixture
def s3(s3_server, in_empty_directory, tmp_path, monkeypatch):
    """An empty prefix, and an environment that leads to it."""
    for name in list(os.environ):
        if name.startswith("AWS_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name, value in {**private_s3.variables(), "HOME": str(tmp_path)}.items():
        monkeypatch.setenv(name, value)
    return private_s3.Folder("data", uuid.uuid4().hex + "/")
