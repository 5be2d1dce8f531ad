import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("research", "0007_tracking"), ("sharing", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="link",
            name="as_of",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AddField(
            model_name="link",
            name="report",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="research.report",
            ),
        ),
        migrations.AddField(
            model_name="link", name="sealed_page", field=models.BinaryField(default=b"")
        ),
    ]
