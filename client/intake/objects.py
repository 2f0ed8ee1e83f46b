"""`s3://` sources: read with the caller's own credentials, as a URL is."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

from ...contract.job.admission import TOO_MANY_BYTES
from ...contract.limits import MAX_SOURCE_BYTES
from ...contract.receipt.stop import Stopped, StopReason
from ...store.blobs import Blob, StoreUnavailable
from ...store.bucket import Bucket, S3Refusal, split_url
from . import responses

_NOT_FOUND = (StopReason.NOT_FOUND, "There is no such object. Check the bucket and the key; a prefix ends with /.")
_DENIED = (StopReason.DENIED, "S3 refuses access. Check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and the policy.")
_UNREACHABLE = (StopReason.UNREACHABLE, "S3 does not answer. Check AWS_ENDPOINT_URL and the network.")
_REFUSALS: dict[str, tuple[StopReason, str]] = {
    **dict.fromkeys(("NoSuchBucket", "InvalidRequest", "InvalidBucketName", "XMinioInvalidObjectName"), _NOT_FOUND),
    **dict.fromkeys(("AccessDenied", "InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken"), _DENIED),
}

_bucket = cache(Bucket)


def download(url: str, into: Path) -> str:
    """Stream the object to `into`, and return its suffix."""
    name, key = split_url(url)
    try:
        size = _bucket(name).stat(key).size
        if size > MAX_SOURCE_BYTES:
            raise Stopped.of(TOO_MANY_BYTES)
        with into.open("wb") as file:
            file.writelines(_bucket(name).stream(key))
    except (FileNotFoundError, StoreUnavailable) as error:
        raise _stopped(error) from None
    if into.stat().st_size != size:
        raise Stopped.of(responses.CUT_SHORT)
    return PurePosixPath(key).suffix


def is_prefix(url: str) -> bool:
    """False if the URL names one object, or nothing."""
    name, prefix = split_url(url)
    if not prefix or prefix.endswith("/"):
        return True
    with suppress(StoreUnavailable):
        return not _exists(name, prefix) and any(_bucket(name).list(f"{prefix}/", recursive=True))
    return False


def under(url: str) -> Iterator[tuple[str, Blob]]:
    """The objects below a prefix, each with its key from there."""
    name, prefix = split_url(url)
    folder = prefix.removesuffix("/") + "/" if prefix else ""
    try:
        yield from (
            (blob.key[len(folder) :], blob)
            for blob in _bucket(name).list(folder, recursive=True)
            if blob.key[-1:] != "/"
        )
    except StoreUnavailable as error:
        raise _stopped(error) from None


def _exists(name: str, key: str) -> bool:
    try:
        _bucket(name).stat(key)
    except FileNotFoundError:
        return False
    return True


def _stopped(error: OSError) -> Stopped:
    if isinstance(error, FileNotFoundError):
        return Stopped(*_NOT_FOUND)
    return Stopped(*(_REFUSALS.get(error.code, _UNREACHABLE) if isinstance(error, S3Refusal) else _UNREACHABLE))
