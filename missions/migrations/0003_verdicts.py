from typing import Any

from django.conf import settings
from django.db import migrations, models


def flag_runs_that_may_recover(apps: Any, schema_editor: Any) -> None:
    went_wrong = models.Q(state__in=["failed", "timed_out", "lost"]) | models.Q(recovered=True)
    jobs = apps.get_model("research", "Job").objects.filter(
        went_wrong, kind__in=["research", "notes"]
    )
    ended = apps.get_model("missions", "Run").objects.exclude(status="running")
    ended.filter(pk__in=jobs.values("run_id")).update(may_recover=True)


class Migration(migrations.Migration):
    dependencies = [
        ("missions", "0002_run_credits_left"),
        ("research", "0002_engine"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="mission",
            name="objective_changed_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="may_recover",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="sealed_reported_items",
            field=models.BinaryField(default=b""),
        ),
        migrations.AddField(
            model_name="run",
            name="verdict",
            field=models.CharField(
                blank=True,
                choices=[
                    ("news", "News"),
                    ("quiet", "Quiet"),
                    ("partial", "Partial"),
                    ("doubtful", "Doubtful"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("may_recover", True)), fields=["id"], name="runs_to_recover"
            ),
        ),
        migrations.RunPython(flag_runs_that_may_recover, migrations.RunPython.noop),
    ]
