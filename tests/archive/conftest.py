import pytest
from support.archive import Archive


@pytest.fixture(params=["folder", "bucket"])
def archive(request, rig):
    return Archive(rig, request.getfixturevalue("minio").new_bucket() if request.param == "bucket" else None)


@pytest.fixture
def local(rig):
    return Archive(rig)
