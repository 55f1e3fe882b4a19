import pytest

from tests.agent.fhir.chart import CHART
from tests.agent.fhir.unruly import Loopback, Unruly


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def bystander():
    """Another server, to which nothing may be sent."""
    with Loopback() as server:
        yield server
    assert server.asked == []


@pytest.fixture
def unruly(bystander):
    with Unruly(CHART, elsewhere=bystander.origin) as server:
        yield server
