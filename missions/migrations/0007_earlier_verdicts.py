from typing import Any

from django.db import migrations

from vault.migrations._sealed import Columns


def judge_runs(apps: Any, schema_editor: Any) -> None:
    """Those of release 0.1.0, whose findings know neither doubts nor unread sources."""
    columns, runs = Columns(apps), apps.get_model("missions", "Run").objects
    old = runs.filter(status="completed", verdict="").exclude(sealed_findings=b"")
    for run in list(old.only("owner", "sealed_findings", "fell_back")):
        if findings := columns.read(run, "findings", empty=None):
            has_news = any(findings.get(name) for name in ("is_first", "new", "changed", "dropped"))
            without_news = "partial" if run.fell_back else "quiet"
            runs.filter(pk=run.pk).update(verdict="news" if has_news else without_news)


class Migration(migrations.Migration):
    dependencies = [("missions", "0006_tags_and_pins"), ("vault", "0001_initial")]

    operations = [migrations.RunPython(judge_runs, migrations.RunPython.noop)]
