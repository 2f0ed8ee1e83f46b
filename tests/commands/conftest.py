import pytest
from support.commands import Shell


@pytest.fixture(scope="module")
def warm_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("warm")
    yield folder / "home"
    Shell(folder, folder / "home")("down")


@pytest.fixture
def shell(tmp_path, warm_home):
    """On a local stack that the module's tests share, and that the first of them starts."""
    return Shell(tmp_path, warm_home)


@pytest.fixture
def cold_shell(tmp_path):
    own = Shell(tmp_path, tmp_path / "home")
    yield own
    own("down")
