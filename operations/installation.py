"""Making a database and its keys ready for use."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from operations import context_role, restoring
from vault import keyring

_ADVISORY_LOCK = 0x6E627266


def prepare() -> None:
    """Migrate, and make or check the keys. Several processes may start at once."""
    with exclusively():
        if has_pending_migrations():
            _let_a_new_file_shrink()
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        keyring.ensure_keys()
        restoring.settle()
        if settings.CONTEXT_PGPASS_FILE:
            context_role.install(Path(settings.CONTEXT_PGPASS_FILE))


def _let_a_new_file_shrink() -> None:
    """SQLite gives free space back only if it was told so before the first table."""
    if connection.vendor == "sqlite" and not connection.introspection.table_names():
        with connection.cursor() as cursor:
            cursor.executescript("PRAGMA auto_vacuum=INCREMENTAL; VACUUM")


def has_pending_migrations() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


@contextmanager
def exclusively() -> Iterator[None]:
    """A lock across all of the site's processes, which ends with the process that holds it."""
    if connection.vendor != "postgresql":
        with (settings.DATA_DIR / ".lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
        return
    holder = connection.copy()  # `migrate` may hand the usual connection back to the pool
    try:
        with holder.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])
    finally:
        holder.close()
