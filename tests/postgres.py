"""A throwaway PostgreSQL server. `python -m tests.postgres COMMAND…` runs a command beside one."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.real_site import free_port

# Nothing has to outlast a crash, and each of the many short connections should be cheap.
QUICK = [
    f"-c {setting}"
    for setting in (
        *("fsync=off", "synchronous_commit=off", "full_page_writes=off"),
        *("wal_level=minimal", "max_wal_senders=0", "jit=off", "autovacuum_naptime=10"),
    )
]


def programs():
    """The folder with initdb and pg_ctl, or None."""
    debian = sorted(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda p: float(p.parts[-3])
    )
    found = debian[-1] if debian else shutil.which("initdb")
    return found and Path(found).resolve().parent


class Postgres:
    def __init__(self, *options):
        self.options = options
        self.user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self.folder = Path(tempfile.mkdtemp(prefix="nightbrief-postgres-"))
        self.port = free_port()
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"

    def __enter__(self):
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run(
            "initdb",
            "--auth=trust",
            "--username=postgres",
            "--encoding=UTF8",
            "--no-locale",
            "--no-sync",
        )
        self.control("start")
        return self

    def __exit__(self, *exception):
        try:
            self.control("stop", "--mode=immediate")
        finally:
            shutil.rmtree(self.folder)

    def control(self, *arguments):
        options = " ".join([f"-h 127.0.0.1 -p {self.port} -k {self.folder}", *self.options])
        self._run("pg_ctl", *arguments, "--wait", "-o", options, "--log", self.folder / "log")

    def _run(self, program, *arguments):
        subprocess.run(
            [programs() / program, "--pgdata", self.folder / "data", *arguments],
            user=self.user,
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            check=True,
        )


if __name__ == "__main__":
    with Postgres(*QUICK) as server:
        status = subprocess.call(sys.argv[1:], env=os.environ | {"TEST_DATABASE_URL": server.url})
    sys.exit(status)
