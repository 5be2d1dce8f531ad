"""All that a site holds under encryption, opened."""

import hashlib

from django.apps import apps

from vault import audit, grants, records
from vault.models import AuditRow, Grant, Record
from vault.sealed import Sealed


def sealed_attributes():
    for model in apps.get_models():
        yield from ((model, n) for n, value in vars(model).items() if isinstance(value, Sealed))


def everything():
    """By kind and then by id. Empty values are left out, and bytes are given by their hash."""
    found = {}
    for model, name in sealed_attributes():
        attribute = getattr(model, name)
        values = {str(row.pk): getattr(row, name) for row in model.objects.all()}
        found[attribute.purpose] = {
            id: _hash(value)
            if attribute.kind is bytes
            else attribute.adapter.dump_python(value, mode="json")
            for id, value in values.items()
            if value
        }
    found["Record"] = {str(each.pk): vars(records.read(each)) for each in Record.objects.all()}
    found["AuditRow"] = {
        str(each.row.pk): [each.query, each.sent] for each in audit.read(AuditRow.objects.all())
    }
    found["Grant"] = {
        str(each.pk): len(grants.open_grant(each).records) for each in Grant.objects.all()
    }
    return found


def within(stored, opened):
    """Later versions may add fields to a stored value, but lose or change none."""
    if isinstance(stored, dict):
        return all(key in opened and within(value, opened[key]) for key, value in stored.items())
    if isinstance(stored, list):
        return len(stored) == len(opened) and all(map(within, stored, opened))
    return stored == opened


def _hash(data):
    return hashlib.sha256(data).hexdigest()
