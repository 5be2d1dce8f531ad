import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from notices import apprise_transport
from tests.notices.transport import loopback


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", loopback.getaddrinfo)
    monkeypatch.setattr(socket, "getfqdn", lambda name="": "server.test")
    monkeypatch.setattr(apprise_transport, "CHILD", (sys.executable, "-P", loopback.__file__))


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append(body.decode())
        status, location = self.server.answers.pop(0) if self.server.answers else (200, "")
        if status is None:
            self.server.closing.wait()
            return
        self.send_response(status)
        self.send_header("Location", location)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *args):
        pass


@pytest.fixture
def hook(only_loopback):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as server:
        server.received, server.answers, server.closing = [], [], threading.Event()
        server.host = f"public.test:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.closing.set()
        server.shutdown()
