"""The service's decisions as pure functions. Nothing here opens a socket."""

from datetime import timedelta
from ipaddress import ip_address

import pytest
from support.jobs import NOW

from unabridged.client.http.failures import firecrawl_failure_of
from unabridged.client.http.keys import Keys
from unabridged.client.intake.addresses import from_another_site, is_public
from unabridged.contract.job.callers import unknown
from unabridged.contract.receipt.receipt import Continuation, EstimateLines, Receipt, Timeout, Times
from unabridged.contract.receipt.resumption import GRACE, Resumption, resumption_key
from unabridged.contract.receipt.stop import Stop, StopReason
from unabridged.contract.receipt.verdict import verdict_of_stop

OPEN = Receipt(continuation=Continuation(state="processing_continues", server_state="running"))
NOT_PUBLIC = """
    127.0.0.1 127.255.0.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.1.1 100.64.0.1
    192.0.0.192 192.0.2.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 fe80::1 fe80::1%eth0 fec0::1 fc00::1 fd12::1 ff02::1 ff0e::1 2001:db8::1
    ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1::
    2001:0:4136:e378:8000:63bf:f5ff:fffe 2600::5efe:10.0.0.1 2600::200:5efe:192.168.0.1
"""
PUBLIC = "11.0.0.1 172.15.255.255 172.32.0.0 100.128.0.1 2600::1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1"


def test_only_public_addresses_pass_however_they_are_wrapped():
    assert [text for text in (NOT_PUBLIC + PUBLIC).split() if is_public(ip_address(text))] == PUBLIC.split()


@pytest.mark.parametrize(
    ("method", "headers", "refused"),
    [
        ("POST", {}, False),
        ("POST", {"host": "localhost"}, False),
        ("POST", {"host": "[::1]:3002"}, False),
        ("POST", {"origin": "http://127.0.0.1:3002", "sec-fetch-site": "same-origin"}, False),
        ("GET", {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, False),
        ("GET", {"host": "rebound.example:3002"}, True),
        ("GET", {"host": "127.0.0.1.example"}, True),
        ("GET", {"host": "[::1"}, True),
        ("GET", {"host": ""}, True),
        ("POST", {"origin": "https://page.example"}, True),
        ("POST", {"origin": "http://127.0.0.1:8080"}, True),
        ("POST", {"origin": "null"}, True),
        ("GET", {"sec-fetch-site": "cross-site", "sec-fetch-dest": "script"}, True),
        ("POST", {"sec-fetch-site": "same-site", "sec-fetch-dest": "document"}, True),
    ],
)
def test_a_web_page_is_told_from_a_local_program(method, headers, refused):
    assert from_another_site(method, {"host": "127.0.0.1:3002"} | headers) is refused


@pytest.mark.parametrize("reason", StopReason)
def test_every_stop_keeps_its_reason_and_invites_no_blind_retry(reason):
    stop = Stop(reason=reason, message="Why.")
    failure = firecrawl_failure_of(Receipt(verdict=verdict_of_stop(stop), stop=stop), NOW)

    assert (failure.body.code, failure.body.error) == (reason, "Why.")
    assert failure.status >= 403
    assert failure.status not in (408, 502)
    assert (failure.retry_after is not None) == (failure.status in (429, 503))


@pytest.mark.parametrize(("remaining", "delay"), [(None, 5), (0.2, 5), (41.3, 42), (9000, 240)])
def test_the_delay_follows_the_remaining_estimate(remaining, delay):
    failure = firecrawl_failure_of(OPEN.but(estimate=EstimateLines(remaining_wall_seconds=remaining)), NOW)
    assert (failure.status, failure.retry_after, failure.body.details["retryAfterSeconds"]) == (408, delay, delay)


@pytest.mark.parametrize(("server_state", "status"), [("queued", 408), ("unknown", 503)])
def test_a_timeout_without_proof_never_says_that_processing_continues(server_state, status):
    receipt = unknown(OPEN, "Silence.", server_state).but(timeout=Timeout(source="caller"))
    failure = firecrawl_failure_of(receipt, NOW)

    assert failure.status == status
    assert "processing_continues" not in failure.body.model_dump_json()


def test_a_scrape_is_remembered_while_its_job_is_open_and_briefly_after():
    entry, second = Resumption(job="job", started=NOW, expected=NOW), timedelta(seconds=1)
    finished = NOW + timedelta(hours=5)
    closed = Receipt(times=Times(finished=finished))

    assert entry.holds(OPEN, finished)
    assert entry.holds(closed, finished + GRACE)
    assert not entry.holds(closed, finished + GRACE + second)


def test_the_hash_depends_on_the_secret_and_on_every_part_of_the_request():
    parts = [b"secret", "tenant", "https://example.org/a", {"Cookie": "a"}, "standard"]
    others = [b"other", "other", "https://example.org/b", {"Cookie": "b"}, "ocr"]
    varied = {resumption_key(*parts[:index], other, *parts[index + 1 :]) for index, other in enumerate(others)}

    assert len(varied | {resumption_key(*parts)}) == 6
    assert resumption_key(*parts[:3], {"cookie": "a"}, parts[4]) == resumption_key(*parts)


def test_keys_are_read_from_lines_or_commas():
    keys = Keys(f"# ours\r\nred:{'r' * 16}, red:{'s' * 16}\r\n\r\nblue: {'b' * 16}==\n")
    asked = [f"Bearer {'s' * 16}", f"bearer {'b' * 16}==", f"Bearer {'b' * 16}", f"Basic {'r' * 16}", ""]
    assert [keys.tenant_of(header) for header in asked] == ["red", "blue", None, None, None]


@pytest.mark.parametrize("text", ["", "red:SECRET", "SECRET" * 4, f"red:{'SECRET' * 4},blue:{'SECRET' * 4}"])
def test_a_bad_list_of_keys_is_refused_without_being_quoted(text):
    with pytest.raises(ValueError, match=r"entry|no key") as raised:
        Keys(text)
    assert "SECRET" not in str(raised.value)
