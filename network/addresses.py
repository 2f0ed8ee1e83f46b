"""Which addresses are public."""

from collections.abc import Callable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network

Address = IPv4Address | IPv6Address
AddressRule = Callable[[Address], bool]

# What `is_global` lets through in some releases of Python: protocol assignments, 6to4 relays and Azure's host agent.
_NOT_PUBLIC_V4 = tuple(map(IPv4Network, ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32")))
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Protocol assignments with Teredo, 6to4, and the two ranges for documentation.
_NOT_PUBLIC_V6 = tuple(map(IPv6Network, ("2001::/23", "2002::/16", "2001:db8::/32", "3fff::/20")))
_NAT64 = IPv6Network("64:ff9b::/96")
_ISATAP_MARKS = (b"\x00\x00\x5e\xfe", b"\x02\x00\x5e\xfe")


def is_public(address: Address) -> bool:
    """An IPv6 address that carries an IPv4 address is no more public than the one that it carries."""
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast and not any(address in n for n in _NOT_PUBLIC_V4)
    carried = IPv4Address(address.packed[12:])
    if address.ipv4_mapped or address in _NAT64:
        return is_public(carried)
    if address.packed[8:12] in _ISATAP_MARKS and not is_public(carried):
        return False
    return address in _GLOBAL_UNICAST and not any(address in network for network in _NOT_PUBLIC_V6)
