from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from research.engine.sources import pacing
from research.engine.sources.catalogue import Access, connect
from research.engine.sources.contract import Query, SourceFailed
from tests.environment import NOWHERE


@pytest.fixture
def waits(monkeypatch):
    """The clock stands still, and each wait is noted instead of slept."""
    noted = []
    monkeypatch.setattr(pacing, "time", SimpleNamespace(monotonic=lambda: 0, sleep=noted.append))
    return noted


def test_threads_ask_arxiv_three_seconds_apart_and_a_long_queue_is_refused(waits):
    def cause(_):
        with pytest.raises(SourceFailed) as failure:
            connect("arxiv", Access(f"{NOWHERE}/paced")).search(Query("heat"))
        return str(failure.value)

    with ThreadPoolExecutor(4) as threads:
        causes = list(threads.map(cause, range(12)))

    assert waits == list(range(0, 31, 3))
    assert causes.count("arXiv allows no more requests for now.") == 1


def test_only_so_many_requests_run_at_once(waits, monkeypatch):
    monkeypatch.setattr(pacing, "MAX_WAIT_SECONDS", 0)
    pace = pacing.Pace(at_once=2)

    with pace.turn(), pace.turn(), pytest.raises(pacing.NoTurn), pace.turn():
        pass
    with pace.turn():
        assert len(waits) == 3
