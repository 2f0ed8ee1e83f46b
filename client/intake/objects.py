"""`s3://` sources: read with the caller's own credentials, as a URL is."""

from functools import cache
from pathlib import Path, PurePosixPath

from ...contract.job.admission import TOO_MANY_BYTES
from ...contract.limits import MAX_SOURCE_BYTES
from ...contract.receipt.stop import Stopped, StopReason
from ...store.blobs import StoreUnavailable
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


def keys_under(url: str) -> list[str] | None:
    """The keys below a prefix, relative to it. None if the URL names one object, or nothing."""
    name, prefix = split_url(url)
    folder = prefix.removesuffix("/") + "/" if prefix else ""
    try:
        if folder != prefix and _exists(name, prefix):
            return None
        keys = [blob.key[len(folder) :] for blob in _bucket(name).list(folder, recursive=True)]
    except StoreUnavailable as error:
        if folder != prefix:
            return None
        raise _stopped(error) from None
    return [key for key in keys if key and not key.endswith("/")] if keys or folder == prefix else None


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
