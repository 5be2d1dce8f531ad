"""A fresh site with two people and its workers, checked after everything that happens to it."""

import logging
from contextlib import ExitStack, suppress
from copy import deepcopy
from datetime import UTC, datetime, timedelta
from functools import partial
from unittest import mock

import time_machine
from django.core.cache import cache
from django.test import override_settings
from django.utils import timezone

from missions import editing, sharing
from missions.models import Mission
from missions.running import runs
from missions.running.tick import tick
from notices.models import Channel
from plumbing.errors import Refusal
from research.jobs import lifecycle
from research.models import LIVE, Job
from research.worker import pending_calls, submission, sweep
from tests.support import Person, empty_database, saved_database
from vault import keyring
from vault.models import Consent

from . import promises
from .process import InlineThreads, Process
from .witness import WITHHELD, Witness

CREDITS = {"ada": 20_000, "ben": 1500}
EVENTS = ("again", "work", "stall", "cancel", "revoke", "delete")


class World:
    def __init__(self, sim, context_server=""):
        self.sim, self.witness = sim, Witness(sim)
        self.exits = ExitStack()
        enter = self.exits.enter_context
        sim.reset()
        empty_database()
        cache.clear()
        self.clock = enter(time_machine.travel(datetime(2027, 3, 10, 12, tzinfo=UTC), tick=False))
        enter(override_settings(MCP_PUBLIC_URL=context_server, MAX_RUNNING_JOBS=3))
        enter(mock.patch.object(sweep, "ThreadPoolExecutor", InlineThreads))
        enter(mock.patch.object(submission, "prepare", self.witness.stamping(submission.prepare)))
        enter(mock.patch.object(pending_calls, "run", self.witness.unstamping(pending_calls.run)))
        enter(mock.patch.object(logging.getLogger(), "handlers", [self.witness]))
        # Its timer is a real one. A key that is read again would move every later gap by one.
        enter(mock.patch.object(keyring, "_expire"))
        self.process = Process(self.clock, self._overtake)
        enter(self.process.watching())
        self.people = [self._add_person(name, credits) for name, credits in CREDITS.items()]
        self.workers = [sweep.Sweep(), sweep.Sweep()]

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.exits.close()

    def _add_person(self, name, credits):
        person = Person(name, credits)
        person.note("Tide pools", f"The tide pools by the pier hold planted{name} crabs.")
        person.note("More tide pools", f"These tide pools are {WITHHELD}.", collection="Drawer")
        channel = Channel(owner=person.user, kind="email", service="email", names_missions=True)
        channel.address = person.user.email
        channel.save()
        self.witness.granted[person.user.pk] = credits
        return person

    def saved(self):
        """A function that goes back to this moment, at which no worker may have a call in hand."""
        assert all(worker.is_idle for worker in self.workers)
        restore_rows, now = saved_database(), timezone.now()
        memories = [
            _saved(self.sim._backend, "runs", "creates", "billed", "_by_id"),
            _saved(self.witness, *self.witness.records),
            _saved(self.process, "boundaries", "gaps", "deaths", "outages", "outage_at"),
        ]

        def restore():
            self.sim.reset()
            cache.clear()
            restore_rows()
            for restore_memory in memories:
                restore_memory()
            for person in self.people:
                keyring.user_key(person.user.pk)  # as a process that has been at work has it
            self.workers = [sweep.Sweep(), sweep.Sweep()]
            self.clock.move_to(now)

        return restore

    def owner_of(self, row):
        return next(person for person in self.people if person.user.pk == row.owner_id)

    def check(self):
        promises.check(self.witness)

    def act(self, action, again=None):
        """Run it in a process that may die. Returns whether the process lived."""
        self._again = partial(_unless_refused, again or action)
        lived = self.process.run(partial(_unless_refused, action))
        if not lived:
            self.witness.crashed_on |= _ids(Job.objects.filter(state="submitting"))
        self.check()
        return lived

    def wait(self, seconds):
        self.clock.shift(timedelta(seconds=seconds))
        self.check()

    # Workers

    def launch(self, worker):
        self.process.sweep(sweep.end_overdue)
        self.process.sweep(worker.launch)

    def land(self, worker):
        flights = [each for each in worker.flights.values() if each.is_create]
        self.process.sweep(partial(worker.land, None))
        self.witness.known |= {each.job.pk for each in flights if not each.answer.exception()}

    def work(self):
        worker = sweep.Sweep()
        tick()
        self.launch(worker)
        self.land(worker)

    def round(self, seconds=11):
        self.clock.shift(timedelta(seconds=seconds))
        promises.access_ends(self.witness, promises.all_jobs())
        return self.act(self.work)

    # The ways in which a job is stopped. Each is noted first, since a crash may follow its commit.

    def note_cancels(self, by, **which):
        live = self.aside(lambda: _ids(Job.objects.filter(state__in=LIVE, **which)))
        getattr(self.witness, f"cancelled_by_{by}").update(live)

    def aside(self, look):
        """The test's own queries are no part of the process."""
        with mock.patch.object(self.process, "is_running", False):
            return look()

    def cancel(self, job, by):
        getattr(self.witness, f"cancelled_by_{by}").add(job.pk)
        if by == "owner":
            self.owner_of(job).api("POST", f"/research/async/{job.pk}/cancel")
        else:
            lifecycle.cancel_job(job, by=by)

    def cancel_run(self, run, by):
        self.note_cancels(by, run_id=run.pk)
        runs.cancel(run, by=by)

    def revoke(self, mission, by="owner"):
        self.note_cancels(by, consent__mission_id=mission.pk)
        given = self.aside(lambda: _ids(Consent.objects.filter(mission_id=mission.pk)))
        sharing.revoke(mission, by=by)
        self.witness.revoked |= given

    def delete(self, mission):
        self.note_cancels("owner", mission_id=mission.pk)
        named = self.aside(lambda: _ids(Job.objects.filter(mission_id=mission.pk)))
        self.witness.doomed.add(mission.pk)
        editing.delete(mission)
        self.witness.deleted |= named

    def delete_report(self, job):
        """Its page names the job and, for a report, its review and its questions.

        A question that was asked under an answer or a review belongs to the report too.
        """
        kinds = ("question", "review")
        about = Job.objects.filter(kind__in=kinds)
        named = found = {job.pk}
        while found and job.kind not in kinds:
            found = self.aside(partial(_ids, about.filter(parent__in=found)))
            named = named | found
        self.note_cancels("owner", pk__in=named)
        self.witness.doomed |= named
        editing.delete_report(job)
        self.witness.deleted |= named

    def _overtake(self, event):
        if event == "again":  # a double click, or a task that was delivered twice
            self._again()
        elif event == "work":
            self.work()
        elif event == "later work":  # after any back-off, and with its answers still to be saved
            self.wait(11)
            self.launch(self.workers[1])
        elif event == "stall":  # for longer than any lease
            self.wait(200)
            self.work()
        elif event == "cancel":
            for job in Job.objects.filter(state__in=LIVE).order_by("created_at"):
                self.cancel(job, "owner")
        elif event != "nothing":
            for mission in Mission.objects.order_by("created_at"):
                getattr(self, event)(mission)
        self.check()


def _unless_refused(action):
    # A mission can be deleted while a request for it is under way.
    with suppress(Refusal, Mission.DoesNotExist):
        action()


def _saved(holder, *names):
    values = deepcopy({name: getattr(holder, name) for name in names})
    return lambda: vars(holder).update(deepcopy(values))


def _ids(rows):
    return set(rows.values_list("pk", flat=True))
