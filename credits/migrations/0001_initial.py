import django.db.models.deletion
import django.db.models.expressions
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Account",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("granted", models.PositiveBigIntegerField(default=0)),
                ("available", models.PositiveBigIntegerField(default=0)),
                ("held", models.PositiveBigIntegerField(default=0)),
                ("spent", models.PositiveBigIntegerField(default=0)),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            (
                                "granted",
                                django.db.models.expressions.CombinedExpression(
                                    django.db.models.expressions.CombinedExpression(
                                        models.F("available"), "+", models.F("held")
                                    ),
                                    "+",
                                    models.F("spent"),
                                ),
                            )
                        ),
                        name="account_adds_up",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("grant", "Added"),
                            ("withdrawal", "Withdrawn"),
                            ("hold", "Held"),
                            ("capture", "Charged"),
                            ("release", "Refunded"),
                        ],
                        max_length=10,
                    ),
                ),
                ("amount", models.PositiveBigIntegerField()),
                ("job_id", models.UUIDField(db_index=True, null=True)),
                ("once_key", models.CharField(blank=True, max_length=60)),
                ("note", models.CharField(blank=True, max_length=200)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "account",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="entries",
                        to="credits.account",
                    ),
                ),
                (
                    "actor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "entries",
                "indexes": [
                    models.Index(fields=["account", "-id"], name="credits_ent_account_525a6e_idx"),
                    models.Index(fields=["kind", "created_at"], name="credits_ent_kind_d1d2f5_idx"),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("amount__gt", 0)), name="entry_moves_credits"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("job_id", None), ("kind__in", ["grant", "withdrawal"])),
                            models.Q(
                                ("job_id__isnull", False),
                                ("kind__in", ["hold", "capture", "release"]),
                            ),
                            _connector="OR",
                        ),
                        name="holds_name_their_job",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("kind", "hold")),
                        fields=("job_id",),
                        name="one_hold_per_job",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("kind__in", ["capture", "release"])),
                        fields=("job_id",),
                        name="one_settlement_per_job",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("once_key", ""), _negated=True),
                        fields=("account", "once_key"),
                        name="granted_once",
                    ),
                ],
            },
        ),
    ]
