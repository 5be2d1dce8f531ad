from datetime import timedelta
from typing import Any

from django.db import migrations, models
from django.db.models.functions import Concat


def adopt(apps: Any, schema_editor: Any) -> None:
    """Link used invitations to their accounts, and take their names out of admin's log."""
    users = apps.get_model("accounts", "User").objects.order_by("-date_joined")
    for each in apps.get_model("operations", "Invitation").objects.exclude(used_at=None):
        just_before = (each.used_at - timedelta(minutes=1), each.used_at)
        each.used_by = users.filter(date_joined__range=just_before).first()
        if each.used_by and each.used_by.erased_at:
            each.note = "a deleted account"
        each.save()
    entries = apps.get_model("admin", "LogEntry").objects.filter(content_type__model="invitation")
    entries.update(
        object_repr=Concat(
            models.Value("Invitation "), "object_id", output_field=models.TextField()
        )
    )


class Migration(migrations.Migration):
    dependencies = [
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("operations", "0003_invitations_users"),
    ]

    operations = [migrations.RunPython(adopt, migrations.RunPython.noop)]
