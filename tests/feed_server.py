"""A feed on loopback, to which a test adds items."""

from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler

from django.utils import timezone

from tests.loopback import LoopbackServer


class FeedServer(LoopbackServer):
    def __init__(self):
        super().__init__(_Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/feed.xml"
        self.items, self.hits, self.posts = [], 0, []

    def publish(self, title):
        self.items.append(
            f"<item><title>{title}</title><link>https://news.example/{len(self.items)}</link>"
            f"<pubDate>{format_datetime(timezone.now())}</pubDate></item>"
        )


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.hits += 1
        items = "".join(self.server.items)
        self._answer(f'<rss version="2.0"><channel><title>News</title>{items}</channel></rss>')

    def do_POST(self):
        """It serves as a webhook too."""
        self.server.posts.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self._answer("")

    def _answer(self, text):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass
