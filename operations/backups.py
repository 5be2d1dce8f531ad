"""A backup is a zip: `manifest.json`, and a file of JSON lines for each table.

It names the migrations that its rows fit. A restore builds that schema, loads the rows and then
migrates on, so a backup opens in every later version and on either database. The manifest holds the
site keys, under the lock of the recovery code.
"""

import base64
import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model
from django.utils import timezone

from accounts.models import User
from operations import recovery_codes
from plumbing.errors import Refusal
from plumbing.transactions import snapshot
from vault import crypto, keyring, recovery

FORMAT = 1
BATCH = 50
# These matter only while the site runs, and tokens and grants must not come back to life.
LEFT_OUT = (
    *("axes.", "django_q.", "sessions.", "mcp_tokens.token", "vault.grant"),
    *("research.lease", "research.duty"),  # the same table, as older backups name it
)
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, crypto.CannotDecrypt)

Manifest = dict[str, Any]


def require_room_for(path: Path) -> None:
    if path.exists():
        raise Refusal(f"{path} exists already. Choose another name, so that no backup is lost.")
    if not os.access(path.parent, os.W_OK):
        raise Refusal(f"{path} cannot be written. Choose a folder that exists, and is yours.")


def back_up(path: Path, lock: recovery.Lock | None = None) -> Manifest:
    require_room_for(path)
    draft = tempfile.NamedTemporaryFile(dir=path.parent, prefix=".backup-", delete=False)  # noqa: SIM115
    try:
        with draft:
            with (
                zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
                snapshot(),
            ):
                manifest = _write(archive, lock)
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).rename(path)
    finally:
        Path(draft.name).unlink(missing_ok=True)
    return manifest


def load(path: Path, ask_for_code: Callable[[str], str]) -> Manifest:
    """Load a backup into an empty database. The site is paused from the moment that it has rows."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read("manifest.json"))
            _read(archive, manifest, ask_for_code)
            lock = _lock(manifest)
    except DAMAGE:
        raise Refusal(f"{path} is not a whole Nightbrief backup. Nothing was restored.") from None
    call_command("migrate", verbosity=0, interactive=False)
    if lock:
        recovery_codes.adopt(lock)
    return manifest


def _write(archive: zipfile.ZipFile, lock: recovery.Lock | None) -> Manifest:
    executor = MigrationExecutor(connection)
    applied = sorted(executor.loader.applied_migrations.keys() & executor.loader.graph.nodes.keys())
    master_ids, context_ids = keyring.ids_in_use()
    manifest: Manifest = {
        "format": FORMAT,
        "made_at": timezone.now().isoformat(),
        "migrations": applied,
        "master_keys": sorted(master_ids),
        "context_keys": sorted(context_ids),
    }
    if lock and (keys := recovery.held(master_ids, context_ids)):
        manifest["recovery"] = {"lock": asdict(lock), "keys": lock.close(keys)}
    archive.writestr("manifest.json", json.dumps(manifest, indent=2))
    for model in _tables(executor, applied):
        with archive.open(f"{model._meta.label_lower}.jsonl", "w", force_zip64=True) as file:
            for row in _rows(model):
                file.write(json.dumps(row, default=_encode).encode() + b"\n")
    return manifest


def _read(archive: zipfile.ZipFile, manifest: Manifest, ask_for_code: Callable[[str], str]) -> None:
    executor = MigrationExecutor(connection)
    migrations = [(app, name) for app, name in manifest["migrations"]]
    _check(executor, manifest, migrations)
    _get_keys(manifest, ask_for_code)
    graph = executor.loader.graph
    last = [
        n
        for n in migrations
        if not any(c.key in migrations and c[0] == n[0] for c in graph.node_map[n].children)
    ]
    executor.migrate(last)
    tables = _tables(executor, migrations)
    with transaction.atomic(), connection.cursor() as cursor:
        for model in tables:  # `migrate` may have filled some, such as the permissions
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
        for model in tables:
            with archive.open(f"{model._meta.label_lower}.jsonl") as file:
                while lines := list(islice(file, BATCH)):
                    model._base_manager.bulk_create(_decode(model, line) for line in lines)
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)
        site = next(model for model in tables if model._meta.label == "accounts.Site")
        site._base_manager.update_or_create(pk=1, defaults={"paused": True, "is_restoring": True})


def _check(
    executor: MigrationExecutor, manifest: Manifest, migrations: list[tuple[str, str]]
) -> None:
    unknown = sorted({app for app, _ in set(migrations) - executor.loader.graph.nodes.keys()})
    if manifest["format"] > FORMAT or unknown:
        raise Refusal(
            f"This backup needs a newer version, or an option that is off ({', '.join(unknown)})."
        )
    has_users = "accounts_user" in connection.introspection.table_names() and User.objects.exists()
    if has_users or executor.loader.applied_migrations.keys() - set(migrations):
        raise Refusal("This database is not empty. Restore into a new database or data folder.")


def _lock(manifest: Manifest) -> recovery.Lock | None:
    return recovery.Lock(**manifest["recovery"]["lock"]) if "recovery" in manifest else None


def _get_keys(manifest: Manifest, ask_for_code: Callable[[str], str]) -> None:
    ids = set(manifest["master_keys"]), set(manifest["context_keys"])
    if (lock := _lock(manifest)) and not recovery.held(*ids):
        recovery.install(lock.open(manifest["recovery"]["keys"], ask_for_code(lock.label)))
    keyring.require_keys(*ids)


def _tables(executor: MigrationExecutor, migrations: list[tuple[str, str]]) -> list[type[Model]]:
    apps = executor.loader.project_state(migrations).apps
    models = apps.get_models(include_auto_created=True)
    return [m for m in models if not m._meta.proxy and not m._meta.label_lower.startswith(LEFT_OUT)]


def _rows(model: type[Model]) -> Iterator[dict[str, Any]]:
    """In order of id, so that a hold comes before its settlement."""
    rows = model._base_manager.order_by("pk").values()
    batch = list(rows[:BATCH])
    while batch:
        yield from batch
        batch = list(rows.filter(pk__gt=batch[-1][model._meta.pk.attname])[:BATCH])


def _encode(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _decode(model: type[Model], line: bytes) -> Model:
    row = json.loads(line)
    return model(**{f.attname: f.to_python(row[f.attname]) for f in model._meta.concrete_fields})
