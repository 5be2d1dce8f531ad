import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("vault", "0008_earlier_versions"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="grant",
            name="screened_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AddField(
            model_name="grant",
            name="stopped_ids",
            field=models.JSONField(default=list),
        ),
        migrations.CreateModel(
            name="WithheldText",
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
                ("record_id", models.UUIDField()),
                ("mission_id", models.UUIDField(null=True)),
                ("version", models.DateTimeField()),
                ("sealed_fingerprint", models.BinaryField(default=b"")),
                ("sealed_lifted", models.BinaryField(default=b"")),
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
                "constraints": [
                    models.UniqueConstraint(
                        fields=("record_id", "mission_id"), name="unticked_once"
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("mission_id", None)),
                        fields=("record_id",),
                        name="marked_once",
                    ),
                ],
            },
        ),
    ]
