"""A resolver that knows only loopback. Run as a script, it is the sender's child process."""

import runpy
import socket

from openweb import addresses

# 127.0.0.1 plays the internet, and 127.0.0.2 the private network.
NAMES = {
    "127.0.0.1": "127.0.0.1",
    "public.test": "127.0.0.1",
    "private.test": "127.0.0.2",
}


def getaddrinfo(host, port, *args, **kwargs):
    if host not in NAMES:
        raise socket.gaierror(socket.EAI_NONAME, "unknown name")
    return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (NAMES[host], port))]


if __name__ == "__main__":
    socket.getaddrinfo = getaddrinfo
    socket.getfqdn = lambda name="": "sender.test"
    addresses.is_public = lambda address: str(address) == "127.0.0.1"
    runpy.run_module("notices.apprise_transport", run_name="__main__")
