"""Triggers that keep the ledger append-only, and tie each settlement to its hold.

SQLite drops a table's triggers when a migration rebuilds it, so such a migration must call
`install` again. A test fails if it does not.
"""

from typing import Any

from django.db import migrations

UNMATCHED = """NEW.kind IN ('capture', 'release') AND NOT EXISTS (
    SELECT 1 FROM credits_entry hold WHERE hold.kind = 'hold' AND hold.job_id = NEW.job_id
    AND hold.amount = NEW.amount AND hold.account_id = NEW.account_id)"""

INSTALL = {
    "sqlite": [
        """CREATE TRIGGER entry_no_update BEFORE UPDATE ON credits_entry
        BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END""",
        """CREATE TRIGGER entry_no_delete BEFORE DELETE ON credits_entry
        BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END""",
        f"""CREATE TRIGGER entry_matches_hold BEFORE INSERT ON credits_entry WHEN {UNMATCHED}
        BEGIN SELECT RAISE(ABORT, 'a settlement must match its hold'); END""",
    ],
    "postgresql": [
        f"""CREATE FUNCTION credits_entry_guard() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF TG_OP <> 'INSERT' THEN
                RAISE integrity_constraint_violation USING MESSAGE = 'the ledger is append-only';
            ELSIF {UNMATCHED} THEN
                RAISE integrity_constraint_violation USING MESSAGE = 'a settlement must match its hold';
            END IF;
            RETURN NEW;
        END $$""",
        """CREATE TRIGGER entry_guard BEFORE INSERT OR UPDATE OR DELETE ON credits_entry
        FOR EACH ROW EXECUTE FUNCTION credits_entry_guard()""",
    ],
}
REMOVE = {
    "sqlite": [
        f"DROP TRIGGER IF EXISTS entry_{name}"
        for name in ("no_update", "no_delete", "matches_hold")
    ],
    "postgresql": ["DROP FUNCTION IF EXISTS credits_entry_guard CASCADE"],
}


def install(apps: Any, schema_editor: Any) -> None:
    for statement in INSTALL[schema_editor.connection.vendor]:
        schema_editor.execute(statement, None)


def remove(apps: Any, schema_editor: Any) -> None:
    for statement in REMOVE[schema_editor.connection.vendor]:
        schema_editor.execute(statement, None)


class Migration(migrations.Migration):
    dependencies = [("credits", "0001_initial")]
    operations = [migrations.RunPython(install, remove)]
