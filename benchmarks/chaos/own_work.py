"""What the site does by itself, asked for all through the storm: none of it may be lost."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Self

import httpx

from benchmarks.chaos.assistant import Reconnecting
from benchmarks.figures import NotDone
from benchmarks.sites import Site
from tests.real_site import eventually
from tests.small_web import SmallWeb

PAUSE_SECONDS = 2
STEERING = "Mind the currency"
TABLE = {"rows": ["Aira"], "columns": [{"name": "Price", "type": "number", "unit": "EUR"}]}


class OwnWork:
    """In rounds: a steered and revised report, a link, a check, a changed value, and OAuth."""

    def __init__(self, site: Site, web: SmallWeb) -> None:
        self.site, self.web, self.mission = site, web, ""
        self.assistant = Reconnecting(site)
        self.rounds = 0
        self.problems: list[str] = []
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._go_on)

    def __enter__(self) -> Self:
        body = {"objective": "Aira", "depth": "feeds", "table": TABLE, "pages": [self._publish()]}
        self.mission = f"/missions/{self.site.call('POST', '/missions', **body)['id']}"
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        self._thread.join()

    def violations(self) -> list[str]:
        (cell,) = self.site.call("GET", f"{self.mission}/table")["cells"]
        history = [each["value"] for each in cell["history"]]
        is_whole = history == list(range(1000, 1000 + self.rounds))
        return self.problems + ([] if is_whole else [f"the table's history is {history}"])

    def _go_on(self) -> None:
        while not self._stopping.wait(PAUSE_SECONDS):
            try:
                self._round()
            except (AssertionError, TimeoutError, NotDone, httpx.HTTPStatusError) as problem:
                self.problems.append(f"round {self.rounds}: {problem!r}")
            self.rounds += 1

    def _round(self) -> None:
        url, price = self._publish(), f"{1000 + self.rounds} EUR"
        asked = {"query": "What is the price of Aira?", "provider": "engine-quick"}
        job = f"/research/async/{self._send('POST', '/research/async', asked)['taskId']}"
        was_heard = self._steer(job)
        check = self._send("POST", "/checks", {"text": f"The Aira price is [5 EUR]({url})."})
        self._until(self._start_a_run)
        self._until(lambda: self._send("GET", self.mission)["runs"][0]["status"] != "running")
        claims = self._ended(f"/checks/{check['id']}")["claims"]
        assert [each["verdict"] for each in claims] == ["differs"], claims
        assert self._ended(job)["status"] == "completed", "an engine job did not complete"
        link = self._send("POST", f"{job}/links", {})["url"]
        assert price in self._until(lambda: self.site.http.get(link).text), (
            "a link lacks its report"
        )
        revision = self._send("POST", f"{job}/revise", {"section": 0, "instruction": "Its price"})
        result = self._ended(f"/research/async/{revision['taskId']}")["result"]
        assert price in str(result), "a revision lacks its report"
        assert STEERING in str(self._send("GET", job)) or not was_heard, "a message was lost"
        self.assistant.take_a_turn()

    def _steer(self, job: str) -> bool:
        """It may be too late. If its answer is lost, the same message is sent again."""
        send = partial(
            self.site.api, self.site.caller, "POST", f"{job}/steer", {"message": STEERING}
        )
        return self._until(send).is_success

    def _start_a_run(self) -> bool:
        """A run has no idempotency key, so it looks whether the last try has arrived."""
        if len(self._send("GET", self.mission)["runs"]) <= min(self.rounds, 99):
            with suppress(httpx.TransportError):
                self.site.api(self.site.caller, "POST", f"{self.mission}/run")
            return False
        return True

    def _publish(self) -> str:
        return self.web.publish("Aira", f"Aira price: {1000 + self.rounds} EUR")

    def _send(self, method: str, path: str, body: object = None) -> Any:
        headers = self.site.caller | {"Idempotency-Key": f"{path} {self.rounds}"}
        reply = self._until(partial(self.site.api, headers, method, path, body))
        assert reply.is_success, reply.text
        return reply.json()

    def _ended(self, path: str) -> Any:
        self._until(lambda: self._send("GET", path)["status"] not in ("queued", "running"))
        return self._send("GET", path)

    def _until(self, check: Callable[[], Any]) -> Any:
        return eventually(check, 600, 0.5)
