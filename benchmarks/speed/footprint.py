"""What it costs to install Nightbrief, to start it and to leave it running."""

import statistics
import subprocess
import tempfile
import time
import venv
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import MIB, Figure, require
from benchmarks.sites import CHECKOUT, Setup
from tests.real_site import eventually

REST_SECONDS = 5


def startup(setup: Setup) -> Iterator[Figure]:
    times = []
    with setup.site() as site:
        for _ in range(setup.scaled(5)):
            started = time.perf_counter()
            site.start("serve", "--port", site.port)
            eventually(
                lambda: 'name="password"' in site.http.get("/accounts/login/").text, 60, 0.02
            )
            times.append(time.perf_counter() - started)
            site.kill_everything()
    yield Figure(
        f"`serve` to the sign-in page, median of {len(times)}", statistics.median(times), "s", 3
    )


def idle_memory(setup: Setup) -> Iterator[Figure]:
    with setup.site(POLL_SECONDS="0.2") as site:
        site.serve_with_workers()
        site.sign_in()
        job_id = site.finish_job("Night trains across the Alps")
        for path in ("/", "/library/", "/missions/new/", f"/research/{job_id}/", "/admin/"):
            site.http.get(path).raise_for_status()
        time.sleep(REST_SECONDS)
        measure = f"idle PSS of {len(site.processes())} processes, after five pages and a job"
        yield Figure(measure, site.memory(), "MiB", 200)


def installed_size(setup: Setup) -> Iterator[Figure]:
    """The one benchmark that needs a package index."""
    with tempfile.TemporaryDirectory(prefix="nightbrief-bench-") as name:
        folder = Path(name)
        venv.create(folder, symlinks=True, with_pip=True)
        for arguments in (
            ["install", "--constraint", "constraints.txt", "."],
            ["uninstall", "--yes", "pip", "setuptools"],
        ):
            command = [folder / "bin/python", "-m", "pip", *arguments]
            done = subprocess.run(
                command, cwd=CHECKOUT, capture_output=True, text=True, timeout=600
            )
            require(done.returncode == 0, done.stderr[-2000:])
        require((folder / "bin/nightbrief").exists(), "the command was not installed")
        entries = [path.lstat() for path in folder.rglob("*")]
    on_disk = sum(entry.st_blocks for entry in entries) * 512 / MIB
    yield Figure("a fresh venv on disk, with bytecode, without extras or pip", on_disk, "MiB", 290)
