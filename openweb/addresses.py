"""Keeps the addresses that people type away from the server's own network.

Callers connect to the numeric addresses that `resolve` returns, never to the name, so a name
cannot pass the check and then resolve to something else. Each redirect is a new call.
`proxies` says how that holds behind a proxy.
"""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from language.translation import gettext as _

NAT64 = ip_network("64:ff9b::/96")
GLOBAL_UNICAST = ip_network("2000::/3")
# `is_global` lets these through, on some or all versions of Python.
NOT_PUBLIC = (
    ip_network("168.63.129.16/32"),  # Azure's host agent
    ip_network("192.0.0.0/24"),
    ip_network("192.88.99.0/24"),
    ip_network("2002::/16"),  # 6to4, a tunnel to any IPv4 address
    ip_network("3fff::/20"),
)


class AddressRefused(Exception):
    """The message never quotes the address, which may hold a secret."""

    def __init__(self, message: str = "") -> None:
        super().__init__(
            message
            or _(
                "The address is on a private or local network. The operator can allow that with "
                "ALLOW_PRIVATE_URLS."
            )
        )


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if address not in GLOBAL_UNICAST:
            return False
    listed = any(address in network for network in NOT_PUBLIC)
    return address.is_global and not address.is_multicast and not listed


def are_public(addresses: list[str]) -> bool:
    return all(is_public(ip_address(each)) for each in addresses)


def check_host(host: str, *, allow_private: bool) -> None:
    """Refuse a host that is private on its face. Looks nothing up, so most names pass."""
    if allow_private:
        return
    host = host.strip("[]").rstrip(".").lower()
    address = _numeric(host)
    if host.rpartition(".")[2] == "localhost" or (address and not is_public(address)):
        raise AddressRefused


def resolve(host: str, port: int | None, *, allow_private: bool) -> list[str]:
    """The numeric addresses to connect to, best first. Raises `OSError` for an unknown name."""
    check_host(host, allow_private=allow_private)
    answers = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(answer[4][0]) for answer in answers))
    for address in addresses:
        check_host(address, allow_private=allow_private)
    return addresses


def _numeric(host: str) -> IPv4Address | IPv6Address | None:
    try:
        # inet_aton reads every spelling that a resolver does: 127.1, 0x7f000001, 0177.0.0.1.
        return ip_address(host if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return None
