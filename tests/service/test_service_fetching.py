"""The address rule at work, against loopback servers of the test's own."""

import gzip
import socket
import ssl
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from service_rig import error_of, served
from support import documents, web

from unabridged.client.intake import fetch
from unabridged.contract.receipt.stop import Stopped
from unabridged.network import pinned
from unabridged.store.folder import FolderBlobs
from unabridged.store.tenant import Store

BODY = b"%PDF-1.4 a stand-in %%EOF"


@pytest.fixture
def download(tmp_path):
    async def run(url, rule=lambda address: address.is_loopback):
        await fetch.Fetcher(Store(FolderBlobs(tmp_path), "tenant"), rule).download(url, {}, tmp_path / "body")
        return (tmp_path / "body").read_bytes()

    return run


@pytest.fixture
def lookups(monkeypatch):
    """Every name leads to loopback, and is noted."""
    asked, real = [], socket.getaddrinfo

    def resolve(name, *arguments, **options):
        asked.append(name)
        return real("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return asked


async def test_by_default_no_spelling_of_loopback_is_fetched(rig, site):
    site.serve("/a.pdf", BODY)
    async with served(rig.client, private_urls=False) as http:
        for host in ("127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"):
            url = f"http://{host}:{site.server_port}/a.pdf"
            for response in (await http.scrape(url), await http.post("/v1/jobs", json={"url": url})):
                assert error_of(response) == (403, "private_address"), host
    assert site.asked == []


async def test_a_body_cannot_name_a_path_or_a_bucket(http, rig, site, minio):
    (path := rig.folder / "private.pdf").write_bytes(documents.pdf(1))
    redirect = site.serve("/a.pdf", status=302, Location=f"file://{path}")
    for url in (str(path), f"file://{path}", f"s3://{minio.new_bucket()}/a.pdf", "", redirect):
        for response in (await http.scrape(url), await http.post("/v1/jobs", json={"url": url})):
            assert error_of(response) == (415, "unsupported"), url
    assert list(rig.store.blobs.walk(f"{rig.store.tenant}/sources")) == []


async def test_each_redirect_is_checked_before_it_is_followed(download, site):
    verdicts = iter([True, False])
    with web.site() as inner:
        url = site.serve("/a.pdf", status=302, Location=inner.serve("/b.pdf", BODY))
        with pytest.raises(Stopped) as stopped:
            await download(url, lambda _: next(verdicts))
        assert (stopped.value.stop.reason, len(site.asked), inner.asked) == ("private_address", 1, [])
        assert await download(url) == BODY


async def test_a_name_is_resolved_once_so_a_second_answer_has_no_say(download, site, lookups):
    site.serve("/a.pdf", BODY)
    assert await download(f"http://docs.test:{site.server_port}/a.pdf") == BODY
    assert (lookups, site.asked[0][1]["Host"]) == (["docs.test"], f"docs.test:{site.server_port}")


async def test_a_proxy_in_the_environment_is_not_used(download, site, monkeypatch):
    with web.site() as proxy:
        monkeypatch.setenv("NO_PROXY", "")
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.server_port}")
        assert (await download(site.serve("/a.pdf", BODY)), proxy.asked) == (BODY, [])


async def test_a_certificate_is_checked_against_the_name_and_not_the_address(download, lookups, tmp_path, monkeypatch):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=docs.test")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("docs.test")]), critical=False)
    pem, plain = serialization.Encoding.PEM, (serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (file := tmp_path / "site.pem").write_bytes(
        certificate.sign(key, hashes.SHA256()).public_bytes(pem) + key.private_bytes(pem, *plain)
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    monkeypatch.setattr(pinned, "_trust", lambda: ssl.create_default_context(cafile=file))

    with web.site() as site:
        accept = site.get_request

        def accept_tls():
            connection, peer = accept()
            return context.wrap_socket(connection, server_side=True), peer

        site.get_request = accept_tls
        site.serve("/a.pdf", BODY)
        site.serve("/moved.pdf", status=302, Location=f"https://other.test:{site.server_port}/a.pdf")
        assert await download(f"https://docs.test:{site.server_port}/a.pdf") == BODY
        with pytest.raises(Stopped, match="could not be reached"):
            await download(f"https://docs.test:{site.server_port}/moved.pdf")


async def test_a_highly_compressed_body_arrives_whole(download, site):
    body = BODY + b" " * 9_000_000
    assert await download(site.serve("/a.pdf", gzip.compress(body) * 2, Content_Encoding="gzip")) == body * 2


@pytest.mark.parametrize("url", ["http://", "http:///a.pdf", "http://127.0.0.1:99999/a.pdf", "http://[::1/a.pdf"])
async def test_a_url_that_names_no_server_is_a_stop(download, url):
    with pytest.raises(Stopped, match="Check the URL"):
        await download(url, lambda _: False)
