"""Has `cleanup` erase the passages of notes that were deleted before this release.

It looks at the receipts of people who deleted something lately, and has the keys to do so.
"""

from typing import Any

from django.db import migrations
from django.utils import timezone


def note_deletions(apps: Any, schema_editor: Any) -> None:
    owners = apps.get_model("vault", "Receipt").objects.values("owner")
    people = apps.get_model("accounts", "User").objects.filter(pk__in=owners)
    people.update(last_deletion_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [
        ("operations", "0004_nameless_log"),
        ("accounts", "0002_last_deletion"),
        ("vault", "0001_initial"),
    ]

    operations = [migrations.RunPython(note_deletions, migrations.RunPython.noop)]
