"""The certificates that every outgoing connection trusts."""

import ssl
from functools import cache

import httpx


@cache
def tls() -> ssl.SSLContext:
    """Loading the certificates is slow, and each copy takes megabytes."""
    return httpx.create_ssl_context()
