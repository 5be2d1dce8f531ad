from typing import Any

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def mark_jobs(apps: Any, schema_editor: BaseDatabaseSchemaEditor) -> None:
    jobs = apps.get_model("research", "Job").objects
    for connection in apps.get_model("assistants", "Connection").objects.all():
        jobs.filter(pk__in=connection.job_ids).update(assistant=str(connection.token_id))


class Migration(migrations.Migration):
    dependencies = [("assistants", "0001_initial"), ("research", "0008_daily_limits")]

    operations = [
        migrations.RunPython(mark_jobs, migrations.RunPython.noop),
        migrations.RemoveField(model_name="connection", name="job_ids"),
    ]
