import base64
import contextlib
import select
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from openweb import addresses, proxies
from research import engine_settings
from research.providers.contract import Request, Task
from research.providers.description import Connection
from research.providers.feeds import FeedClient
from tests.openweb.conftest import ARTICLE, Site, cause, new_reader


class Proxy(BaseHTTPRequestHandler):
    """To it, every name is 127.0.0.1."""

    def do_CONNECT(self):
        self.server.asked.append(f"CONNECT {self.path}")
        self.server.logins.add(self.headers["Proxy-Authorization"])
        if self.server.refuses:
            return self.send_error(403)
        with socket.socket() as site, contextlib.suppress(OSError):
            site.connect(("127.0.0.1", int(self.path.rpartition(":")[2])))
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {site: self.connection, self.connection: site}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)
        return None

    def do_GET(self):
        self.server.asked.append(f"GET {self.path}")
        self.wfile.write(f"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{ARTICLE}".encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def proxy(monkeypatch):
    monkeypatch.setattr(addresses, "is_public", lambda address: str(address) == "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        server.asked, server.logins, server.refuses = [], set(), False
        server.url = f"http://ada:p%40ss@127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def guarded(proxy, shared_parsers):
    return new_reader(allow_private=False, proxy=proxy.url)


def test_plain_http_is_tunnelled_to_the_checked_address(guarded, proxy, site):
    assert guarded.read(site.serve()).title == "Alder"

    assert proxy.asked == [f"CONNECT 127.0.0.1:{site.server_port}"] * 2
    assert proxy.logins == {f"Basic {base64.b64encode(b'ada:p@ss').decode()}"}
    assert site.paths == ["/robots.txt", "/page"]
    assert site.requests[1][1]["Host"] == site.url.removeprefix("http://")
    assert "Proxy-Authorization" not in site.requests[1][1]


def test_a_private_or_uncheckable_name_never_reaches_the_proxy(guarded, proxy, site):
    port = site.server_port
    assert "ALLOW_PRIVATE_URLS" in cause(guarded, f"http://private.test:{port}/")
    assert "ALLOW_PRIVATE_URLS" in cause(guarded, f"https://private.test:{port}/")
    assert "not found" in cause(guarded, f"http://unknown.test:{port}/")
    assert proxy.asked == []


def test_over_https_the_proxy_finds_a_server_that_must_prove_its_name(guarded, proxy, monkeypatch):
    authority = trustme.CA()
    trusting, serving = ssl.create_default_context(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.configure_trust(trusting)
    authority.issue_cert("unknown.test").configure_cert(serving)
    monkeypatch.setattr(proxies, "tls", lambda: trusting)
    with Site("unknown.test") as site:
        accept = site.get_request

        def accept_tls():
            connection, peer = accept()
            return serving.wrap_socket(connection, server_side=True), peer

        site.get_request = accept_tls
        url = site.serve().replace("http:", "https:")

        assert "certificate" in cause(guarded, url.replace("unknown", "rebound"))
        assert site.requests == []
        assert guarded.read(url).title == "Alder"
        assert proxy.asked[-1] == f"CONNECT unknown.test:{site.server_port}"


def test_with_private_pages_allowed_only_the_others_use_the_proxy(
    proxy, site, settings, shared_parsers, monkeypatch
):
    settings.ALLOW_PRIVATE_URLS, settings.PROVIDER_PROXY = True, proxy.url
    monkeypatch.setattr(addresses, "is_public", lambda address: False)
    with engine_settings.reader() as reader:
        assert reader.read(site.serve()).title == "Alder"
        assert proxy.asked == []
        assert reader.read("http://unknown.test/page").title == "Alder"
        assert proxy.asked[-1] == "GET http://unknown.test/page"


def test_a_failing_proxy_is_named_and_never_bypassed(guarded, proxy, site):
    proxy.refuses = True
    assert "allows CONNECT" in cause(guarded, site.serve())
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for address in (f"http://127.0.0.1:{closed.getsockname()[1]}", "ftp://ada:secret@x"):
            refusal = cause(new_reader(allow_private=False, proxy=address), site.serve())
            assert "PROVIDER_PROXY" in refusal
            assert "secret" not in refusal
    assert site.requests == []


def test_feeds_use_the_proxy(proxy, site):
    feed = "<rss version='2.0'><channel><item><title>Grants</title></item></channel></rss>"
    url = site.serve(feed, type="application/rss+xml")

    outcome = FeedClient(Connection(proxy=proxy.url)).create(
        Request(Task.RESEARCH, "", "Grants", feeds=(url,))
    )

    assert outcome.usage["items"] == 1
    assert proxy.asked == [f"CONNECT 127.0.0.1:{site.server_port}"]
