from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery


def hide_briefs(apps: Any, schema_editor: Any) -> None:
    """No owner was shown what these boxes would put on the page."""
    reports = apps.get_model("research", "Report").objects.filter(job=OuterRef("job"))
    apps.get_model("sharing", "Link").objects.update(
        with_brief=False, with_comments=False, report=Subquery(reports.values("pk"))
    )


class Migration(migrations.Migration):
    dependencies = [("sharing", "0002_pages")]

    operations = [migrations.RunPython(hide_briefs, migrations.RunPython.noop)]
