"""`s3://` sources: read with the caller's own credentials, as a URL is."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

from ...contract.job.admission import TOO_MANY_BYTES
from ...contract.limits import MAX_SOURCE_BYTES
from ...contract.receipt.stop import Stopped, StopReason
from ...store.aws_credentials import NO_PROFILE, NO_ROLE, ROLE_VARIABLE
from ...store.blobs import Blob, StoreUnavailable
from ...store.bucket import Bucket, S3Refusal, split_url
from .inflation import Inflation

_NOT_FOUND = (StopReason.NOT_FOUND, "There is no such object. Check the bucket and the key; a prefix ends with /.")
_DENIED = (
    StopReason.DENIED,
    f"S3 refuses access. Check the policy, and AWS_ACCESS_KEY_ID and its secret; a role needs {ROLE_VARIABLE}=1.",
)
_EXPIRED = (StopReason.DENIED, "The AWS session has expired, or its token is wrong. Sign in again.")
_ELSEWHERE = (StopReason.UNREACHABLE, "The bucket is in another region. Set AWS_REGION to its own.")
_UNREACHABLE = (StopReason.UNREACHABLE, "S3 does not answer. Check AWS_ENDPOINT_URL and the network.")
_REFUSALS: dict[str, tuple[StopReason, str]] = {
    **dict.fromkeys(("NoSuchBucket", "InvalidRequest", "InvalidBucketName", "XMinioInvalidObjectName"), _NOT_FOUND),
    **dict.fromkeys(("AccessDenied", "InvalidAccessKeyId", "SignatureDoesNotMatch"), _DENIED),
    **dict.fromkeys(("ExpiredToken", "InvalidToken", "InvalidTokenId", "TokenRefreshRequired"), _EXPIRED),
    **dict.fromkeys(
        ("PermanentRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException"), _ELSEWHERE
    ),
    "InvalidObjectState": (StopReason.DENIED, "The object is archived. Restore it in S3, and try again then."),
    NO_ROLE: (StopReason.DENIED, f"AWS gave no credentials for a role. Attach one, or unset {ROLE_VARIABLE}."),
    NO_PROFILE: (
        StopReason.DENIED,
        "The AWS profile gave no credentials. Check AWS_PROFILE, or sign in again; "
        f"one that starts from the machine's role needs {ROLE_VARIABLE}=1.",
    ),
}

_bucket = cache(Bucket)


def download(url: str, into: Path) -> str:
    """Stream the object to `into`, and return its suffix. No HEAD goes first, since its errors come with no code."""
    name, key = split_url(url)
    try:
        with _bucket(name).opened(key) as (headers, chunks):
            if int(headers.get("Content-Length", 0)) > MAX_SOURCE_BYTES:
                raise Stopped.of(TOO_MANY_BYTES)
            inflation = Inflation(headers.get("Content-Encoding"))
            with into.open("wb") as file:
                for chunk in chunks:
                    file.writelines(inflation.pieces(chunk))
            inflation.end()
    except (FileNotFoundError, StoreUnavailable) as error:
        raise _stopped(error) from None
    return PurePosixPath(key).suffix


def head_of(url: str) -> bytes | None:
    name, key = split_url(url)
    with suppress(FileNotFoundError, StoreUnavailable), _bucket(name).opened(key) as (headers, chunks):
        return None if headers.get("Content-Encoding") else next(chunks, b"")
    return None


def is_prefix(url: str) -> bool:
    """False if the URL names one object, or nothing."""
    name, prefix = split_url(url)
    if not prefix or prefix.endswith("/"):
        return True
    with suppress(StoreUnavailable):
        return not _exists(name, prefix) and any(_bucket(name).list(f"{prefix}/", recursive=True))
    return False


def is_absent(url: str) -> bool:
    """Neither an object nor a prefix with any. Not if S3 will not say."""
    name, key = split_url(url)
    with suppress(StoreUnavailable):
        return not (is_prefix(url) or _exists(name, key))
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
    if isinstance(error, S3Refusal):
        return Stopped(*_REFUSALS.get(error.code, (StopReason.UNREACHABLE, f"{error.strerror}. Try again later.")))
    return Stopped(*_UNREACHABLE)
