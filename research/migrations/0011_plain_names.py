from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("research", "0010_digests_and_provenance")]

    operations = [
        migrations.RenameModel("Duty", "Lease"),
        migrations.RenameField("job", "errand", "pending_call"),
    ]
