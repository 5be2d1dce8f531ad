"""Nightbrief as real processes, for the tests and the benchmarks. It imports no Django."""

import contextlib
import random
import socket
import subprocess
import sys
import time
import uuid
from collections import deque
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psutil
import psycopg

from tests import environment

PASSWORD = "correct horse battery"
PORTS, CLAIMS_KEPT = range(20_000, 32_000), 20
_claims = deque()


def eventually(check, seconds=90, every=0.1):
    """The first true value of `check`. The limit only keeps a broken test from hanging.

    `every=0` is for a check that does the work itself, and so needs no pause.
    """
    deadline = time.monotonic() + seconds
    while True:
        began = time.monotonic()
        with contextlib.suppress(httpx.TransportError):
            if value := check():
                return value
        if time.monotonic() > deadline:
            raise TimeoutError(f"still waiting after {seconds} s")
        # A costly check, such as a request, would take the CPU from the work that it waits for.
        if every:
            time.sleep(max(every, min(10 * (time.monotonic() - began), 0.5)))


def free_port():
    """One that stays free until a program has started, and between its restarts.

    The system gives none of these to a connection, and other tests see the claim on its UDP twin.
    """
    if len(_claims) >= CLAIMS_KEPT:
        _claims.popleft().close()
    for port in random.SystemRandom().sample(PORTS, 100):
        with contextlib.suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as claim:
            claim.bind(("127.0.0.1", port))
            socket.create_server(("127.0.0.1", port)).close()
            _claims.append(claim.dup())
            return port
    raise OSError("no port is free")


class RealSite:
    def __init__(self, folder, postgres=environment.DATABASE_URL, program=None, **variables):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.program = program or [sys.executable, "-m", "config"]
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.folder / "log.txt"
        self.postgres, self.database = postgres, f"nightbrief_{uuid.uuid4().hex}"
        # Every descendant inherits this, which is how we tell our processes from anyone else's.
        self.mark = {"NIGHTBRIEF_TEST_SITE": self.database}
        self.env = environment.isolated(self.folder / "data") | self.mark | variables
        if program is None:  # this checkout, even where another one is installed
            self.env.setdefault("PYTHONPATH", str(Path(__file__).parents[1]))
        self.started = []
        # Plain HTTP on loopback, which needs no certificates loaded.
        self.http = httpx.Client(base_url=self.url, timeout=60, trust_env=False, verify=False)
        if postgres:
            self._sql(f"CREATE DATABASE {self.database}")
            self.env["DATABASE_URL"] = urlsplit(postgres)._replace(path=self.database).geturl()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.kill_everything()
        self.http.close()
        if self.postgres:
            self._sql(f"DROP DATABASE {self.database} WITH (FORCE)")
        print(self.output())  # pytest shows it when the test fails

    def copy_database(self, original):
        """On PostgreSQL, in place of its own."""
        self._sql(f"DROP DATABASE {self.database}")
        self._sql(f"CREATE DATABASE {self.database} TEMPLATE {original}")

    def run(self, *arguments, check=True, input="", **variables):
        result = subprocess.run(
            [*self.program, *map(str, arguments)],
            env=self.env | variables,
            cwd=self.folder,
            input=input,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert result.returncode == 0 or not check, result.stdout + result.stderr
        return result

    def start(self, *arguments, **variables):
        with self.log.open("a") as log:
            process = subprocess.Popen(
                [*self.program, *map(str, arguments)],
                env=self.env | variables,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.started.append(process)
        return process

    def serve(self, *arguments, **variables):
        process = self.start("serve", "--port", self.port, *arguments, **variables)
        eventually(lambda: process.poll() is not None or self.http.get("/privacy/").is_success)
        assert process.poll() is None, self.output()
        return process

    def add_user(self, name, credits=5000, *flags):
        """Returns the headers that call the API as this user."""
        self.run("adduser", name, "--credits", credits, "--password-stdin", *flags, input=PASSWORD)
        token = self.run("apitoken", name, "--private").stdout.split()[-1]
        return {"Authorization": f"Bearer {token}"}

    def api(self, caller, method, path, body=None):
        return self.http.request(method, f"/api/v1{path}", json=body, headers=caller)

    def output(self):
        return self.log.read_text() if self.log.exists() else ""

    def processes(self):
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if self.mark.items() <= process.environ().items():
                    found.append(process)
        return found

    def kill_everything(self):
        while processes := self.processes():
            for process in processes:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
            time.sleep(0.05)
        for process in self.started:
            process.wait()
        for path in self.folder.glob("data/run/*.sock"):  # the models' process bears no mark
            path.unlink()

    def _sql(self, statement):
        with psycopg.connect(self.postgres, autocommit=True) as database:
            database.execute(statement)
