"""django-q2's own schedules, so that a plain `qcluster` does all the work too, if more slowly."""

from typing import Any

from django.db import migrations

SCHEDULES = {
    "operations.tasks.pulse": {"schedule_type": "I", "minutes": 1},
    "operations.tasks.housekeeping": {"schedule_type": "I", "minutes": 15},
}


def add(apps: Any, schema_editor: Any) -> None:
    for task, when in SCHEDULES.items():
        apps.get_model("django_q", "Schedule").objects.create(name=task, func=task, **when)


def remove(apps: Any, schema_editor: Any) -> None:
    apps.get_model("django_q", "Schedule").objects.filter(func__in=SCHEDULES).delete()


class Migration(migrations.Migration):
    dependencies = [
        ("django_q", "0019_alter_task_options_alter_ormq_key_alter_ormq_lock_and_more"),
        ("operations", "0001_initial"),
    ]
    operations = [migrations.RunPython(add, remove)]
