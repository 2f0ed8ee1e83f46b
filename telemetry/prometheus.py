"""What `/metrics` answers."""

import threading

from prometheus_client import generate_latest
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4

MEDIA_TYPE = CONTENT_TYPE_PLAIN_0_0_4

# OpenTelemetry's reader queues what it collects, so of two scrapes at once, one could get it all twice.
_scraping = threading.Lock()


def exposition() -> bytes:
    with _scraping:
        return generate_latest()
