"""A report's size has a limit, and no report is parsed while the database is locked."""

import pytest
from django.db import connection

from missions.changes import statements
from research.models import Job, Reply, Report
from research.providers import contract, http

SENTENCE = "The grant for heat pumps in Denmark is 17,000 kroner. "


@pytest.fixture
def polls(monkeypatch):
    sent, call = [], http.Api.call
    monkeypatch.setattr(http.Api, "call", lambda *args: sent.append(args[1]) or call(*args))
    return sent


@pytest.mark.parametrize("provider", ["gemini-deep-research", "gemini-grounding"])
def test_an_oversized_report_is_refunded_and_its_start_is_kept(ada, sim, work, provider):
    sim.say(SENTENCE * (contract.MAX_REPORT_CHARACTERS // len(SENTENCE) + 10))
    job = ada.ask(provider=provider)
    work.until_idle()

    text = Report.objects.get().content.text
    assert (len(text), text[: len(SENTENCE)]) == (1_000_000, SENTENCE)
    assert (ada.status(job), ada.credits(), Reply.objects.count()) == ("failed", (5000, 0, 0), 0)
    assert "1,000,000 characters" in Job.objects.get().explanation


def test_a_report_at_the_limit_is_whole(ada, sim, work, monkeypatch):
    first = ada.ask()
    sim.say(SENTENCE * 10)
    work.until_idle()
    size = len(Report.objects.get(job=first).content.text)
    monkeypatch.setattr(contract, "MAX_REPORT_CHARACTERS", size)

    sim.say(SENTENCE * 10)
    second = ada.ask("Another question")
    work.until_idle()

    assert ada.status(second) == "completed"


@pytest.mark.parametrize(
    ("provider", "fetches"), [("gemini-deep-research", 1), ("gemini-grounding", 0)]
)
def test_an_oversized_reply_ends_its_job_and_is_not_fetched_again(
    ada, sim, work, polls, monkeypatch, provider, fetches
):
    monkeypatch.setattr(http, "MAX_REPLY_BYTES", 20_000)
    sim.say(SENTENCE * 1000)
    job = ada.ask(provider=provider)
    work.until_idle()

    assert (ada.status(job), ada.credits(), sim.billed_runs) == ("failed", (5000, 0, 0), 1)
    assert polls.count("GET") == fetches
    assert "sent more than Nightbrief stores" in ada.read(f"/research/{job}/")


@pytest.mark.parametrize("review", ["always", "never"])
def test_no_report_is_parsed_inside_a_transaction(ada, work, monkeypatch, review):
    locked, parse = [], statements.parse
    monkeypatch.setattr(
        statements, "parse", lambda text: locked.append(connection.in_atomic_block) or parse(text)
    )

    mission = ada.start_mission(review=review, repeat="daily", at="06:00", run_now="on")
    work.until_idle()
    ada.submit(f"/missions/{mission.pk}/run/")
    work.until_idle()
    work.wait(days=1)
    work.until_idle()

    assert [run.status for run in mission.runs.all()] == ["completed"] * 3
    assert set(locked) == {False}
