"""The one place that talks to S3, for the store and for `s3://` sources alike."""

import errno
import os
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import BinaryIO
from urllib.parse import urlsplit

import certifi
import urllib3
from minio import Minio
from minio.datatypes import Object
from minio.error import MinioException, S3Error

from ..contract.errors import StackError
from . import aws_credentials
from .blobs import Blob, StoreUnavailable

_CHUNK_BYTES = 1 << 20
_PART_BYTES = 16 << 20
# The library's own default is 300 s. These end within the shortest lease.
_TIMEOUT = urllib3.Timeout(connect=3, read=12)
_PASSING = (500, 502, 503, 504)
# A worker gives up at once, since its workflow tries again. A client has nobody to do that, so it waits a minute.
_BRIEF = urllib3.Retry(total=1, backoff_factor=0.2, status_forcelist=_PASSING, allowed_methods=None)
_PATIENT = urllib3.Retry(total=16, backoff_factor=0.2, backoff_max=5, status_forcelist=_PASSING, allowed_methods=None)
_ABSENT = ("NoSuchKey", "NoSuchObject")
_FULL = ("XMinioStorageFull", "XMinioAdminBucketQuotaExceeded", "QuotaExceeded")
_CAUSES = {
    aws_credentials.NO_ROLE: "AWS gave no credentials for a role",
    aws_credentials.NO_PROFILE: "the AWS profile gave no credentials",
    "NoSuchBucket": "S3 has no such bucket; make it first",
}


class S3Refusal(StoreUnavailable):
    def __init__(self, code: str) -> None:
        super().__init__(errno.EIO, _CAUSES.get(code, f"S3 answered {code}"))
        self.code = code


def split_url(url: str) -> tuple[str, str]:
    """The bucket and the key. A key is not percent-encoded, and may hold `?` and `#`."""
    bucket, _, key = url.removeprefix("s3://").partition("/")
    return bucket, key


class Bucket:
    """Configured by the standard `AWS_*` variables."""

    def __init__(self, name: str, *, patient: bool = False) -> None:
        given = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
        trusted = os.environ.get("AWS_CA_BUNDLE") or os.environ.get("SSL_CERT_FILE") or certifi.where()
        self._name = name
        self._http = urllib3.PoolManager(
            timeout=_TIMEOUT, retries=_PATIENT if patient else _BRIEF, maxsize=32, ca_certs=trusted
        )
        try:
            endpoint = urlsplit(given or "https://s3.amazonaws.com")
            if endpoint.scheme not in ("http", "https"):
                raise ValueError("no scheme")
            self._s3 = Minio(
                endpoint.netloc,
                secure=endpoint.scheme == "https",
                region=os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION"),
                credentials=aws_credentials.provider(),
                http_client=self._http,
            )
        except ValueError:
            raise StackError("AWS_ENDPOINT_URL must be a URL with no path, as in http://localhost:9000.") from None

    def make(self) -> None:
        with _as_os_errors():
            if not self._s3.bucket_exists(self._name):
                self._s3.make_bucket(self._name)

    def stream(self, key: str) -> Iterator[bytes]:
        with self.opened(key) as (_, chunks):
            yield from chunks

    @contextmanager
    def opened(self, key: str) -> Generator[tuple[urllib3.HTTPHeaderDict, Iterator[bytes]]]:
        """An object's headers, and its bytes as they are stored. urllib3 raises if they end early."""
        with _as_os_errors():
            response = self._s3.get_object(self._name, key)
            try:
                yield response.headers, response.stream(_CHUNK_BYTES, decode_content=False)
            finally:
                response.close()
                response.release_conn()

    def stat(self, key: str) -> Blob:
        with _as_os_errors():
            return _blob(self._s3.stat_object(self._name, key))

    def upload(self, key: str, file: BinaryIO) -> None:
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        with _as_os_errors():
            stored = self._s3.put_object(self._name, key, file, size, part_size=_PART_BYTES)
        # S3 may send 200 before it has joined the parts, and then an error as the body. The library does not look.
        if not stored.etag:
            raise S3Refusal("an error as it joined the parts")

    def put(self, key: str, data: bytes, *, only_if_absent: bool = False) -> bool:
        """By a presigned URL, because the library sends `If-None-Match` as metadata, and so overwrites."""
        with _as_os_errors():
            url = self._s3.presigned_put_object(self._name, key, timedelta(minutes=15))
            response = self._http.request(
                "PUT", url, body=data, headers={"If-None-Match": "*"} if only_if_absent else {}
            )
            if only_if_absent and response.status in (409, 412):
                return False
            if response.status != 200:
                raise S3Error.fromxml(response)
        return True

    def delete(self, key: str) -> None:
        with _as_os_errors():
            self._s3.remove_object(self._name, key)

    def list(self, prefix: str, *, recursive: bool) -> Iterator[Blob]:
        with _as_os_errors():
            yield from map(_blob, self._s3.list_objects(self._name, prefix=prefix, recursive=recursive))


def _blob(found: Object) -> Blob:
    modified = found.last_modified.timestamp() if found.last_modified else 0.0
    return Blob(found.object_name or "", found.size or 0, modified, found.etag or "")


@contextmanager
def _as_os_errors() -> Generator[None]:
    """The library's messages hold keys and signed URLs, so only the code is kept."""
    try:
        yield
    except S3Error as error:
        if error.code in _ABSENT:
            raise FileNotFoundError(errno.ENOENT, "no such object") from None
        if error.code in _FULL:
            raise OSError(errno.ENOSPC, "the bucket is full") from None
        raise S3Refusal(error.code or "an error") from None
    except aws_credentials.NoCredentials as error:
        raise S3Refusal(error.code) from None
    except (ValueError, SyntaxError):
        raise S3Refusal("InvalidRequest") from None
    except (MinioException, urllib3.exceptions.HTTPError) as error:
        raise StoreUnavailable(errno.EIO, f"S3 does not answer ({type(error).__name__})") from None
