"""Whether one person's heavy work costs the others memory or time."""

import io
import random
import threading
import time
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from benchmarks.figures import MIB, Figure, require, seconds_of
from benchmarks.prose import Writer
from benchmarks.sites import Setup, Site
from tests.real_site import eventually

SLOW_SECONDS = 8
PEOPLE = 10


def notices(setup: Setup) -> Iterator[Figure]:
    each, arrived = setup.scaled(30), []

    class Webhook(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            if self.path == "/0":
                time.sleep(SLOW_SECONDS)
            else:
                arrived.append(self.path)
            self.send_response(200)
            self.end_headers()

        def log_message(self, *arguments: object) -> None:
            pass

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Webhook) as hooks,
        setup.site(ALLOW_PRIVATE_URLS="1") as site,
    ):
        threading.Thread(target=hooks.serve_forever, daemon=True).start()
        site.serve_with_workers()
        addresses = [f"json://127.0.0.1:{hooks.server_port}/{n}" for n in range(PEOPLE)]
        site.inside("seeding.notices", addresses=addresses, each=each)
        seconds = seconds_of(eventually, lambda: len(arrived) >= (PEOPLE - 1) * each, 600)
        hooks.shutdown()
    measure = f"{PEOPLE * each} webhook notices, one person's taking 8 s each: all the others' sent"
    yield Figure(measure, seconds, "s", 60)


def upload(setup: Setup) -> Iterator[Figure]:
    megabytes, writer = setup.scaled(190), Writer(0)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for number in range(megabytes):  # each is a tenth text, and the rest a photo
            archive.writestr(f"{number}.md", writer.paragraph(MIB // 10))
            archive.writestr(f"{number}.jpg", random.randbytes(MIB * 9 // 10))
    with setup.site() as site:
        site.serve_with_workers()
        site.sign_in()

        def send() -> None:
            site.http.get("/notes/import/")
            fields = {"collection": "Notes", "csrfmiddlewaretoken": site.http.cookies["csrftoken"]}
            site.http.post("/notes/import/", data=fields, files={"uploads": ("a.zip", data)})
            eventually(lambda: site.column("SELECT state FROM vault_import") == ["done"], 600)

        added = _added_memory(site, send)
        require(len(site.column("SELECT id FROM vault_record")) == megabytes, "notes are missing")
        yield Figure(f"peak PSS added by importing a zip of {megabytes} MB", added, "MiB", 200)
        added = _added_memory(site, lambda: site.http.get("/accounts/data/").raise_for_status())
        yield Figure("peak PSS added by downloading all data afterwards", added, "MiB")
        if not setup.postgres:
            site.run("cleanup")
            size = sum(file.stat().st_size for file in site.folder.glob("data/*.sqlite3*"))
            yield Figure("the database after the next clean-up", size / MIB, "MiB")


def exports(setup: Setup) -> Iterator[Figure]:
    count, statuses = setup.scaled(50), []
    with setup.site(POLL_SECONDS="0.2") as site, ThreadPoolExecutor(count) as threads:
        site.serve_with_workers()
        site.sign_in()
        path = f"/research/{site.finish_job('Night trains across the Alps')}/export/pdf"
        started = time.monotonic()
        fetch = threads.map(lambda _: site.http.get(path, timeout=600).status_code, range(count))
        added = _added_memory(site, lambda: statuses.extend(fetch))
        seconds = time.monotonic() - started
    yield Figure(f"{count} PDF exports at once: not delivered", count - statuses.count(200), "", 0)
    yield Figure("peak PSS added", added, "MiB")
    yield Figure("until the last", seconds, "s")


def _added_memory(site: Site, work: Callable[[], object]) -> float:
    before = peak = site.memory()
    with ThreadPoolExecutor(1) as thread:
        done = thread.submit(work)
        while not done.done():
            peak = max(peak, site.memory())
            time.sleep(0.1)
        done.result()
    return peak - before
