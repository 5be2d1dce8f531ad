"""A throwaway site with one person, whose only provider is the simulator."""

import json
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import psutil
import psycopg

from benchmarks.figures import MIB, require
from benchmarks.provider import Provider
from tests import migrated
from tests.postgres import Postgres, programs
from tests.real_site import PASSWORD, RealSite, eventually

CHECKOUT = Path(__file__).resolve().parent.parent
PERSON = "ada"
PLENTY = 10**9


class Site(RealSite):
    def __init__(self, folder: Path, postgres: str, provider: Provider, **variables: str) -> None:
        usual = {
            "PYTHONPATH": str(CHECKOUT),
            "GEMINI_API_KEY": "simulated",
            "GEMINI_BASE_URL": f"{provider.url}/v1beta",
            "DAILY_SPEND_CAP": str(PLENTY),
            "MAX_RUNNING_JOBS": str(PLENTY),
        }
        super().__init__(folder, postgres, **(usual | variables))
        self.provider = provider
        self.caller: dict[str, str] = {}

    def serve_with_workers(self) -> None:
        self.serve()
        eventually(lambda: self.http.get("/healthz").is_success)

    def sign_in(self) -> None:
        self.post_form("/accounts/login/", username=PERSON, password=PASSWORD)

    def post_form(self, path: str, **fields: str) -> str:
        """Returns the address that it leads to."""
        self.http.get(path).raise_for_status()
        token = {"csrfmiddlewaretoken": self.http.cookies["csrftoken"]}
        reply = self.http.post(path, data=fields | token)
        require(reply.is_redirect, f"{path} refused the form")
        return reply.headers["Location"]

    def call(self, method: str, path: str, **body: Any) -> Any:
        return self.api(self.caller, method, path, body or None).raise_for_status().json()

    def submit(self, brief: str, key: str) -> httpx.Response:
        headers = self.caller | {"Idempotency-Key": key}
        return self.api(headers, "POST", "/research/async", {"query": brief})

    def start_job(self, brief: str) -> str:
        return self.submit(brief, key=brief).raise_for_status().json()["taskId"]

    def has_report(self, job_id: str) -> bool:
        job = self.call("GET", f"/research/async/{job_id}")
        return job["status"] == "completed" and bool(job["result"]["answer"]["answer"])

    def finish_job(self, brief: str) -> str:
        job_id = self.start_job(brief)
        eventually(lambda: self.has_report(job_id))
        return job_id

    def inside(self, function: str, **arguments: Any) -> Any:
        """Call `module.function` of `benchmarks.inside` under this site's settings."""
        code = (
            "import json, sys; from django.utils.module_loading import import_string as find; "
            f"print(json.dumps(find('benchmarks.inside.{function}')(**json.load(sys.stdin))))"
        )
        result = self.run("shell", "--no-imports", "--command", code, input=json.dumps(arguments))
        return json.loads(result.stdout.splitlines()[-1])

    def column(self, query: str) -> list[Any]:
        """Watching thousands of jobs over REST would be most of the load that is measured."""
        database: Any = (
            psycopg.connect(self.env["DATABASE_URL"])
            if self.postgres
            else sqlite3.connect(self.folder / "data" / "nightbrief.sqlite3", timeout=20)
        )
        with closing(database):
            return [row[0] for row in database.execute(query)]

    def count_jobs(self, *states: str, provider: str = "%") -> int:
        listed = ", ".join(f"'{state}'" for state in states)
        where = f"state IN ({listed}) AND provider_id LIKE '{provider}'"
        return self.column(f"SELECT COUNT(*) FROM research_job WHERE {where}")[0]

    def processes(self) -> list[psutil.Process]:
        """With the parsers and the plotter, which are given none of the site's environment."""
        marked = {process.pid for process in super().processes()}
        every = psutil.process_iter(["ppid"])
        return [each for each in every if each.pid in marked or each.info["ppid"] in marked]

    def memory(self) -> float:
        """The PSS of all its processes, in MiB. PostgreSQL's own are not among them."""
        total = 0
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                total += process.memory_full_info().pss
        return total / MIB

    def cpu_seconds(self) -> float:
        """Of all its processes so far, with those that they have seen end."""
        total = 0.0
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
        return total


@dataclass(frozen=True)
class Setup:
    postgres: str = ""  # empty for SQLite
    scale: float = 1

    def scaled(self, size: int, at_least: int = 1) -> int:
        return max(at_least, round(size * self.scale))

    @contextmanager
    def site(self, **variables: str) -> Iterator[Site]:
        """Not yet served. If the block fails, the end of the site's log goes with the error."""
        with ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="nightbrief-bench-"))
            site = Site(Path(folder), self.postgres, stack.enter_context(Provider()), **variables)
            try:
                migrated.install(site)
                site.caller = site.add_user(PERSON, PLENTY, "--operator")
                yield site
            except Exception as error:
                error.add_note(site.output()[-3000:])
                raise
            finally:
                with redirect_stdout(None):  # it would print the whole log
                    site.__exit__()


def databases(choice: str) -> list[str]:
    if choice != "sqlite" and not programs():
        raise SystemExit("PostgreSQL is not installed. Install it, or pass --database sqlite.")
    return ["sqlite", "postgresql"] if choice == "both" else [choice]


@contextmanager
def setup_on(database: str, scale: float = 1) -> Iterator[Setup]:
    if database == "sqlite":
        yield Setup(scale=scale)
    else:
        with Postgres() as server:
            yield Setup(server.url, scale)
