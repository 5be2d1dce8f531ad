"""Jobs compute one at a time, by turns between people, and none can hold up the others for good."""

import threading
from functools import partial

import pytest

from research.worker import computing
from tests.real_site import eventually


@pytest.fixture
def turns():
    return computing.Turns()


def job(turns, work, owner=1):
    def run():
        with turns.taken(owner):
            work()

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return thread


def test_a_job_that_waited_for_the_web_goes_before_a_younger_one(turns):
    order, is_waiting, answered = [], threading.Event(), threading.Event()

    def older():
        with turns.given_up():
            is_waiting.set()
            answered.wait()
        order.append("older")

    threads = [job(turns, older)]
    is_waiting.wait()
    with turns.taken(1):
        threads.append(job(turns, lambda: order.append("younger")))
        eventually(lambda: len(turns._queue._waiting) == 1, every=0.01)
        answered.set()
        eventually(lambda: len(turns._queue._waiting) == 2, every=0.01)
        assert order == []
    for thread in threads:
        thread.join(60)
    assert order == ["older", "younger"]


def test_people_take_turns_however_many_jobs_one_of_them_has(turns):
    order, threads = [], []
    with turns.taken(1):
        for owner in (1, 1, 1, 2, 2, 3):
            threads.append(job(turns, partial(order.append, owner), owner))
            eventually(lambda: len(turns._queue._waiting) == len(threads), every=0.01)
    for thread in threads:
        thread.join(60)
    assert order == [2, 3, 1, 2, 1, 1]


def test_a_job_that_is_stopped_leaves_the_queue_without_a_place():
    queue, stop = computing.FairQueue(2), threading.Event()
    stop.set()
    first, second, third = (computing.Ticket(1) for _ in range(3))

    assert [queue.take(each, stop) for each in (first, second, third)] == [True, True, False]
    queue.give_back(first)
    assert queue.take(computing.Ticket(1), stop)


def test_a_stuck_job_loses_its_turn(monkeypatch):
    monkeypatch.setattr(computing, "LONGEST_TURN", 0.05)
    turns, went_on = computing.Turns(), threading.Event()
    with turns.taken(1):
        job(turns, went_on.set)
        assert went_on.wait(60)


def test_a_job_that_breaks_gives_its_turn_back(monkeypatch):
    monkeypatch.setattr(computing, "LONGEST_TURN", 3600)
    turns, went_on = computing.Turns(), threading.Event()
    with pytest.raises(ValueError, match="broke"), turns.taken(1):
        raise ValueError("broke")
    job(turns, went_on.set)
    assert went_on.wait(60)
