import contextlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture(autouse=True)
def lookups(monkeypatch):
    """Every name leads to loopback. Collects the names that were asked for."""
    asked = []

    def getaddrinfo(host, port, *args, **kwargs):
        asked.append(host)
        if host == "unknown.test":
            raise socket.gaierror(socket.EAI_NONAME, "unknown name")
        address = "127.0.0.2" if host == "private.test" else "127.0.0.1"
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port))]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    monkeypatch.setattr(socket, "getfqdn", lambda name="": "server.test")
    return asked


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        status, headers, body = self.server.pages.get(self.path.split("?")[0], (404, {}, b""))
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            while body is None and not self.server.closing.wait(0.01):
                self.wfile.write(b" ")
            self.wfile.write(body or b"")

    def log_message(self, *args):
        pass


class Site(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages, self.requests, self.closing = {}, [], threading.Event()
        self.url = f"http://news.test:{self.server_port}"

    def serve(self, path, body=b"", status=200, headers=None):
        """A body of None drips for ever."""
        self.pages[path] = (status, headers or {}, body.encode() if isinstance(body, str) else body)
        return self.url + path

    def redirect(self, path, location):
        return self.serve(path, status=302, headers={"Location": location})


@pytest.fixture
def site(lookups):
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.closing.set()
        server.shutdown()
