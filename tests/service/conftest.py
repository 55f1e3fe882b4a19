import os

import pytest

from tests.service.ward import scripted_server, write_chart


@pytest.fixture(autouse=True)
def no_settings_from_outside(monkeypatch):
    for name in list(os.environ):
        if name.startswith("CHARTSIDE_") and name != "CHARTSIDE_TEST_DATA":
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    return write_chart(tmp_path_factory.mktemp("chart"))


@pytest.fixture
def model_server():
    with scripted_server() as server:
        yield server
