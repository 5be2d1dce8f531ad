import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import pytest

from research.engine.sources import pacing
from research.engine.sources.catalogue import Access
from research.engine.sources.contract import Query, SourceFailed
from research.engine.sources.pacing import NoTurn, Pace
from tests.environment import NOWHERE


class Waits(threading.Event):
    """Notes each wait in place of taking it."""

    def __init__(self):
        super().__init__()
        self.noted = []

    def wait(self, timeout):
        self.noted.append(timeout)
        return self.is_set()


@pytest.fixture
def waits(monkeypatch):
    """The clock stands still."""
    monkeypatch.setattr(pacing, "time", SimpleNamespace(time=lambda: 1000))
    return Waits()


def take(pace, waits, turns=1):
    for _ in range(turns):
        with pace.turn(waits):
            pass


def test_arxiv_is_asked_three_seconds_apart_and_a_long_queue_is_refused(
    service, waits, monkeypatch
):
    monkeypatch.setattr("research.engine.sources.arxiv.SECONDS_APART", 3)
    service.answer(status=500)

    for _ in range(32):
        with pytest.raises(SourceFailed) as failure:
            service.connect("arxiv").search(Query("heat", stop=waits))

    assert waits.noted == list(range(0, 91, 3))
    assert str(failure.value) == "arXiv allows no more requests for now."


def test_only_so_many_requests_run_at_once():
    pace = Pace(Access(NOWHERE), at_once=2, max_wait=0.2)

    with pace.turn(), pace.turn(), pytest.raises(NoTurn), pace.turn():
        pass
    with pace.turn():
        pass


def test_another_process_s_requests_and_pauses_count(tmp_path):
    code = f"""
from pathlib import Path
from research.engine.sources.pacing import Access, Pace
pace = Pace(Access("a", folder=Path({str(tmp_path)!r})), at_once=3, requests=3, seconds=500)
with pace.turn(), pace.turn():
    pace.pause(200)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
    pace = Pace(Access("a", folder=tmp_path), at_once=1, requests=3, seconds=500, max_wait=900)

    take(pace, waits := Waits(), 2)

    assert waits.noted == pytest.approx([200, 500], abs=90)


@pytest.mark.parametrize("trouble", ["garbled", "no folder", "clock set back"])
def test_a_spoiled_schedule_stops_nobody(tmp_path, waits, trouble):
    folder = tmp_path / "gone" / "run" if trouble == "no folder" else tmp_path
    pace = Pace(Access("a", folder=folder), at_once=1, seconds=10)
    pace.pause(0)
    for file in tmp_path.glob("pace-*"):
        ahead = f'{{"starts": [{time.time()}], "paused_until": {time.time()}}}'
        file.write_text('{"sta' if trouble == "garbled" else ahead)

    take(pace, waits, 2)

    assert waits.noted == [0, 10]


def test_a_stopped_job_gives_its_turn_back(waits):
    pace, stopped = Pace(Access("a"), at_once=1, seconds=10), Waits()
    stopped.set()
    take(pace, waits)

    with pytest.raises(NoTurn):
        take(pace, stopped)
    take(pace, waits)

    assert waits.noted == [0, 10]
