import socket

import pytest

from openweb.addresses import AddressRefused, check_host, resolve


def answer_with(monkeypatch, *addresses):
    answers = [(0, 0, 0, "", (address, 80)) for address in addresses]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **kwargs: answers)


@pytest.mark.parametrize(
    "host",
    [
        *("localhost", "App.LOCALHOST.", "127.0.0.1", "127.1", "2130706433", "0x7f000001"),
        *("0177.0.0.1", "0", "10.1.2.3", "172.16.0.9", "192.168.1.1", "169.254.7.7"),
        *("100.64.0.1", "224.0.0.1", "255.255.255.255", "192.0.0.100", "[::1]", "::"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "fe80::1%eth0"),
        *("fd00::1", "fec0::1", "ff0e::1"),
    ],
)
def test_a_private_host_is_refused_unless_the_operator_allows_it(host):
    check_host(host, allow_private=True)
    with pytest.raises(AddressRefused, match="ALLOW_PRIVATE_URLS"):
        check_host(host, allow_private=False)


@pytest.mark.parametrize("address", ["93.184.1.1", "2a00:1::1", "64:ff9b::5db8:101"])
def test_a_public_name_gives_the_address_to_connect_to(monkeypatch, address):
    answer_with(monkeypatch, address, address)
    assert resolve("news.test", 80, allow_private=False) == [address]


def test_one_private_answer_among_public_ones_refuses_the_name(monkeypatch):
    answer_with(monkeypatch, "93.184.1.1", "127.0.0.1")
    assert len(resolve("news.test", 80, allow_private=True)) == 2
    with pytest.raises(AddressRefused):
        resolve("news.test", 80, allow_private=False)
