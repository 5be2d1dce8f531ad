"""A job waits a rate limit out, says so, and names the cure if the model fails for good."""

import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest

from research import engine_settings
from research.engine import calls
from research.engine.assignment import QUICK, Assignment, Kit
from research.engine.calls import Calls, Material
from research.engine.llm.contract import ModelFailed
from research.models import Job
from research.worker import runner
from research.worker.journal import Interrupted, Journal
from tests.research.engine.llm.model_server import completion, error


class Pauses(threading.Event):
    """Notes each pause in place of taking it. `kills` ends the worker in the first."""

    def __init__(self, kills=False):
        super().__init__()
        self.taken, self.kills = [], kills

    def wait(self, timeout=None):
        if timeout:
            self.taken.append(timeout)
        return bool(timeout and self.kills)


@pytest.fixture
def ask(ada, llm, settings):
    """Asks as the one job does whenever a worker takes it up."""
    settings.LLM_BASE_URL, settings.LLM_MODEL = f"{llm.root}/v1", "small"
    ada.ask("What is the capital of Denmark?", provider="engine")
    (job,) = runner.lease(runner.ALL_JOBS, 1)

    def ask(pauses, seconds=1200):
        assignment = Assignment("", "", replace(QUICK, seconds=seconds))
        asker = Calls(engine_settings.model(), assignment, Kit(Journal(job, pauses)))
        return asker.ask("Answer.", lambda room: Material("Which city?"), 50)[0].text

    return ask


def limited(seconds):
    return 429, b"", {"Retry-After": str(seconds)}


def test_a_lasting_rate_limit_is_waited_out_and_told(ask, llm):
    llm.replies = [limited(40), *[error(429, "Slow down")] * 7, completion()]

    assert ask(pauses := Pauses()) == "Copenhagen"

    assert pauses.taken == pytest.approx([40, 2, 4, 8, 16, 32, 60, 60], abs=1.9)
    told = Job.objects.get().thoughts[0]
    assert "too many requests" in told
    assert "asked again in 40 seconds" in told


def test_a_job_that_is_killed_as_it_waits_waits_only_for_the_rest(ask, llm, monkeypatch):
    llm.replies = [limited(300), completion()]
    with pytest.raises(Interrupted):
        ask(Pauses(kills=True))
    later = calls.time.time() + 200
    monkeypatch.setattr(calls, "time", SimpleNamespace(time=lambda: later))

    assert ask(pauses := Pauses()) == "Copenhagen"
    assert (pauses.taken, len(llm.bodies)) == ([pytest.approx(100, abs=20)], 2)


def test_waits_count_as_the_job_s_time(ask, llm):
    llm.replies = [limited(100)]

    with pytest.raises(ModelFailed, match=r"too many requests.*too little time") as failed:
        ask(pauses := Pauses(), seconds=290)

    assert (len(pauses.taken), len(llm.bodies)) == (2, 3)
    assert "rate limit" in failed.value.cure


def test_the_cure_is_kept_with_the_step(ask, llm):
    llm.replies = [error(401, "No")]

    for _ in range(2):
        with pytest.raises(ModelFailed) as failed:
            ask(Pauses())
        assert (failed.value.cure, len(llm.bodies)) == ("Check LLM_API_KEY.", 1)
