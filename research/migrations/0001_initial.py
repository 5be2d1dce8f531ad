import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("vault", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="FileStore",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("label", models.CharField(max_length=100)),
                (
                    "name",
                    models.CharField(
                        max_length=200,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^fileSearchStores/[\\w-]+\\Z", "Use fileSearchStores/NAME."
                            )
                        ],
                    ),
                ),
            ],
            options={
                "verbose_name": "File Search store",
                "ordering": ["label"],
            },
        ),
        migrations.CreateModel(
            name="ProviderSettings",
            fields=[
                (
                    "id",
                    models.CharField(
                        editable=False, max_length=40, primary_key=True, serialize=False
                    ),
                ),
                ("price", models.PositiveIntegerField(help_text="Credits for one research job.")),
                (
                    "model",
                    models.CharField(blank=True, max_length=100, verbose_name="agent or model id"),
                ),
                ("plan_price", models.PositiveIntegerField(default=25)),
                (
                    "answer_price",
                    models.PositiveIntegerField(
                        default=10,
                        help_text="Credits for a question, a review or an inline pass over notes.",
                    ),
                ),
                ("answer_model", models.CharField(blank=True, max_length=100)),
                (
                    "input_rate",
                    models.PositiveIntegerField(
                        default=0, help_text="US cents per million tokens."
                    ),
                ),
                (
                    "output_rate",
                    models.PositiveIntegerField(
                        default=0, help_text="US cents per million tokens."
                    ),
                ),
                (
                    "search_rate",
                    models.PositiveIntegerField(
                        default=0, help_text="US cents per 1,000 searches."
                    ),
                ),
                ("paused_until", models.DateTimeField(blank=True, null=True)),
                ("failures_in_a_row", models.PositiveIntegerField(default=0, editable=False)),
                ("last_success_at", models.DateTimeField(editable=False, null=True)),
                ("last_failure_at", models.DateTimeField(editable=False, null=True)),
            ],
            options={
                "verbose_name": "provider",
            },
        ),
        migrations.CreateModel(
            name="Attachment",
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
                ("mission_id", models.UUIDField(db_index=True)),
                ("mime", models.CharField(max_length=40)),
                ("size", models.PositiveIntegerField()),
                ("sealed_name", models.BinaryField()),
                ("sealed_data", models.BinaryField()),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Duty",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=20)),
                ("cluster", models.CharField(blank=True, max_length=100)),
                ("holder", models.UUIDField(null=True)),
                ("renewed_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("name", "cluster"), name="one_duty")
                ],
            },
        ),
        migrations.CreateModel(
            name="Job",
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
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("research", "Research"),
                            ("plan", "Plan"),
                            ("notes", "Pass over notes"),
                            ("question", "Question"),
                            ("review", "Review"),
                        ],
                        default="research",
                        max_length=10,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("submitting", "Starting"),
                            ("running", "Running"),
                            ("completed", "Completed"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                            ("timed_out", "Timed out"),
                            ("lost", "Lost"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("provider_id", models.CharField(max_length=40, verbose_name="provider")),
                ("model", models.CharField(blank=True, max_length=100)),
                ("price", models.PositiveIntegerField()),
                ("is_deep", models.BooleanField(default=False)),
                ("auto_routed", models.BooleanField(default=False)),
                ("mission_id", models.UUIDField(db_index=True, null=True)),
                ("run_id", models.UUIDField(db_index=True, null=True)),
                ("comparison_id", models.UUIDField(db_index=True, null=True)),
                (
                    "reads_notes",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("mcp", "through the context server"),
                            ("inline", "as passages in the request"),
                        ],
                        max_length=6,
                    ),
                ),
                ("intent", models.CharField(blank=True, max_length=64)),
                ("asked", models.CharField(blank=True, max_length=64)),
                ("sealed_title", models.BinaryField(default=b"")),
                ("sealed_order", models.BinaryField(default=b"")),
                ("sealed_upstream_id", models.BinaryField(default=b"")),
                ("sealed_thoughts", models.BinaryField(default=b"")),
                ("sealed_stream_cursor", models.BinaryField(default=b"")),
                ("sealed_error_detail", models.BinaryField(default=b"")),
                ("due_at", models.DateTimeField(null=True)),
                ("claim_id", models.UUIDField(null=True)),
                (
                    "errand",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("cancel", "Cancel"),
                            ("delete", "Delete"),
                            ("recover", "Recover"),
                            ("identify", "Identify"),
                            ("usage", "Usage"),
                        ],
                        max_length=10,
                    ),
                ),
                ("tries", models.PositiveIntegerField(default=0)),
                ("parent_forgotten", models.BooleanField(default=False)),
                (
                    "cancelled_by",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("owner", "Owner"),
                            ("operator", "Operator"),
                            ("provider", "Provider"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "error_code",
                    models.CharField(blank=True, max_length=40, verbose_name="last error"),
                ),
                ("needs_attention", models.BooleanField(default=False)),
                ("plan_discarded", models.BooleanField(default=False)),
                ("recovered", models.BooleanField(default=False)),
                ("submitted_at", models.DateTimeField(null=True)),
                ("polled_at", models.DateTimeField(null=True, verbose_name="last poll")),
                ("finished_at", models.DateTimeField(null=True)),
                ("read_at", models.DateTimeField(null=True)),
                ("delete_upstream_at", models.DateTimeField(null=True)),
                ("erased_at", models.DateTimeField(null=True)),
                ("usage", models.JSONField(default=dict)),
                ("input_tokens", models.PositiveBigIntegerField(default=0)),
                ("output_tokens", models.PositiveBigIntegerField(default=0)),
                ("searches", models.PositiveBigIntegerField(default=0)),
                (
                    "consent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="vault.consent",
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
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="children",
                        to="research.job",
                    ),
                ),
                (
                    "replaced_by",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="research.job",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reply",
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
                ("sealed_body", models.BinaryField()),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reply",
                        to="research.job",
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
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Report",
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
                ("cut_short", models.BooleanField(default=False)),
                ("sealed_content", models.BinaryField()),
                ("sealed_search_suggestions", models.BinaryField(default=b"")),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="report",
                        to="research.job",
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
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Chart",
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
                ("number", models.PositiveIntegerField()),
                ("mime", models.CharField(max_length=20)),
                ("sealed_data", models.BinaryField()),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="charts",
                        to="research.report",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                fields=["-created_at", "-id"], name="research_jo_created_7167c4_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                fields=["owner", "-created_at"], name="research_jo_owner_i_8a47ed_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["owner", "asked"], name="research_jo_owner_i_6a297d_idx"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["state", "due_at"], name="research_jo_state_867eb4_idx"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["due_at"], name="research_jo_due_at_0dc4e8_idx"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                fields=["submitted_at", "price"], name="research_jo_submitt_8a9ecd_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                fields=["owner", "read_at", "-created_at"], name="research_jo_owner_i_28ff3c_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                fields=["owner", "kind", "-created_at", "erased_at"],
                name="research_jo_owner_i_e1b365_idx",
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                fields=["owner", "finished_at", "-created_at"],
                name="research_jo_owner_i_a8f272_idx",
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                condition=models.Q(("needs_attention", True)),
                fields=["finished_at"],
                name="jobs_to_attend",
            ),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("intent", ""), _negated=True),
                fields=("owner", "intent"),
                name="one_job_per_intent",
            ),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(
                        ("due_at__isnull", False),
                        ("finished_at", None),
                        ("state__in", ["queued", "submitting", "running"]),
                    ),
                    models.Q(
                        models.Q(("state__in", ["queued", "submitting", "running"]), _negated=True),
                        ("finished_at__isnull", False),
                    ),
                    _connector="OR",
                ),
                name="live_jobs_come_due",
            ),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("reads_notes", ""), ("consent__isnull", False), _connector="OR"
                ),
                name="notes_need_consent",
            ),
        ),
        migrations.AddConstraint(
            model_name="chart",
            constraint=models.UniqueConstraint(fields=("report", "number"), name="one_nth_chart"),
        ),
    ]
