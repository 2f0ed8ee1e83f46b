import pytest
from office_files import Files


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)
