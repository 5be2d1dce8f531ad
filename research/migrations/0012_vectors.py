from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("research", "0011_digests_and_provenance"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="report",
            name="is_embedded",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="report",
            name="sealed_vectors",
            field=models.BinaryField(default=b""),
        ),
        migrations.AddIndex(
            model_name="report",
            index=models.Index(
                condition=models.Q(("is_embedded", False)),
                fields=["created_at"],
                name="reports_to_embed",
            ),
        ),
        # Counted again, so that "18500" finds "18,500".
        migrations.RunSQL("UPDATE research_report SET sealed_words = NULL", migrations.RunSQL.noop),
    ]
