from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("vault", "0003_repeated_reports"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="record",
            name="imported_once",
        ),
        migrations.AddField(
            model_name="import",
            name="added_beside",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="import",
            name="replaced",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="import",
            name="replaces",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="record",
            name="place",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(fields=["owner", "origin"], name="vault_recor_owner_i_b62669_idx"),
        ),
        migrations.AddConstraint(
            model_name="record",
            constraint=models.UniqueConstraint(
                condition=models.Q(("place", ""), _negated=True),
                fields=("owner", "place"),
                name="one_record_per_file",
            ),
        ),
    ]
