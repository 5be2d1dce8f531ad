"""An engine job survives a crash at any point, and repeats only the step that was under way."""

import threading
from collections import Counter

import pytest
from django.db import OperationalError

from accounts.models import Site
from operations import cleanup
from research.jobs import lifecycle
from research.models import Job, Report, Step
from research.worker import engine_jobs, journal, process, runner
from tests.model_server import faithful
from tests.proof import search
from tests.real_site import eventually
from tests.research.engine.conftest import QUESTION
from tests.support import database_dump, run_an_engine_job


class Crash(BaseException):
    pass


def crash_at(monkeypatch, number, error=Crash):
    """Instead of the nth commit under a job's lease. Returns the count of those so far."""
    real, commits = journal.holding, []

    def holding(job):
        commits.append(job)
        if len(commits) == number:
            raise error
        return real(job)

    for module in (journal, engine_jobs):
        monkeypatch.setattr(module, "holding", holding)
    return commits


@pytest.mark.slow
@pytest.mark.parametrize("driver", ["model", "capable"])
def test_a_crash_at_any_commit_gives_the_same_report(
    ada, work, web, pumps, model, monkeypatch, request, driver
):
    request.getfixturevalue(driver)
    monkeypatch.setattr(journal, "SIDE_BY_SIDE", 1)

    def run(crash):
        web.fetched.clear(), web.queries.clear(), model.calls.clear()
        job = ada.ask(QUESTION, provider="engine-quick")
        with monkeypatch.context() as patch:
            commits = crash_at(patch, crash)
            try:
                work.once()
            except Crash:
                assert "Borealis" not in database_dump()
                work.wait(seconds=30)
        calls = {"search": web.queries, "read": web.fetched, "model": model.calls}
        repeats = {kind for kind, made in calls.items() if max(Counter(made).values()) > 1}
        return Report.objects.get(job=job).content.text, repeats, len(commits)

    report, repeats, commits = run(crash=0)
    assert (repeats, commits > 12) == (set(), True)
    for crash in sorted({*range(1, commits, search.every(3)), commits}):
        again, repeats, _ = run(crash)
        assert (again, len(repeats) <= 1) == (report, True), crash


def test_a_lost_answer_is_asked_again_and_counted(ada, work, pumps, model, monkeypatch):
    job, keep = ada.ask(QUESTION, provider="engine-quick"), journal.Journal._keep

    def lose_the_draft(self, row, *more):
        if len(model.asked_to("write")) == 1:
            raise Crash
        keep(self, row, *more)

    monkeypatch.setattr(journal.Journal, "_keep", lose_the_draft)
    with pytest.raises(Crash):
        work.once()
    assert (ada.status(job), run_an_engine_job()) == ("running", False)  # its lease still holds
    work.wait(days=2)  # longer than any vendor's deadline

    assert [call.purpose for call in model.calls] == ["plan", "write", "write"]
    assert ada.job(job)["result"]["usage"]["model_calls"] == 3


def test_an_answer_outlasts_an_outage_of_the_database(ada, work, pumps, model, monkeypatch):
    def write(call):
        crash_at(monkeypatch, 1, OperationalError)
        return faithful(call)

    model.script["write"] = write
    job = ada.ask(QUESTION, provider="engine-quick")
    work.once()

    assert (ada.status(job), len(model.asked_to("write"))) == ("completed", 1)


def test_a_job_that_keeps_killing_its_worker_ends(ada, work, pumps, monkeypatch):
    job = ada.ask(QUESTION, provider="engine")
    for _ in range(engine_jobs.MAX_FRUITLESS_TRIES):
        with monkeypatch.context() as patch, pytest.raises(Crash):  # noqa: PT012
            crash_at(patch, 1)
            work.wait(seconds=30)
    work.wait(seconds=30)

    assert ada.job(job)["error"]["code"] == "engine_broke"


def test_cancelling_drops_a_slow_call_while_other_jobs_are_polled(ada, work, pumps, model):
    released = threading.Event()
    model.script["write"] = lambda call: released.wait(60) and faithful(call)
    slow, vendors = ada.ask(QUESTION, provider="engine"), ada.ask()

    with runner.Runner() as engine:
        eventually(lambda: engine.turn() or model.asked_to("write"))
        assert "Writing" in ada.read(f"/research/{slow}/")
        cleanup.clean()
        work.once()
        work.wait(seconds=11)
        assert (ada.status(slow), ada.status(vendors)) == ("running", "completed")

        ada.api("POST", f"/research/async/{slow}/cancel")
        eventually(lambda: engine.turn() or engine.is_idle)
    released.set()

    assert ada.status(slow) == "cancelled"
    assert not Step.objects.exists()
    assert not Report.objects.filter(job=slow).exists()


def test_a_worker_that_has_lost_its_lease_can_store_nothing(ada, work, pumps, model):
    job = ada.ask(QUESTION, provider="engine-quick")

    def write(call):
        with lifecycle.locked(job) as row:
            row.claim_id = None
        return faithful(call)

    model.script["write"] = write
    work.once()

    assert (ada.status(job), Report.objects.count()) == ("running", 0)


def test_a_paused_site_starts_no_engine_job(ada, work, web, pumps):
    job = ada.ask(QUESTION, provider="engine")
    Site.objects.update(paused=True)
    work.once()
    assert (ada.status(job), web.queries) == ("queued", [])

    Site.objects.update(paused=False)
    work.once()
    assert ada.status(job) == "completed"


def test_when_its_time_is_up_it_delivers_what_it_has_and_says_so(
    ada, work, web, pumps, model, monkeypatch
):
    job = ada.ask(QUESTION, provider="engine")
    with monkeypatch.context() as patch, pytest.raises(Crash):  # noqa: PT012
        patch.setattr(
            "research.engine.gathering.leads.next_searches", lambda *_: (_ for _ in ()).throw(Crash)
        )
        work.once()
    Step.objects.filter(kind="read").update(seconds=4000)
    work.wait(seconds=30)

    result = ada.job(job)["result"]
    assert "9,400 EUR" in result["answer"]["answer"]
    assert ["time ran out" in each for each in result["notices"]] == [True, True]
    assert model.asked_to("write") == []
    assert Job.objects.get().state == "completed"


def test_the_emergency_stop_holds_a_running_job_before_its_next_step(ada, work, web, pumps, model):
    web.on_fetch = lambda url: Site.objects.update(paused=True)
    job = ada.ask("How much does the Borealis heat pump cost?", provider="engine-quick")
    work.once()
    work.wait(hours=1)

    assert (ada.status(job), len(model.calls)) == ("running", 1)  # the plan
    assert "This goes on when that is lifted" in ada.read(f"/research/{job}/")
    assert not process.due().exists()

    web.on_fetch = lambda url: None
    Site.objects.update(paused=False)
    work.until_idle()
    assert (ada.status(job), len(model.calls)) == ("completed", 2)
