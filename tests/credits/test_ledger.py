"""The database itself refuses what would break the ledger."""

import uuid

import pytest
from django.core.management import CommandError, call_command
from django.db import IntegrityError, connection
from django.db.models import F

from credits import ledger
from credits.models import NO_REASON, Account, Entry
from research.models import Job, Report
from tests.support import Person, Work

JOB = uuid.uuid4()


@pytest.fixture
def holder(db):
    person = Person("holder", credits=1000)
    ledger.hold(person.user, 300, job_id=JOB, note="")
    return person


def entry(person, kind, amount=300, job_id=JOB):
    Entry.objects.create(account_id=person.user.pk, kind=kind, amount=amount, job_id=job_id)


@pytest.mark.parametrize(("capture", "after"), [(True, (700, 0, 300)), (False, (1000, 0, 0))])
@pytest.mark.parametrize("again", [True, False])
def test_a_hold_is_settled_exactly_once(holder, capture, after, again):
    ledger.hold(holder.user, 300, job_id=(other := uuid.uuid4()), note="")
    ledger.settle(JOB, capture=capture)

    with pytest.raises(IntegrityError):
        ledger.settle(JOB, capture=again)

    ledger.settle(other, capture=False)
    assert holder.credits() == after


@pytest.mark.parametrize(
    "breach",
    [
        lambda person: Entry.objects.update(amount=1),
        lambda person: Entry.objects.update(note="Another reason"),
        lambda person: Entry.objects.update(note=NO_REASON, amount=1),
        lambda person: Entry.objects.update(note=NO_REASON, actor=person.user),
        lambda person: Entry.objects.all().delete(),
        lambda person: entry(person, "hold"),
        lambda person: entry(person, "capture", amount=301),
        lambda person: entry(person, "release", job_id=uuid.uuid4()),
        lambda person: entry(person, "grant"),
        lambda person: Account.objects.update(available=F("available") + 1),
        lambda person: Account.objects.update(available=-1, held=1001),
    ],
)
def test_the_database_refuses_a_breach(holder, breach):
    with pytest.raises(IntegrityError):
        breach(holder)

    assert (holder.credits(), Entry.objects.count()) == ((700, 300, 0), 2)


def test_the_migrations_leave_the_triggers_in_place(migrated_triggers, db):
    expected = {
        "sqlite": {"entry_no_update", "entry_no_delete", "entry_matches_hold"},
        "postgresql": {"entry_guard"},
    }
    assert migrated_triggers == expected[connection.vendor]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (
            lambda: Account.objects.update(granted=F("granted") + 5, spent=F("spent") + 5),
            "entries add up",
        ),
        (lambda: Job.objects.update(state="failed"), "is failed: expected"),
        (lambda: Report.objects.all().delete(), "has no report"),
    ],
)
def test_reconcile_exits_with_an_error_on_any_difference(db, clock, sim, capsys, damage, words):
    Person("ada").ask()
    Work(clock).until_idle()
    call_command("reconcile")

    damage()

    with pytest.raises(CommandError):
        call_command("reconcile")
    assert words in capsys.readouterr().out


def test_the_credits_page_shows_holds_entries_and_the_days_spending(ada, work):
    ada.ask("one")
    work.until_idle()
    ada.ask("two", provider="gemini-deep-research-max")

    page = ada.read("/credits/")

    assert "<dt>Available</dt><dd>3,200</dd>" in page
    assert 'two</a> <span class="meta">Deep Research Max</span>\n</span><span>1,500<' in page
    assert 'height="100.0"><title>10 Mar: 300 credits' in page
    assert [page.count(f"<td>{kind}</td>") for kind in ("Added", "Held", "Charged")] == [1, 2, 1]
