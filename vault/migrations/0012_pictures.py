import uuid

import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("vault", "0011_consent_for_a_question"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Pictures",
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
                ("sealed_scans", models.BinaryField()),
                (
                    "owner",
                    models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+"),
                ),
                (
                    "record",
                    models.ForeignKey("vault.record", models.CASCADE, null=True, related_name="+"),
                ),
                (
                    "removed",
                    models.ForeignKey(
                        "vault.removednote", models.CASCADE, null=True, related_name="+"
                    ),
                ),
            ],
            options={"abstract": False},
        ),
    ]
