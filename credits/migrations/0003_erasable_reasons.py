"""Lets an entry's note be replaced by one fixed text, since a grant's reason can name a person.

All else about an entry stays as it is. The reasons of accounts that are already deleted go too.
"""

from importlib import import_module
from typing import Any

from django.db import migrations

before = import_module("credits.migrations.0002_guards")

NO_REASON = "By an operator"
KEPT = "id account_id kind amount job_id once_key actor_id created_at"
ONLY_ERASES = " AND ".join(
    [f"NEW.note = '{NO_REASON}'", *(f"NEW.{name} IS OLD.{name}" for name in KEPT.split())]
)

REMOVE = before.REMOVE
INSTALL = {
    "sqlite": [
        f"""CREATE TRIGGER entry_no_update BEFORE UPDATE ON credits_entry WHEN NOT ({ONLY_ERASES})
        BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END""",
        *before.INSTALL["sqlite"][1:],
    ],
    "postgresql": [
        f"""CREATE FUNCTION credits_entry_guard() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF TG_OP = 'UPDATE' AND NEW.note = '{NO_REASON}'
                AND to_jsonb(NEW) - 'note' = to_jsonb(OLD) - 'note' THEN
                RETURN NEW;
            ELSIF TG_OP <> 'INSERT' THEN
                RAISE integrity_constraint_violation USING MESSAGE = 'the ledger is append-only';
            ELSIF {before.UNMATCHED} THEN
                RAISE integrity_constraint_violation USING MESSAGE = 'a settlement must match its hold';
            END IF;
            RETURN NEW;
        END $$""",
        *before.INSTALL["postgresql"][1:],
    ],
}


def install(apps: Any, schema_editor: Any) -> None:
    before.remove(apps, schema_editor)
    for statement in INSTALL[schema_editor.connection.vendor]:
        schema_editor.execute(statement, None)


def go_back(apps: Any, schema_editor: Any) -> None:
    before.remove(apps, schema_editor)
    before.install(apps, schema_editor)


def erase_reasons_of_deleted_accounts(apps: Any, schema_editor: Any) -> None:
    entries = apps.get_model("credits", "Entry").objects.exclude(actor=None)
    theirs = entries.filter(account__user__erased_at__isnull=False)
    theirs.exclude(note="Opening credits").update(note=NO_REASON)


class Migration(migrations.Migration):
    dependencies = [("credits", "0002_guards")]
    operations = [
        migrations.RunPython(install, go_back),
        migrations.RunPython(erase_reasons_of_deleted_accounts, migrations.RunPython.noop),
    ]
