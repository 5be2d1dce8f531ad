"""The profile ("kontext"): short answers about a person, by scope, stored as records."""

from django.db import transaction

from accounts.models import User
from vault import records
from vault.models import Record

COLLECTION = "Profile"
QUESTIONS = {
    "work": {
        "role": "What do you do, and for whom?",
        "field": "Which field or market do you work in?",
        "expertise": "What do you already know well?",
    },
    "goals": {
        "current": "What are you trying to achieve this year?",
        "decisions": "Which decisions are ahead of you?",
        "constraints": "Which limits must advice respect, such as budget, time or law?",
    },
    "preferences": {
        "style": "How do you like a report to be written?",
        "sources": "Which sources do you trust or distrust?",
    },
    "personal": {
        "place": "Where do you live and work?",
        "situation": "What else about your life should advice take into account?",
    },
}
FIELDS = {
    f"{scope}.{name}": question
    for scope, questions in QUESTIONS.items()
    for name, question in questions.items()
}


def answers(owner: User) -> dict[str, str]:
    return {field: records.read(record).body for field, record in _records(owner).items()}


@transaction.atomic
def save_answers(owner: User, given: dict[str, str]) -> None:
    """An empty answer deletes its record."""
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
                collection=records.collection_named(owner, COLLECTION),
            )
            records.write(record, records.Text(question, answer))
            record.save()
        elif record:
            records.delete(record)


def _records(owner: User) -> dict[str, Record]:
    found = Record.objects.filter(owner=owner, kind=Record.Kind.PROFILE)
    return {record.profile_field: record for record in found}
