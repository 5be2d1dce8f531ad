"""A small web on loopback, with a search that answers as SearXNG does. It imports no Django."""

import html
import json
import re
import sqlite3
import threading
import time
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, quote, urlsplit

from tests.loopback import LoopbackServer

SEARCH = """SELECT url, title, snippet(pages, 2, '', '', ' ... ', 30) FROM pages
WHERE pages MATCH ? ORDER BY bm25(pages) LIMIT 10"""


def article(title, *paragraphs, head=""):
    """A paragraph that starts with "<" is markup."""
    body = "".join(p if p.startswith("<") else f"<p>{html.escape(p)}</p>" for p in paragraphs)
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{html.escape(title)}</title>'
        f'{head}</head><body><nav><a href="/">Home</a> <a href="/about">About us</a></nav>'
        f"<main><article><h1>{html.escape(title)}</h1>{body}</article></main>"
        "<footer>We use cookies. All rights reserved.</footer></body></html>"
    )


class SmallWeb:
    """Its hosts are 127.0.0.1, 127.0.0.2 and so on. `url` is the search's."""

    def __init__(self, hosts=3, latency=0.0):
        self.latency = latency
        self.servers = [_Server(self, f"127.0.0.{n + 1}") for n in range(hosts)]
        self.url = self.servers[0].url
        self.lock = threading.Lock()
        self.index = sqlite3.connect(":memory:", check_same_thread=False)
        self.index.execute(
            "CREATE VIRTUAL TABLE pages USING fts5(url UNINDEXED, title, text, tokenize=porter)"
        )
        self.pages = {}  # by address: the status, the headers and the body
        self.fetched, self.queries, self.not_modified = [], [], []
        self.search_status, self.unresponsive = 200, []
        self.on_fetch = lambda url: None
        self.paid_queries = []

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for server in self.servers:
            server.shutdown()
            server.server_close()

    def publish(self, title, *paragraphs, host=0, published="", listed=True, head=""):
        """Returns the page's address."""
        url = f"{self.servers[host].url}/{quote(title.replace(' ', '_'), safe='')}"
        if published:
            head += f'<meta property="article:published_time" content="{published}">'
        self.serve(url, article(title, *paragraphs, head=head))
        if listed:
            self.list(url, title, re.sub(r"<[^>]+>", " ", " ".join(paragraphs)))
        return url

    def serve(self, url, body, status=200, **headers):
        body = body.encode() if isinstance(body, str) else body
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        self.pages[url] = status, {"Content-Type": "text/html; charset=utf-8"} | headers, body

    def list(self, url, title, text):
        with self.lock:
            self.index.execute("INSERT INTO pages VALUES (?, ?, ?)", [url, title, text])

    def stand_in_for_tavily(self, settings):
        """Beside the free search. What it is asked goes into `paid_queries`."""
        settings.SOURCE_URLS = settings.SOURCE_URLS | {"tavily": self.url}
        settings.SOURCE_KEYS = settings.SOURCE_KEYS | {"tavily": "key"}
        settings.SEARCH_SOURCES = [*settings.SEARCH_SOURCES, "tavily"]

    def search(self, query):
        """By BM25, and any of the words may match."""
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        with self.lock:
            rows = self.index.execute(SEARCH, [words]).fetchall() if words else []
        return [{"url": url, "title": title, "content": text} for url, title, text in rows]


class _Server(LoopbackServer):
    def __init__(self, web, host):
        super().__init__(_Handler, host)
        self.web, self.url = web, f"http://{host}:{self.server_port}"

    def handle_error(self, request, client_address):
        pass  # a client that hung up


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        web, url, parts = self.server.web, self.server.url + self.path, urlsplit(self.path)
        time.sleep(web.latency)
        if parts.path == "/search":
            web.queries.append(query := parse_qs(parts.query)["q"][0])
            found = {"results": web.search(query), "unresponsive_engines": web.unresponsive}
            answer = web.search_status, {}, json.dumps(found).encode()
        else:
            if parts.path != "/robots.txt":
                web.fetched.append(url)
                web.on_fetch(url)
            answer = web.pages.get(url, (404, {}, b""))
            if self.headers.get("If-None-Match", "none") == answer[1].get("ETag"):
                web.not_modified.append(url)
                answer = 304, {}, b""
        self._send(*answer)

    def do_POST(self):
        query = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["query"]
        self.server.web.paid_queries.append(query)
        self._send(200, {}, json.dumps({"results": self.server.web.search(query)}).encode())

    def _send(self, status, headers, body):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
