"""The place that an output's location names."""

from ...contract.errors import UsageError
from .folder_place import FolderPlace
from .place import OutputPlace


def open_place(location: str) -> OutputPlace:
    if location.startswith("s3://"):
        from .bucket_place import BucketPlace

        return BucketPlace(location.removesuffix("/"))
    if "://" in location:
        raise UsageError("the output is a folder or s3://bucket/prefix")
    return FolderPlace(location)
