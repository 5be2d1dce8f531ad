import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("vault", "0007_profile_collection"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ImportChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_addition", models.BooleanField()),
                ("columns", models.JSONField(default=dict)),
                ("left_as", models.CharField(max_length=64)),
                ("stays", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="RemovedNote",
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
                    "cause",
                    models.CharField(
                        choices=[
                            ("import", "an import"),
                            ("sync", "a sync"),
                            ("undo", "undoing an import"),
                            ("restore", "restoring another version"),
                        ],
                        max_length=10,
                    ),
                ),
                ("fingerprint", models.CharField(max_length=64)),
                ("columns", models.JSONField()),
                ("record_key", models.BinaryField()),
                ("sealed_content", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Version",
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
                    "cause",
                    models.CharField(
                        choices=[
                            ("import", "an import"),
                            ("sync", "a sync"),
                            ("undo", "undoing an import"),
                            ("restore", "restoring another version"),
                        ],
                        max_length=10,
                    ),
                ),
                ("fingerprint", models.CharField(max_length=64)),
                ("head", models.PositiveIntegerField(default=0)),
                ("tail", models.PositiveIntegerField(default=0)),
                ("sealed_part", models.BinaryField()),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="record",
            name="one_record_per_file",
        ),
        migrations.AddField(
            model_name="import",
            name="undone_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="record",
            name="lot",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(fields=["owner", "place"], name="vault_recor_owner_i_7313b6_idx"),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                fields=["owner", "imported_as"], name="vault_recor_owner_i_a51e2b_idx"
            ),
        ),
        migrations.AddField(
            model_name="importchange",
            name="job",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="changes",
                to="vault.import",
            ),
        ),
        migrations.AddField(
            model_name="importchange",
            name="record",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="vault.record"
            ),
        ),
        migrations.AddField(
            model_name="removednote",
            name="collection",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="vault.collection"
            ),
        ),
        migrations.AddField(
            model_name="removednote",
            name="owner",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="version",
            name="base",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="vault.version",
            ),
        ),
        migrations.AddField(
            model_name="version",
            name="owner",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="version",
            name="record",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="versions",
                to="vault.record",
            ),
        ),
        migrations.AddField(
            model_name="version",
            name="removed",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="versions",
                to="vault.removednote",
            ),
        ),
        migrations.AddField(
            model_name="importchange",
            name="before",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="vault.version",
            ),
        ),
        migrations.AddIndex(
            model_name="removednote",
            index=models.Index(
                fields=["collection", "fingerprint"], name="vault_remov_collect_f2fe8e_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("record__isnull", False), ("removed", None)),
                    models.Q(("record", None), ("removed__isnull", False)),
                    _connector="OR",
                ),
                name="a_version_has_one_note",
            ),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(
                fields=("record", "fingerprint"), name="one_version_per_text"
            ),
        ),
    ]
