from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("vault", "0010_vectors")]

    operations = [
        migrations.AddField(
            model_name="consent", name="only_records", field=models.JSONField(null=True)
        ),
    ]
