import pytest
from service_rig import served
from support import web


@pytest.fixture
async def http(rig):
    async with served(rig.client) as running:
        yield running


@pytest.fixture
def site():
    with web.site() as running:
        yield running
