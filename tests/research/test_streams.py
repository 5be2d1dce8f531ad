"""Live thinking."""

import json
import threading

import pytest

from research.models import Job
from research.worker import streams
from simulator import Fault
from tests.real_site import eventually
from tests.support import SAMPLES, Person, needs_samples


@pytest.fixture(autouse=True)
def _impatient(monkeypatch, sim):
    monkeypatch.setattr(streams, "RECONNECT_SECONDS", 0.01)
    sim.hold()


def thoughts(job):
    return Job.objects.get(pk=job).thoughts


def listen_until(check):
    with streams.Listener() as listener:
        eventually(lambda: listener.listen(0.02) and check(), every=0)


def delta(words, event_id=None):
    summary = {"type": "thought_summary", "content": {"type": "text", "text": words}}
    return {"event_type": "step.delta", "index": 0, "delta": summary} | (
        {"event_id": event_id} if event_id else {}
    )


@pytest.mark.parametrize(
    "fault",
    [
        None,
        Fault.STREAM_CUT,
        Fault.STREAM_DROPS,
        Fault.STREAM_ERROR,
        Fault.STREAM_JUNK,
        Fault.STREAM_STALLS,
        Fault.STREAM_SILENT,
    ],
)
def test_thoughts_arrive_once_and_in_order_whatever_the_stream_does(
    ada, sim, work, monkeypatch, fault
):
    monkeypatch.setattr("research.providers.gemini.STREAM_IDLE_SECONDS", 0.5)
    if fault:
        sim.fail(fault)
    job = ada.ask()
    work.once()

    listen_until(lambda: len(thoughts(job)) >= 6)

    live = thoughts(job)
    assert ada.status(job) == "running"
    sim.finish()
    work.until_idle()
    assert thoughts(job) == live
    assert "Reading the brief" in ada.read(f"/research/{job}/")


def test_a_new_listener_resumes_after_the_stored_event_id(ada, sim, work):
    job = ada.ask()
    work.once()
    sim.replay_stream([delta("one"), delta("two", "e2"), delta("three")])
    listen_until(lambda: len(thoughts(job)) == 3)

    sim.replay_stream(
        [delta("only a replay has this"), delta("two", "e2"), delta("three"), delta("four")]
    )
    listen_until(lambda: "four" in thoughts(job))

    assert thoughts(job) == ("one", "two", "three", "four")


@pytest.mark.parametrize("ending", ["completed", "failed"])
def test_a_stream_never_decides_a_state(ada, sim, work, ending):
    job = ada.ask()
    work.once()
    sim.replay_stream(
        [{"event_type": "interaction.completed", "interaction": {"status": ending}}, delta("last")]
    )

    listen_until(lambda: thoughts(job))

    assert ada.status(job) == "running"


def test_the_page_is_sent_only_the_thoughts_that_it_lacks(ada, sim, work):
    job = ada.ask()
    work.once()
    sim.replay_stream([delta("Old news"), delta("**Heading**\n\n<script>alert(1)</script>")])
    listen_until(lambda: len(thoughts(job)) == 2)

    update = ada.read(f"/research/{job}/progress/", stage="running", seen=1)

    assert ("Old news" in update, "<script" in update, "seen=2" in update) == (False, False, True)
    assert "<strong>Heading</strong>" in update


@pytest.mark.slow
def test_two_hundred_streams_are_heard_by_one_thread(sim, work, settings):
    settings.MAX_RUNNING_JOBS, settings.DAILY_SPEND_CAP = 200, 60_000
    person = Person("busy", credits=60_000)
    for n in range(200):
        person.ask(f"Topic {n}")
    work.once()
    ours = set()

    def all_heard():
        # The simulator shares this process, and has a thread for each connection.
        now = {each for each in threading.enumerate() if "process_request" not in each.name}
        ours.update(each for each in now if not isinstance(each, threading.Timer))  # the keyring's
        return not Job.objects.filter(sealed_thoughts=b"").exists()

    before = set(threading.enumerate())
    listen_until(all_heard)

    assert Job.objects.filter(state="running").count() == 200
    assert len(ours - before) < 10, sorted(each.name for each in ours - before)


@needs_samples
def test_the_recorded_stream_replays_whole_when_cut_at_any_event(ada, sim, work):
    lines = (SAMPLES / "gemini/dr-stream-chart.jsonl").read_text().splitlines()
    events = [json.loads(line) for line in lines]
    summaries = [
        e["delta"]["content"]["text"]
        for e in events
        if e.get("delta", {}).get("type") == "thought_summary"
    ]
    expected = tuple(text.strip() for text in summaries)
    job = ada.ask()
    work.once()

    for cut in range(len(events) + 1):
        Job.objects.update(sealed_thoughts=b"", sealed_stream_cursor=b"")
        sim.replay_stream(events, cut_after=cut)

        listen_until(lambda: expected[-1] in thoughts(job))

        assert thoughts(job) == expected, cut
