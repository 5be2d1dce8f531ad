from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="last_deletion_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
    ]
