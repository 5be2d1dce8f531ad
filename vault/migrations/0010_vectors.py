from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("vault", "0009_withheld_text"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="record",
            name="is_embedded",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="record",
            name="sealed_vectors",
            field=models.BinaryField(default=b""),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                condition=models.Q(("is_embedded", False)),
                fields=["updated_at"],
                name="notes_to_embed",
            ),
        ),
    ]
