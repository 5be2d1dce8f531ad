import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("vault", "0012_pictures"),
    ]

    operations = [
        migrations.AddField(
            model_name="importchange",
            name="removed",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="vault.removednote",
            ),
        ),
        migrations.AlterField(
            model_name="importchange",
            name="record",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="vault.record",
            ),
        ),
    ]
