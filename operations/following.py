"""What the commands share that start a job and see it through, with or without a server."""

import logging
import os
import signal
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from django.core.management.base import CommandError
from django.db import connection
from django.db.models import Q

from accounts.commands import NightbriefCommand, user_named
from accounts.models import User
from operations import installation, people
from plumbing.errors import Refusal
from plumbing.outages import DATABASE_DOWN
from research.jobs import standalone
from research.models import Job
from research.reports.plain import plain_text
from research.reports.spans import printable
from research.worker import signals, sweep
from research.worker.runner import Runner

PROGRESS_SECONDS = 10


class JobCommand(NightbriefCommand):
    def add_user_argument(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--user",
            metavar="NAME",
            help="who pays (default: the only user, or the first operator)",
        )

    def payer(self, name: str | None) -> User:
        logging.getLogger("research").setLevel(logging.WARNING)
        installation.prepare()
        return user_named(name) if name else _default_user()

    def follow(self, job: Job) -> Job:
        """Sweep for this job alone. If a server's workers get to it first, that is just as good."""
        self.audit(f"Started job {job.pk}.", job.owner)
        self.tell(f"{job.provider.label}, for {job.price} credits of {job.owner}'s: job {job.pk}")
        told_state, told_at, told_steps = "", 0.0, 0
        with (
            signals.put_off() as stops,
            sweep.Sweep(Q(pk=job.pk)) as mine,
            Runner(Q(pk=job.pk)) as engine,
        ):
            while job.is_live or not mine.is_idle:
                if stops:
                    self.leave(job, mine, stops)
                with self.outlasting_an_outage():
                    work_a_round(mine, engine, 0.2)
                    job = standalone.latest(job)
                if job.state != told_state or time.monotonic() - told_at > PROGRESS_SECONDS:
                    told_state, told_at = job.state, time.monotonic()
                    self.tell(f"{job.elapsed} {job.status}")
                for step in job.thoughts[told_steps:] if job.provider.runs_here else ():
                    self.tell(printable(plain_text(step).replace("\n", ": ", 1)))
                    told_steps += 1
        return job

    def leave(self, job: Job, mine: sweep.Sweep, stops: list[int]) -> NoReturn:
        """Only a third Ctrl-C gives up a paid request that has not been answered yet."""
        words = [
            "Waiting for the provider's answer to a paid request.",
            "Leaving now loses this job. You are refunded, but the provider may bill for it. "
            "Press Ctrl-C again to leave all the same.",
        ]
        said = 0
        while mine.creates:
            presses = max(1, stops.count(signal.SIGINT))
            if said < min(presses, len(words)):
                self.tell(words[said])
                said += 1
            elif presses > len(words):
                os._exit(128 + signal.SIGINT)  # an orderly exit would wait for the request's thread
            with self.outlasting_an_outage():
                mine.land(0.1)
        goes_on = "is kept" if job.provider.runs_here else "goes on at the provider"
        self.tell(f"The job {goes_on}. `nightbrief serve` will deliver it.")
        raise CommandError("Interrupted.", returncode=128 + stops[0])

    @contextmanager
    def outlasting_an_outage(self) -> Iterator[None]:
        """An answer in hand can hold a paid run's only id, so it waits for the database."""
        try:
            yield
        except DATABASE_DOWN:
            self.tell("The database does not answer. Waiting for it.")
            connection.close()
            time.sleep(1)

    def tell(self, text: str) -> None:
        with suppress(OSError):  # the terminal may have hung up
            self.stderr.write(text, style_func=str)


def work_a_round(vendors: sweep.Sweep, engine: Runner, seconds: float) -> None:
    sweep.end_overdue(vendors.flights)
    vendors.launch()
    engine.turn()
    time.sleep(seconds)
    vendors.land(0)


def _default_user() -> User:
    if not User.objects.exists():
        return people.add_stand_in()
    active = User.objects.filter(is_active=True).order_by("pk")
    candidates = active if active.count() == 1 else active.filter(is_superuser=True)
    if chosen := candidates.first():
        return chosen
    raise Refusal("Say who pays with --user NAME.")
