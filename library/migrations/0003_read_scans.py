from typing import Any

from django.db import migrations


def read_again(apps: Any, schema_editor: object) -> None:
    """A file that gave no note may be a scan, which can be read now."""
    files = apps.get_model("library", "SyncedFile").objects
    for row in list(files.exclude(stamp="")):
        if not row.records:
            files.filter(pk=row.pk).update(stamp="unread", content="")


class Migration(migrations.Migration):
    dependencies = [("library", "0002_synced_folder")]
    operations = [migrations.RunPython(read_again, migrations.RunPython.noop)]
