import logging
import os
import signal
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

from django.core.management.base import CommandError
from django.db import connection
from django.db.models import Q

from accounts.commands import NightbriefCommand, user_named
from accounts.errors import Refusal
from accounts.models import User
from accounts.rest import Caller
from operations import installation, people
from research import schemas
from research.jobs import exports, standalone
from research.models import Job, State
from research.reports import export
from research.reports.plain import plain_text
from research.worker import signals, sweep
from research.worker.runner import Runner

PROGRESS_SECONDS = 10


class Command(NightbriefCommand):
    help = "Run one job, with or without a running server, and write its report as Markdown."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("brief")
        parser.add_argument("--provider", metavar="ID")
        parser.add_argument(
            "--user",
            metavar="NAME",
            help="who pays (default: the only user, or the first operator)",
        )
        parser.add_argument(
            "-o",
            "--output",
            type=Path,
            metavar="FILE",
            help="write here, with charts: as Markdown, or as .html, .docx or .pdf",
        )

    def handle(
        self,
        brief: str,
        provider: str | None,
        user: str | None,
        output: Path | None,
        **options: Any,
    ) -> None:
        format = _format_of(output) if output else ""
        logging.getLogger("research").setLevel(logging.WARNING)
        installation.prepare()
        owner = user_named(user) if user else _default_user()
        job = standalone.start(Caller(owner), standalone.Ask(brief, provider))
        self.audit(f"Started job {job.pk}.", owner)
        self.tell(f"{job.provider.label}, for {job.price} credits of {owner}'s: job {job.pk}")
        job = self.follow(job)
        if result := schemas.result(job):
            if output:
                output.write_bytes(exports.as_file(job, format).data)
                self.tell(f"Wrote {output}")
            else:
                text = "\n\n".join(
                    [*(f"> {each}" for each in result.notices), result.answer.answer]
                )
                self.stdout.write(_printable(text))
        if job.state != State.COMPLETED:
            causes = job.error_detail if job.provider.runs_here else ""
            raise CommandError(_printable(f"{job.explanation} {causes}".strip()))

    def follow(self, job: Job) -> Job:
        """Sweep for this job alone. If a server's workers get to it first, that is just as good."""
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
                    sweep.end_overdue(mine.flights)
                    mine.launch()
                    engine.turn()
                    time.sleep(0.2)
                    mine.land(0)
                    job = standalone.latest(job)
                if job.state != told_state or time.monotonic() - told_at > PROGRESS_SECONDS:
                    told_state, told_at = job.state, time.monotonic()
                    self.tell(f"{job.elapsed} {job.status}")
                for step in job.thoughts[told_steps:] if job.provider.runs_here else ():
                    self.tell(_printable(plain_text(step).replace("\n", ": ", 1)))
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
        except sweep.DATABASE_DOWN:
            self.tell("The database does not answer. Waiting for it.")
            connection.close()
            time.sleep(1)

    def tell(self, text: str) -> None:
        with suppress(OSError):  # the terminal may have hung up
            self.stderr.write(text, style_func=str)


def _format_of(output: Path) -> str:
    """Checked first, so that nobody pays for a report that cannot be written."""
    if output.is_dir() or not os.access(output if output.exists() else output.parent, os.W_OK):
        raise Refusal(f"{output} cannot be written. Nothing was started.")
    suffix = output.suffix.lower().removeprefix(".")
    if suffix in ("docx", "pdf") and not export.documents_installed():
        raise Refusal('Word and PDF need pip install ".[documents]". Nothing was started.')
    return suffix if suffix in export.FORMATS else "md"


def _printable(text: str) -> str:
    """The text is a provider's or a page's, and must not drive the terminal."""
    return "".join(c for c in text if c in "\n\t" or not (c < " " or "\x7f" <= c <= "\x9f"))


def _default_user() -> User:
    if not User.objects.exists():
        return people.add_stand_in()
    active = User.objects.filter(is_active=True).order_by("pk")
    candidates = active if active.count() == 1 else active.filter(is_superuser=True)
    if chosen := candidates.first():
        return chosen
    raise Refusal("Say who pays with --user NAME.")
