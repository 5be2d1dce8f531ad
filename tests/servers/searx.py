"""Debian's searx, from which SearXNG was forked, searching a few documents on loopback."""

import contextlib
import secrets
import socket
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import httpx
import yaml

PYTHON = "/usr/bin/python3"
EXAMPLE_SETTINGS = Path("/usr/share/doc/searx/examples/settings.yml")

# Each word is quoted, so that none is FTS5 syntax. Any of them may match, as on the web.
SEARCH = """SELECT url, title, snippet(pages, 2, '', '', ' ... ', 40) AS content FROM pages
WHERE pages MATCH '"' || replace(replace(trim(:query), '"', ''), ' ', '" OR "') || '"'
ORDER BY bm25(pages, 0, 5, 1)"""

# This is searx-run on a socket that we hold, so that nobody can take the port while it starts.
# Debian's version predates `search.formats`, so SearXNG's check of that setting is added here.
LAUNCHER = """
import sys
from flask import abort, request
from searx import settings
from searx.webapp import app
from werkzeug.serving import make_server

@app.before_request
def check_format():
    if request.values.get("format", "html") not in settings["search"]["formats"]:
        abort(403)

make_server("127.0.0.1", 0, app, threaded=True, fd=int(sys.argv[1])).serve_forever()
"""


def is_installed():
    return Path("/usr/bin/searx-run").exists() and EXAMPLE_SETTINGS.exists()


class Searx:
    """`documents` are `(url, title, text)`. Without `json`, that format is refused with 403."""

    def __init__(self, documents, json=True):
        self.documents, self.json = documents, json

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="searx-")))
            _index(self.documents, folder / "pages.sqlite3")
            settings = _settings(folder / "pages.sqlite3", self.json)
            (folder / "settings.yml").write_text(yaml.safe_dump(settings))
            with socket.create_server(("127.0.0.1", 0)) as listener:
                self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
                process = subprocess.Popen(
                    [PYTHON, "-c", LAUNCHER, str(listener.fileno())],
                    env={"SEARX_SETTINGS_PATH": str(folder / "settings.yml"), "LANG": "C.UTF-8"},
                    cwd=folder,
                    pass_fds=[listener.fileno()],
                    stdout=stack.enter_context((folder / "log").open("w")),
                    stderr=subprocess.STDOUT,
                )
            stack.callback(process.wait)
            stack.callback(process.kill)
            try:
                httpx.get(f"{self.url}/config", timeout=60, trust_env=False).raise_for_status()
            except httpx.HTTPError as error:
                raise RuntimeError(f"searx failed:\n{(folder / 'log').read_text()}") from error
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *exception):
        self._cleanup.close()


def _index(documents, path):
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute(
            "CREATE VIRTUAL TABLE pages USING fts5(url UNINDEXED, title, text, tokenize=porter)"
        )
        database.executemany("INSERT INTO pages VALUES (?, ?, ?)", documents)


def _settings(database, json):
    """The package's example is the start, because its `use_default_settings` crashes."""
    settings = yaml.safe_load(EXAMPLE_SETTINGS.read_text())
    settings.pop("checker", None)
    settings["server"]["secret_key"] = secrets.token_hex()
    settings["search"]["formats"] = ["html", "json"] if json else ["html"]
    settings["enabled_plugins"] = []
    settings["engines"] = [
        {
            "name": "documents",
            "shortcut": "docs",
            "engine": "sqlite",
            "categories": "general",
            "database": str(database),
            "query_str": SEARCH,
            "result_template": "default.html",
            "limit": 20,
            "timeout": 15.0,
        }
    ]
    return settings
