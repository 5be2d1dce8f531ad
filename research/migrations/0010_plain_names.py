from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("research", "0009_outdated_plans")]

    operations = [
        migrations.RenameModel("Duty", "Lease"),
        migrations.RenameField("job", "errand", "pending_call"),
    ]
