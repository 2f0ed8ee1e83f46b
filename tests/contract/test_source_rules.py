from datetime import timedelta

import pytest
from support.jobs import NOW

from unabridged.client.intake import responses
from unabridged.contract.request import media


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("120", 120),
        ("Tue, 01 Jan 2030 00:05:00 GMT", 300),
        (None, 60),
        ("soon", 60),
        ("9" * 40, 365 * 86400),
        ("-5", 60),
    ],
)
def test_retry_after_is_read_in_both_forms(header, seconds):
    assert responses.status_stop(429, header, NOW).retry_at == NOW + timedelta(seconds=seconds)


@pytest.mark.parametrize(
    ("head", "suffix", "media_type"),
    [
        (b"%PDF-1.4", ".png", media.PDF),
        (b"Content-Type: x\r\n\r\n%PDF-1.4", "", media.PDF),
        (b"\x89PNG\r\n\x1a\n", ".pdf", media.PNG),
        (b"<html><p>Every file starts with %PDF-", ".HTML", media.HTML),
        (b"<html><body>Not found", ".pdf", media.UNKNOWN),
        (b"\xef\xbb\xbf<table><tr>", ".xls", media.HTML),
        (b"a,b\n1,2", ".csv", media.CSV),
    ],
)
def test_the_bytes_decide_the_media_type(head, suffix, media_type):
    assert media.sniff(head, suffix) == media_type
