"""Answers of AWS that MinIO never gives, from a loopback server that gives them as AWS documents them."""

import gzip
import io
import json
import shlex
from functools import cache
from hashlib import sha1

import pytest
from botocore.credentials import SSOProvider
from support import web

from unabridged.client.intake import objects
from unabridged.contract.receipt.stop import Stopped
from unabridged.store import bucket
from unabridged.store.aws_credentials import ROLE_VARIABLE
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


FOREVER = "2999-01-01T00:00:00Z"
ROLE = json.dumps({"AccessKeyId": "ROLE", "SecretAccessKey": "s", "Token": "t", "Expiration": FOREVER}).encode()
ASSUMED = f"""<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>ASSUMED</AccessKeyId>
<SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>{FOREVER}</Expiration></Credentials>
</AssumeRoleResult></AssumeRoleResponse>""".encode()


@pytest.fixture
def profile(s3, tmp_path, monkeypatch):
    """Writes the default profile. There are no keys in the environment, and the metadata service is the same server."""
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", s3.serve("/", ASSUMED, **XML))
    s3.serve("/latest/api/token", b"token")
    s3.serve("/latest/meta-data/iam/security-credentials/", b"worker")
    s3.serve("/latest/meta-data/iam/security-credentials/worker", ROLE)
    s3.serve("/box/a.pdf", b"%PDF-")
    return lambda *lines: (tmp_path / "config").write_text("\n".join(["[default]", *lines]))


def signer(s3, tmp_path):
    objects.download("s3://box/a.pdf", tmp_path / "copy")
    return s3.asked[-1][1].get("Authorization", "").partition("Credential=")[2].partition("/")[0]


@pytest.mark.parametrize("in_a_container", [False, True])
def test_a_role_is_asked_for_only_on_request(s3, profile, tmp_path, monkeypatch, in_a_container):
    if in_a_container:
        monkeypatch.setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", s3.serve("/role", ROLE))
    s3.serve("/box/a.pdf", error("AccessDenied"), 403, **XML)
    assert (ROLE_VARIABLE in stop_of(tmp_path).message, [path for path, _ in s3.asked]) == (True, ["/box/a.pdf"])

    monkeypatch.setenv(ROLE_VARIABLE, "1")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "a")
    s3.serve("/box/a.pdf", b"%PDF-")
    assert signer(s3, tmp_path) == "ROLE"
    s3.serve("/role", b"{}")
    s3.serve("/latest/meta-data/iam/security-credentials/", status=404)
    assert "no credentials for a role" in stop_of(tmp_path).message


def test_a_profile_reaches_the_machines_role_only_on_request(s3, profile, tmp_path, monkeypatch):
    profile("role_arn = arn:aws:iam::123456789012:role/reader", "credential_source = Ec2InstanceMetadata")
    assert (ROLE_VARIABLE in stop_of(tmp_path).message, s3.asked) == (True, [])

    monkeypatch.setenv(ROLE_VARIABLE, "1")
    assert signer(s3, tmp_path) == "ASSUMED"


def test_a_profile_may_name_a_program(s3, profile, tmp_path):
    keys = json.dumps({"Version": 1, "AccessKeyId": "PRINTED", "SecretAccessKey": "s"})
    profile(f"credential_process = echo {shlex.quote(keys)}")
    assert signer(s3, tmp_path) == "PRINTED"

    profile(f"credential_process = {tmp_path / 'absent'}")
    assert ("profile gave no credentials" in stop_of(tmp_path).message, len(s3.asked)) == (True, 1)


def test_a_profile_may_sign_in_once_for_all(s3, profile, tmp_path, monkeypatch):
    monkeypatch.setattr(SSOProvider, "_SSO_TOKEN_CACHE_DIR", str(tmp_path))
    start, asked = s3.serve("/start"), "/federation/credentials?role_name=reader&account_id=1"
    settings = [f"sso_start_url = {start}", "sso_region = us-east-1", "sso_account_id = 1", "sso_role_name = reader"]
    profile(*settings, "defaults_mode = auto")
    assert "sign in again" in stop_of(tmp_path).message

    token = json.dumps({"accessToken": "t", "expiresAt": FOREVER})
    (tmp_path / f"{sha1(start.encode()).hexdigest()}.json").write_text(token)
    keys = {"accessKeyId": "SSO", "secretAccessKey": "s", "sessionToken": "t", "expiration": 32e12}
    s3.serve(asked, json.dumps({"roleCredentials": keys}).encode())
    assert (signer(s3, tmp_path), [path for path, _ in s3.asked]) == ("SSO", [asked, "/box/a.pdf"])


def test_keys_that_are_replaced_in_their_file_are_used_at_once(s3, profile, tmp_path, monkeypatch):
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "keys"))
    monkeypatch.setattr(objects, "_bucket", cache(bucket.Bucket))
    for key in ("FIRST", "SECOND"):
        (tmp_path / "keys").write_text(f"[default]\naws_access_key_id = {key}\naws_secret_access_key = s")
        assert signer(s3, tmp_path) == key
