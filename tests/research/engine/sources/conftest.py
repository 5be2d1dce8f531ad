import contextlib
import json
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from research.engine.sources import arxiv, catalogue, europepmc, openalex, tavily
from research.engine.sources.contract import Query
from research.providers.filters import Filters
from tests.support import SAMPLES


@dataclass
class Received:
    target: str
    path: str
    params: dict
    headers: Message
    body: dict | None


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, target = self.server, urlsplit(self.path)
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        params = dict(parse_qsl(target.query))
        server.requests.append(Received(self.path, target.path, params, self.headers, sent))
        status, headers, body = server.answers[min(len(server.requests), len(server.answers)) - 1]
        if target.path in server.routes:
            status, headers, body = 200, {}, server.routes[target.path]
        with contextlib.suppress(ConnectionError):
            if status is None:
                return
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            while body is ... and not server.closing.wait(0.01):
                self.wfile.write(b" ")
            self.wfile.write(b"" if body is ... else body)

    do_POST = do_GET

    def log_message(self, *args):
        pass


class Service(ThreadingHTTPServer):
    """Gives its answers in turn, and then repeats the last one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answers, self.requests, self.closing = [], [], threading.Event()
        self.routes = {}  # bodies by path, which go before the answers
        self.url = f"http://127.0.0.1:{self.server_port}"

    def answer(self, body=b"", status=200, **headers):
        """A body of `...` drips for ever, and a status of None hangs up."""
        is_raw = body is ... or isinstance(body, bytes)
        self.answers.append((status, headers, body if is_raw else json.dumps(body).encode()))

    def replay(self, name, status=200):
        self.answer((SAMPLES / "search" / name).read_bytes(), status)

    def connect(self, source, path="", **access):
        return catalogue.connect(source, catalogue.Access(self.url + path, **access))

    def search(self, source, words="heat pumps", language="en", **filters):
        query = Query(words, language, Filters(**filters))
        return self.connect(source, key="secret-key").search(query)


@contextlib.contextmanager
def serving():
    with Service() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,)).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setattr(catalogue, "_connected", {})
    for module in (arxiv, europepmc, openalex, tavily):
        monkeypatch.setattr(module, "SECONDS_APART", 0)
    with serving() as server:
        yield server


@pytest.fixture
def other_service():
    with serving() as server:
        yield server
