"""Which addresses the service may fetch from, and which requests its loopback listener may believe."""

from collections.abc import Mapping
from ipaddress import ip_address
from urllib.parse import urlsplit

from ...network.addresses import AddressRule, is_public


def rule_for_others(*, private_urls: bool) -> AddressRule | None:
    return None if private_urls else is_public


def is_loopback(host: str) -> bool:
    """By its spelling alone: what DNS says of a name is up to whoever owns the name."""
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def from_another_site(method: str, headers: Mapping[str, str]) -> bool:
    """Whether a web page may have made this request to a loopback listener. Header names are in lower case.

    A page that rebinds its own name to loopback is given away by `Host`. Any other is by `Origin` or
    `Sec-Fetch-Site`, which a page cannot set. Following a link is allowed, since the page never sees the answer.
    """
    host = headers.get("host", "")
    try:
        if not is_loopback(urlsplit(f"//{host}").hostname or ""):
            return True
    except ValueError:
        return True
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return True
    follows_a_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
    return headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not follows_a_link
