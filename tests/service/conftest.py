import os
import sys

import pytest

from tests.service.redis_server import redis_server
from tests.service.ward import scripted_server, write_chart


@pytest.fixture(autouse=True)
def no_settings_from_outside(monkeypatch):
    for name in list(os.environ):
        if name.startswith("CHARTSIDE_") and name != "CHARTSIDE_TEST_DATA":
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def commands_keep_their_bytecode(monkeypatch, tmp_path_factory):
    """Where Python is told to write none, each start of the command would compile all that it imports."""
    if sys.dont_write_bytecode:
        monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path_factory.getbasetemp() / "bytecode"))


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    return write_chart(tmp_path_factory.mktemp("chart"))


@pytest.fixture
def model_server():
    with scripted_server() as server:
        yield server


@pytest.fixture
def redis():
    with redis_server() as server:
        yield server
