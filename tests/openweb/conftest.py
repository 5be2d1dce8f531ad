import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from filetext.pages import Unreadable
from openweb.identity import user_agent
from openweb.reader import Reader
from tests.research.feeds.conftest import lookups  # noqa: F401 (every name leads to loopback)

ARTICLE = "<h1>Alder</h1><p>Alder is a village in Jutland, known for its heat pump factory.</p>"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        status, headers, body = self.server.pages.get(self.path.split("?")[0], (404, {}, b""))
        if callable(body):
            body = body()
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            while body is None and not self.server.closing.wait(0.01):
                self.wfile.write(b" ")
            self.wfile.write(body.encode() if isinstance(body, str) else body or b"")

    def do_POST(self):
        self.server.posts.append(self.rfile.read(int(self.headers.get("Content-Length", 0))))
        self.do_GET()

    def log_message(self, *args):
        pass


class Site(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, name):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages, self.requests, self.closing = {}, [], threading.Event()
        self.posts = []
        self.url = f"http://{name}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def paths(self):
        return [path for path, _ in self.requests]

    def serve(self, body=ARTICLE, path="/page", status=200, type="text/html", **headers):
        """A body of None drips for ever. A function is called for each request."""
        self.pages[path] = (status, headers | ({"Content-Type": type} if type else {}), body)
        return self.url + path

    def redirect(self, path, location):
        return self.serve("", path, status=302, Location=location)

    def robots(self, rules, **options):
        self.serve(rules, "/robots.txt", type="text/plain", **options)


def new_reader(**options):
    defaults = {"allow_private": True, "pace_seconds": 0}
    return Reader(user_agent=user_agent("ops@example.org"), **defaults | options)


def cause(reader, url, **options):
    with pytest.raises(Unreadable) as refusal:
        reader.read(url, **options)
    return str(refusal.value)


@pytest.fixture
def site(request):
    # Readers are shared and ports come back, so each test has a host name of its own.
    with Site(f"site{abs(hash(request.node.nodeid))}.test") as server:
        yield server


@pytest.fixture
def other_site():
    with Site("other.test") as server:
        yield server


@pytest.fixture(scope="package")
def reader():
    with new_reader() as reader:
        yield reader


@pytest.fixture
def read(reader, site):
    return lambda body, **options: reader.read(site.serve(body, **options))
