import hashlib
from collections import defaultdict
from typing import Any

from django.db import migrations

from vault.migrations._sealed import Columns


def record_digests(apps: Any, schema_editor: Any) -> None:
    """Release 0.1.0 kept none. An id that is only an operator's guess gets none now."""
    columns, jobs = Columns(apps), apps.get_model("research", "Job").objects
    old = jobs.filter(upstream_digest="").exclude(sealed_upstream_id=b"")
    old = old.exclude(pending_call="identify")
    for job in list(old.only("owner", "sealed_upstream_id")):
        if upstream_id := columns.read(job, "upstream_id", empty=""):
            digest = hashlib.sha256(upstream_id.encode()).hexdigest()
            jobs.filter(pk=job.pk).update(upstream_digest=digest)


def record_provenance(apps: Any, schema_editor: Any) -> None:
    """A private job of release 0.1.0 may have been shown any earlier one of its mission."""
    columns, jobs = Columns(apps), apps.get_model("research", "Job").objects
    private_so_far: dict[Any, list[str]] = defaultdict(list)
    oldest_first = jobs.order_by("created_at").values_list("pk", "mission_id", "consent")
    for pk, mission_id, consent_id in list(oldest_first):
        job = jobs.only("owner", "sealed_order", "erased_at").get(pk=pk)
        order = columns.read(job, "order", empty={})
        earlier = private_so_far[mission_id] if consent_id and not job.erased_at else []
        if order is not None and order.get("draws_on") is None and (order or earlier):
            columns.write(job, "order", order | {"draws_on": earlier})
        if consent_id:
            private_so_far[mission_id].append(str(pk))


class Migration(migrations.Migration):
    dependencies = [("research", "0010_plain_names"), ("vault", "0001_initial")]

    operations = [
        migrations.RunPython(record_digests, migrations.RunPython.noop),
        migrations.RunPython(record_provenance, migrations.RunPython.noop),
    ]
