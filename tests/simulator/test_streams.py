from itertools import islice

import httpx
import pytest

from simulator import Fault
from tests.simulator.callers import events_in


def thoughts(events):
    return [event for event in events if event.get("delta", {}).get("type") == "thought_summary"]


def read_until(error, gemini, run_id, **options):
    seen = []
    with pytest.raises(error), gemini.lines(run_id, **options) as lines:
        seen.extend(events_in(lines))
    return seen


def test_a_held_run_streams_its_thoughts_and_then_its_report(sim, gemini):
    sim.hold()
    run_id = gemini.start()
    with gemini.lines(run_id) as lines:
        events = events_in(lines)
        early = thoughts(islice(events, 9))
        sim.finish()
        late = list(events)

    assert ["event_id" in thought for thought in early] == [False, True] * 3
    streamed = "".join(event.get("delta", {}).get("text", "") for event in late)
    assert streamed == gemini.text(gemini.poll(run_id).json())
    assert "usage" not in late[-1]["interaction"]


def test_thoughts_come_only_when_asked_for(gemini):
    assert thoughts(gemini.events(gemini.start(agent_config=None))) == []


def test_a_cancel_ends_the_stream(sim, gemini):
    sim.hold()
    run_id = gemini.start()
    with gemini.lines(run_id) as lines:
        gemini.cancel(run_id)
        assert list(events_in(lines))[-1]["interaction"]["status"] == "cancelled"


def test_an_unknown_event_id_is_refused(gemini):
    query = {"stream": "true", "last_event_id": "never"}
    assert gemini.poll(gemini.start(), params=query).status_code == 400


def test_a_cut_stream_ends_in_a_bare_error_array(sim, gemini):
    sim.fail(Fault.STREAM_CUT)
    with gemini.lines(gemini.start()) as lines:
        assert list(lines)[-1].startswith('[{"error"')


def test_a_dropped_stream_can_be_resumed(sim, gemini):
    sim.fail(Fault.STREAM_DROPS)
    run_id = gemini.start()
    before = read_until(httpx.RemoteProtocolError, gemini, run_id)
    after = gemini.events(run_id, last_event_id=before[-1]["event_id"])
    assert before + after == gemini.events(run_id)


def test_a_stream_error_does_not_fail_the_run(sim, gemini):
    sim.fail(Fault.STREAM_ERROR)
    run_id = gemini.start()
    assert gemini.events(run_id)[-1]["event_type"] == "error"
    assert gemini.status(run_id) == "completed"


def test_junk_comes_between_the_good_frames(sim, gemini):
    sim.fail(Fault.STREAM_JUNK)
    run_id = gemini.start()
    with gemini.lines(run_id) as junky, gemini.lines(run_id) as clean:
        assert set(junky) > set(clean)


@pytest.mark.parametrize(("fault", "count"), [(Fault.STREAM_STALLS, 2), (Fault.STREAM_SILENT, 0)])
def test_a_stream_can_stay_idle_though_the_run_is_over(sim, gemini, fault, count):
    sim.fail(fault)
    with gemini.lines(gemini.start()) as lines:
        events = events_in(lines)
        assert len(list(islice(events, count))) == count
        sim.reset()
        with pytest.raises(httpx.RemoteProtocolError):
            next(events)


def test_a_recorded_stream_is_cut_once_and_resumes(sim, gemini):
    recorded = [{"event_type": "step.stop", "index": index} for index in range(5)]
    recorded[1]["event_id"] = "second"
    sim.replay_stream(recorded, cut_after=3)
    run_id = gemini.start()

    assert read_until(httpx.RemoteProtocolError, gemini, run_id) == recorded[:3]
    assert gemini.events(run_id, last_event_id="second") == recorded[2:]
