"""Filling large tables by bulk inserts, with everything encrypted as the product does it."""

import math
import uuid
from dataclasses import replace
from datetime import datetime, timedelta
from unittest import mock

import numpy as np
from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone

from accounts.models import User
from benchmarks import replies
from benchmarks.prose import Writer
from credits.models import Account, Entry, EntryKind
from language import models
from missions.briefs import Brief
from missions.cell_states import TREND
from missions.changes.findings import Findings
from missions.models import Mission, Observation, Run
from missions.tracking import cells
from notices import outbox
from notices.models import Channel
from research.jobs.library import store_words
from research.models import Job, Order, Report, State
from research.tracking import values
from research.tracking.results import Sighting, Tracked
from research.tracking.tables import NO_TABLE, Column, Row, Type
from vault import keyring, records
from vault.models import Record

BATCH = 10_000
YEAR = timedelta(days=365)
PRICE = 300


def history(jobs: int, missions: int) -> None:
    """A year of ended jobs and their ledger entries, and weekly missions with a run each."""
    owner, writer = User.objects.get(), Writer(jobs)
    if connection.vendor == "sqlite":  # random ids touch every index page; this connection only
        connection.cursor().execute("PRAGMA cache_size = -300000")
    for start in range(0, jobs, BATCH):
        _store([_job(owner, writer, n, jobs) for n in range(start, min(start + BATCH, jobs))])
    made = [_mission(owner, writer, _moment(n, missions)) for n in range(missions)]
    with transaction.atomic():
        Mission.objects.bulk_create(made, BATCH)
        Run.objects.bulk_create(map(_run, made), BATCH)
    _analyse()


def library(reports: int) -> None:
    owner, writer = User.objects.get(), Writer(0)
    for start in range(0, reports, 100):
        numbers = range(start, min(start + 100, reports))
        jobs = [_job(owner, writer, n, reports, fails=False) for n in numbers]
        _store(jobs)
        stored = [Report(owner=owner, job=job) for job in jobs]
        for report in stored:
            report.content = replies.report(writer)
        Report.objects.bulk_create(stored)
    _analyse()


@transaction.atomic
@keyring.read_once()
def tracked_table(rows: int, columns: int, runs: int) -> str:
    """A mission whose every value has changed in each daily run. Returns its path."""
    owner, writer = User.objects.get(), Writer(0)
    table = NO_TABLE.with_parts(
        [Row(f"{writer.words(2)} {n}") for n in range(rows)],
        [Column(f"{writer.words(1)} {n}", Type.NUMBER, "EUR") for n in range(columns)],
    )
    mission = _mission(owner, writer, _moment(0, 1))
    mission.brief = replace(mission.brief, table=table)
    mission.save()
    made = [_run(mission) for _ in range(runs)]
    for number, run in enumerate(made):
        run.created_at = run.finished_at = run.slot = _moment(number, runs)
    for run in Run.objects.bulk_create(made)[-TREND - 1 :]:
        seen = [
            Sighting(
                row.key, column.key, value, "https://example.org/", "A page", writer.sentence()
            )
            for row in table.rows
            for column in table.columns
            if (value := values.read(str(writer.randint(100, 99_999)), column))
        ]
        changes, _ = cells.record(run, [Tracked(tuple(seen))])
        run.findings = Findings("", (), (), (), tracked=tuple(changes))
        run.save()
    for cell, state in cells.stored(mission).values():  # a cell itself keeps only its last values
        earlier = [
            Observation(owner=owner, cell=cell, run=r, created_at=r.created_at)
            for r in made[: -TREND - 1]
        ]
        for observation in earlier:
            observation.sighting = state.present
        Observation.objects.bulk_create(earlier)
    _analyse()
    return mission.get_absolute_url()


def count_words() -> None:
    store_words(600)


@transaction.atomic
def notices(addresses: list[str], each: int) -> None:
    """A person for each address, with so many notices due."""
    people = [User.objects.create(username=f"person{n}") for n in range(len(addresses))]
    for person, address in zip(people, addresses, strict=True):
        channel = Channel(owner=person, kind=Channel.Kind.APPRISE, service="JSON")
        channel.address = address
        channel.save()
    for number in range(each):
        for person in people:
            outbox.notify(person, key=str(number), text="A report is ready.", path="/")


def _moment(number: int, of: int) -> datetime:
    return timezone.now() - timedelta(hours=1) - YEAR * (1 - number / of)


def _job(owner: User, writer: Writer, number: int, of: int, *, fails: bool = True) -> Job:
    at = _moment(number, of)
    ended = at + timedelta(minutes=10)
    has_failed = fails and number % 50 == 0
    job = Job(
        owner=owner,
        state=State.FAILED if has_failed else State.COMPLETED,
        error_code="run_failed" if has_failed else "",
        provider_id="gemini-deep-research",
        price=PRICE,
        is_deep=True,
        asked=writer.randbytes(32).hex(),
        created_at=at,
        submitted_at=at,
        finished_at=ended,
        read_at=ended if number % 20 else None,
    )
    job.title, job.order = writer.words(6), Order(writer.paragraph(300))
    job.upstream_id = uuid.uuid4().hex
    return job


@transaction.atomic
def _store(jobs: list[Job]) -> None:
    Job.objects.bulk_create(jobs, 1000)
    Entry.objects.bulk_create(_entry(job, EntryKind.HOLD) for job in jobs)
    Entry.objects.bulk_create(
        _entry(job, EntryKind.CAPTURE if job.is_charged else EntryKind.RELEASE) for job in jobs
    )
    spent = sum(job.cost for job in jobs)
    Account.objects.update(available=F("available") - spent, spent=F("spent") + spent)


def _entry(job: Job, kind: str) -> Entry:
    return Entry(
        account_id=job.owner_id, kind=kind, amount=PRICE, job_id=job.pk, created_at=job.created_at
    )


def _mission(owner: User, writer: Writer, at: datetime) -> Mission:
    due = timezone.now() + timedelta(days=1)
    mission = Mission(owner=owner, created_at=at, every_hours=168, next_run_at=due)
    mission.title, mission.brief = writer.words(5), Brief(writer.paragraph(300))
    return mission


def _run(mission: Mission) -> Run:
    at = mission.created_at
    return Run(
        owner_id=mission.owner_id,
        mission=mission,
        status=Run.Status.COMPLETED,
        created_at=at,
        finished_at=at,
        seen_at=at,
    )


def _analyse() -> None:
    """Autovacuum would have done this during the year. Nothing does it for SQLite."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")


@transaction.atomic
def random_vectors() -> None:
    chance = np.random.default_rng(0)

    def embed(texts: list[str], **options: object) -> np.ndarray:
        return chance.normal(size=(len(texts), models.DIMENSIONS)) / math.sqrt(models.DIMENSIONS)

    with mock.patch.object(models, "embed", embed):
        for record in Record.objects.all():
            records.embed(record, math.inf)
