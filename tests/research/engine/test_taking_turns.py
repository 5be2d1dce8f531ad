"""Jobs compute one at a time, oldest first, and none can hold up the others for good."""

import threading

import pytest

from research.worker import computing
from tests.real_site import eventually


@pytest.fixture
def turns():
    return computing.Turns()


def job(turns, work):
    def run():
        with turns.taken():
            work()

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return thread


def test_a_job_that_waited_for_the_web_goes_before_a_younger_one(turns):
    order, is_waiting, answered = [], threading.Event(), threading.Event()

    def older():
        with turns.lent():
            is_waiting.set()
            answered.wait()
        order.append("older")

    threads = [job(turns, older)]
    is_waiting.wait()
    with turns.taken():
        threads.append(job(turns, lambda: order.append("younger")))
        eventually(lambda: len(turns._waiting) == 1, every=0.01)
        answered.set()
        eventually(lambda: len(turns._waiting) == 2, every=0.01)
        assert order == []
    for thread in threads:
        thread.join(60)
    assert order == ["older", "younger"]


def test_a_stuck_job_loses_its_turn(turns, monkeypatch):
    monkeypatch.setattr(computing, "LONGEST_TURN", 0.05)
    went_on = threading.Event()
    with turns.taken():
        job(turns, went_on.set)
        assert went_on.wait(60)


def test_a_job_that_breaks_gives_its_turn_back(turns, monkeypatch):
    monkeypatch.setattr(computing, "LONGEST_TURN", 3600)
    went_on = threading.Event()
    with pytest.raises(ValueError, match="broke"), turns.taken():
        raise ValueError("broke")
    job(turns, went_on.set)
    assert went_on.wait(60)
