"""Answers of AWS that MinIO never gives, from a loopback server that gives them as AWS documents them."""

import gzip
import io
import json

import pytest
from support import web

from unabridged.client.intake import objects
from unabridged.contract.receipt.stop import Stopped
from unabridged.store import bucket
from unabridged.store.blobs import StoreUnavailable

XML = {"Content_Type": "application/xml"}


def error(code):
    return f"<Error><Code>{code}</Code><Message>no</Message></Error>".encode()


@pytest.fixture
def s3(monkeypatch):
    with web.site() as site:
        settings = {
            "ENDPOINT_URL": site.serve(""),
            "REGION": "us-east-1",
            "ACCESS_KEY_ID": "a",
            "SECRET_ACCESS_KEY": "b",
        }
        for name, value in settings.items():
            monkeypatch.setenv(f"AWS_{name}", value)
        monkeypatch.setattr(objects, "_bucket", bucket.Bucket)
        yield site


def stop_of(tmp_path):
    with pytest.raises(Stopped) as raised:
        objects.download("s3://box/a.pdf", tmp_path / "copy")
    return raised.value.stop


@pytest.mark.parametrize(
    ("status", "code", "said"),
    [
        (301, "PermanentRedirect", "another region"),
        (400, "AuthorizationHeaderMalformed", "another region"),
        (403, "InvalidObjectState", "archived"),
        (400, "ExpiredToken", "expired"),
        (400, "KMS.DisabledException", "KMS.DisabledException"),
    ],
)
def test_a_refusal_names_its_cause(s3, tmp_path, status, code, said):
    s3.serve("/box/a.pdf", error(code), status, **XML)

    assert said in stop_of(tmp_path).message


def test_a_compressed_object_is_read_whole_or_not_at_all(s3, tmp_path):
    data = b"%PDF-" + bytes(3 << 20)
    for body, coding in ((gzip.compress(data), "gzip"), (data, "aws-chunked"), (data, "UTF-8")):
        s3.serve("/box/a.pdf", body, Content_Encoding=coding)
        objects.download("s3://box/a.pdf", tmp_path / "copy")
        assert (tmp_path / "copy").read_bytes() == data

    s3.serve("/box/a.pdf", gzip.compress(data)[:-20], Content_Encoding="gzip")
    assert stop_of(tmp_path).reason == "download_incomplete"
    s3.serve("/box/a.pdf", data[:100], Content_Length=200)
    assert stop_of(tmp_path).reason == "unreachable"


def test_an_upload_in_parts_is_begun_again_and_its_late_error_is_seen(s3, tmp_path, monkeypatch):
    monkeypatch.setattr(bucket, "_PART_BYTES", 5 << 20)
    large = io.BytesIO(bytes(6 << 20))
    s3.serve("/box/a?uploads=", error("SlowDown"), 503, **XML)
    with pytest.raises(StoreUnavailable):
        bucket.Bucket("box").upload("a", large)
    assert len(s3.posted) == 2

    s3.serve(
        "/box/a?uploads=", b"<InitiateMultipartUploadResult><UploadId>u</UploadId></InitiateMultipartUploadResult>"
    )
    for part in (1, 2):
        s3.serve(f"/box/a?partNumber={part}&uploadId=u", ETag='"e"')
    s3.serve("/box/a?uploadId=u", b'<CompleteMultipartUploadResult><ETag>"e-2"</ETag></CompleteMultipartUploadResult>')
    bucket.Bucket("box").upload("a", large)
    s3.serve("/box/a?uploadId=u", error("InternalError"), **XML)
    with pytest.raises(StoreUnavailable):
        bucket.Bucket("box").upload("a", large)


def test_a_role_is_asked_for_only_on_request(s3, tmp_path, monkeypatch):
    role = {"AccessKeyId": "ROLE", "SecretAccessKey": "s", "Token": "t", "Expiration": "2999-01-01T00:00:00Z"}
    monkeypatch.setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", s3.serve("/role", json.dumps(role).encode()))
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "none"))
    s3.serve("/box/a.pdf", error("AccessDenied"), 403, **XML)
    assert (bucket.ROLE_VARIABLE in stop_of(tmp_path).message, [path for path, _ in s3.asked]) == (True, ["/box/a.pdf"])

    monkeypatch.setenv(bucket.ROLE_VARIABLE, "1")
    s3.serve("/box/a.pdf", b"%PDF-")
    objects.download("s3://box/a.pdf", tmp_path / "copy")
    assert "Credential=ROLE/" in s3.asked[-1][1]["Authorization"]
    s3.serve("/role", status=404)
    assert "no credentials for a role" in stop_of(tmp_path).message
