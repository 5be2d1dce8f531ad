"""A model hub on loopback, with tiny files in place of the two models."""

import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from language.models import catalogue, place


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.requests = {}, []
        self.status, self.spoil = 200, lambda path, content: content
        self.flowing = threading.Event()  # while it is clear, weights are held back
        self.flowing.set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def publish(self, model):
        files = []
        for file in model.files:
            path = f"/{model.repository}/resolve/{model.revision}/{file.name}"
            content = self.files[path] = path.encode().ljust(1000)
            files.append(catalogue.File(file.name, 1000, hashlib.sha256(content).hexdigest()))
        return replace(model, files=tuple(files))

    def downloads(self):
        return [path for method, path, _ in self.requests if method == "GET"]


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.command, self.path, dict(self.headers)))
        self.send_response(self.server.status if self.path in self.server.files else 404)
        self.send_header("Content-Length", "1000")
        self.send_header("ETag", hashlib.sha256(self.path.encode()).hexdigest())
        self.send_header("X-Repo-Commit", self.path.split("/")[-2])
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        if self.path.endswith(".safetensors"):
            self.server.flowing.wait()
        self.wfile.write(self.server.spoil(self.path, self.server.files.get(self.path, b"")))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """The models are to be fetched from it, into `tmp_path / "models"`."""
    with Hub() as hub:
        for name, model in catalogue.MODELS.items():
            monkeypatch.setitem(catalogue.MODELS, name, hub.publish(model))
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        here = place.Place(tmp_path / "models", tmp_path / "run", download=True)
        monkeypatch.setattr(place, "current", here)
        yield hub
        hub.flowing.set()
        hub.shutdown()
