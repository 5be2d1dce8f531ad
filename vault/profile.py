"""The profile ("kontext"): short answers about a person, by scope, stored as records."""

from django.db import transaction
from django.utils.translation import gettext_noop

from accounts.models import User
from plumbing.models import lock_person
from vault import records
from vault.models import Collection, Consent, Import, Record

COLLECTION = "Profile"
QUESTIONS = {
    "work": {
        "role": gettext_noop("What do you do, and for whom?"),
        "field": gettext_noop("Which field or market do you work in?"),
        "expertise": gettext_noop("What do you already know well?"),
    },
    "goals": {
        "current": gettext_noop("What are you trying to achieve this year?"),
        "decisions": gettext_noop("Which decisions are ahead of you?"),
        "constraints": gettext_noop(
            "Which limits must advice respect, such as budget, time or law?"
        ),
    },
    "preferences": {
        "style": gettext_noop("How do you like a report to be written?"),
        "sources": gettext_noop("Which sources do you trust or distrust?"),
    },
    "personal": {
        "place": gettext_noop("Where do you live and work?"),
        "situation": gettext_noop("What else about your life should advice take into account?"),
    },
}
HEADINGS = {
    "work": gettext_noop("Work"),
    "goals": gettext_noop("Goals"),
    "preferences": gettext_noop("Preferences"),
    "personal": gettext_noop("Personal"),
}
FIELDS = {
    f"{scope}.{name}": question
    for scope, questions in QUESTIONS.items()
    for name, question in questions.items()
}


def answers(owner: User) -> dict[str, str]:
    return {field: records.read(record).body for field, record in _records(owner).items()}


def collection_of(owner: User) -> Collection | None:
    """Answers from an earlier release or an import are in a collection without the flag."""
    own = Collection.objects.filter(owner=owner)
    answered = own.filter(records__kind=Record.Kind.PROFILE).order_by("records__created_at")
    return own.filter(is_profile=True).first() or answered.first()


@transaction.atomic
def save_answers(owner: User, given: dict[str, str]) -> None:
    """An empty answer deletes its record."""
    lock_person(owner.pk)
    home = collection_of(owner)
    if home is None:
        if not any(given.get(field, "").strip() for field in FIELDS):
            return
        home = records.collection_named(owner, COLLECTION)
    Collection.objects.filter(pk=home.pk).update(is_profile=True)
    _gather(home)
    existing = _records(owner)
    for field, question in FIELDS.items():
        record = existing.get(field)
        answer = given.get(field, "").strip()
        if record and records.read(record).body == answer:
            continue
        if answer:
            record = record or Record(
                owner=owner,
                kind=Record.Kind.PROFILE,
                profile_field=field,
                collection=home,
            )
            records.write(record, records.Text(question, answer))
            record.save()
        elif record:
            records.delete(record)


def _gather(home: Collection) -> None:
    """Move in the answers from other collections, unless that would change who may read them."""
    answers = Record.objects.filter(owner_id=home.owner_id, kind=Record.Kind.PROFILE)
    for other in Collection.objects.filter(pk__in=answers.values("collection")).exclude(pk=home.pk):
        if _shared_under(other) == _shared_under(home):
            answers.filter(collection=other).update(collection=home)
            if not (other.records.exists() or Import.objects.filter(collection=other).exists()):
                records.delete(other)


def _shared_under(collection: Collection) -> set[Consent]:
    return set(Consent.objects.live().filter(collections=collection))


def _records(owner: User) -> dict[str, Record]:
    found = Record.objects.filter(owner=owner, kind=Record.Kind.PROFILE)
    return {record.profile_field: record for record in found}
