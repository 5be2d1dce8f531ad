"""One person may fill the engine, but nobody has to wait for that person's jobs to end."""

import threading
from collections import Counter

import pytest
from django.utils import timezone

from research.models import Job
from research.worker import claims, engine_jobs, runner
from tests.support import Person


@pytest.fixture
def engine(work, monkeypatch):
    """Its jobs run until they are cancelled."""

    def carry_out(job, reader, stop):
        with runner.turns.given_up():
            stop.wait(60)

    monkeypatch.setattr(engine_jobs, "carry_out", carry_out)
    before = set(threading.enumerate())
    with runner.Runner() as engine:
        yield engine
    for thread in set(threading.enumerate()) - before:
        thread.join(60)


def ask(person, count, provider="engine"):
    return [person.ask(f"Question {n}", provider=provider) for n in range(count)]


def running(engine):
    engine.turn()
    names = Counter(each.job.owner.username for each in engine.held)
    assert names.total() == Job.objects.filter(state="running").count()
    return names


def end(engine, person, jobs):
    for job in jobs:
        person.api("POST", f"/research/async/{job}/cancel")
        (held,) = [each for each in engine.held if str(each.job.pk) == job]
        held.stop.set()
        held.thread.join(60)


def test_a_newcomer_starts_at_once_and_gets_the_places_that_come_free(ada, ben, engine):
    adas = ask(ada, 10) + ask(ada, 8, "engine-max")
    assert running(engine) == {"ada": 12}

    ask(ben, 8)
    assert running(engine) == running(engine) == {"ada": 12, "ben": 1}

    end(engine, ada, adas[:10])
    assert running(engine) == {"ada": 6, "ben": 6}


def test_a_newcomer_passes_a_lane_that_one_person_has_filled(ada, ben, engine):
    ask(ada, 12)
    assert running(engine) == {"ada": 10}

    ask(ben, 3)
    assert running(engine) == {"ada": 10, "ben": 1}


def test_using_several_depths_gives_nobody_a_larger_share(ada, ben, engine, settings):
    settings.MAX_RUNNING_JOBS = runner.MAX_JOBS
    for provider in ("engine", "engine-max"):
        ask(ada, 8, provider)
    ask(ben, 8)

    assert running(engine) == {"ada": 6, "ben": 6}


def test_a_quick_answer_does_not_wait_behind_ones_own_research(ada, engine):
    ask(ada, 10), ask(ada, 2, "engine-max")
    running(engine)

    ask(ada, 3, "engine-quick")
    assert running(engine) == {"ada": 13}


def test_the_spare_places_are_few_and_survive_a_restart(ada, engine):
    ask(ada, 6), ask(ada, 6, "engine-max")
    running(engine)
    for n in range(claims.SPARE_PLACES + 2):
        ask(Person(f"guest{n}"), 1)

    assert running(engine).total() == running(engine).total() == 16

    Job.objects.update(due_at=timezone.now(), claim_id=None)
    with runner.Runner() as restarted:
        assert running(restarted).total() == 16


def test_an_operators_limit_of_one_job_at_a_time_is_kept(ada, ben, engine, settings):
    settings.MAX_RUNNING_JOBS = 1
    ask(ada, 2), ask(ben, 1)

    assert running(engine) == running(engine) == {"ada": 1}
