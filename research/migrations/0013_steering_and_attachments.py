import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("research", "0012_vectors")]

    operations = [
        migrations.AddField(
            model_name="attachment",
            name="job",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="attachments",
                to="research.job",
            ),
        ),
        migrations.AlterField(
            model_name="attachment", name="mime", field=models.CharField(blank=True, max_length=40)
        ),
        migrations.AlterField(
            model_name="attachment",
            name="mission_id",
            field=models.UUIDField(db_index=True, null=True),
        ),
        migrations.AddField(
            model_name="step", name="number", field=models.PositiveIntegerField(default=0)
        ),
    ]
