import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("research", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Mission",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("sealed_title", models.BinaryField(default=b"")),
                ("sealed_brief", models.BinaryField(default=b"")),
                (
                    "depth",
                    models.CharField(
                        choices=[
                            ("auto", "Auto"),
                            ("feeds", "Feeds"),
                            ("quick", "Quick"),
                            ("standard", "Standard"),
                            ("max", "Max"),
                        ],
                        default="standard",
                        max_length=10,
                    ),
                ),
                (
                    "provider_id",
                    models.CharField(blank=True, max_length=40, verbose_name="provider"),
                ),
                ("plan_first", models.BooleanField(default=False)),
                (
                    "review",
                    models.CharField(
                        choices=[
                            ("repeats", "When the mission repeats, except for feed scans"),
                            ("always", "After every run"),
                            ("never", "Never: a plain comparison is enough"),
                        ],
                        default="repeats",
                        max_length=10,
                    ),
                ),
                ("notes_only", models.BooleanField(default=False)),
                ("monthly_budget", models.PositiveIntegerField(null=True)),
                ("cron", models.CharField(blank=True, max_length=100)),
                ("every_hours", models.PositiveSmallIntegerField(null=True)),
                ("time_zone", models.CharField(default="UTC", max_length=64)),
                ("next_run_at", models.DateTimeField(db_index=True, null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("paused", "Paused"),
                            ("archived", "Archived"),
                        ],
                        default="active",
                        max_length=10,
                    ),
                ),
                ("pause_reason", models.CharField(blank=True, max_length=200)),
                ("failures_in_a_row", models.PositiveIntegerField(default=0)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("slot", models.DateTimeField(null=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("running", "Running"),
                            ("completed", "Completed"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                            ("skipped", "Skipped"),
                        ],
                        default="running",
                        max_length=10,
                    ),
                ),
                ("remark", models.TextField(blank=True)),
                ("fell_back", models.BooleanField(default=False)),
                ("jobs_handled", models.PositiveIntegerField(default=0)),
                ("sealed_findings", models.BinaryField(default=b"")),
                ("closed_steps", models.JSONField(default=list)),
                ("sealed_feedback", models.BinaryField(default=b"")),
                ("finished_at", models.DateTimeField(null=True)),
                ("seen_at", models.DateTimeField(null=True)),
                (
                    "mission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="missions.mission",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "report_job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="research.job",
                    ),
                ),
                (
                    "waiting_plan",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="research.job",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="mission",
            index=models.Index(
                fields=["owner", "-created_at"], name="missions_mi_owner_i_6467b0_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="mission",
            index=models.Index(
                fields=["-created_at", "-id"], name="missions_mi_created_42c333_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="mission",
            constraint=models.CheckConstraint(
                condition=models.Q(("state", "active"), ("next_run_at", None), _connector="OR"),
                name="only_active_missions_run",
            ),
        ),
        migrations.AddConstraint(
            model_name="mission",
            constraint=models.CheckConstraint(
                condition=models.Q(("cron", ""), ("every_hours", None), _connector="OR"),
                name="one_schedule",
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                fields=["mission", "-created_at"], name="missions_ru_mission_7bfda4_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                fields=["owner", "seen_at", "-created_at"], name="missions_ru_owner_i_49a0e4_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["status"], name="missions_ru_status_e16861_idx"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                fields=["-created_at", "-id"], name="missions_ru_created_62907f_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(fields=("mission", "slot"), name="one_run_per_slot"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "running")), fields=("mission",), name="one_live_run"
            ),
        ),
    ]
