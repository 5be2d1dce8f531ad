"""Which recovery code the site has, and getting it to the operator once.

A log is often kept beside the backups, so a code that is made with no terminal is not printed.
It waits in a file beside the master key, where it gives away nothing more.
"""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from django.conf import settings
from django.db import connection

from operations.models import RecoveryLock
from vault import recovery
from vault.recovery import Lock
from vault.secret_files import create_secret

NONE = "This site has no recovery code. Run `nightbrief recovery_code`, and take a backup."
UNSEEN = (
    "Nobody has seen the recovery code yet, so losing this machine would make its backups "
    "unreadable. Run `nightbrief recovery_code`, and keep the code elsewhere."
)


def current() -> Lock | None:
    if RecoveryLock._meta.db_table not in connection.introspection.table_names():
        return None  # a backup may be taken before an upgrade's migrations
    row = RecoveryLock.objects.first()
    return Lock(**row.lock) if row else None


def adopt(lock: Lock) -> None:
    RecoveryLock.objects.update_or_create(pk=1, defaults={"lock": asdict(lock)})


def unseen() -> str:
    """The code that waits to be shown, unless the site has another by now."""
    code = _file().read_text().strip() if _file().exists() else ""
    lock = current()
    return code if not lock or lock.label == recovery.label_of(code) else ""


def leave_for_later() -> str:
    """Empty if the code cannot be written, or if the operator keeps the master key off the disk."""
    if not settings.MASTER_KEY:
        with suppress(OSError):
            return create_secret(_file(), recovery.new_code())
    return ""


def mark_seen() -> None:
    _file().unlink(missing_ok=True)


def presentation(code: str) -> str:
    return (
        f"Your recovery code, labelled {recovery.label_of(code)}, is:\n\n  {code}\n\n"
        "It is not shown again. With a backup, it opens everything on a new machine. Keep it "
        "away from this machine and from the backups, such as in a password manager."
    )


def _file() -> Path:
    return settings.KEYS_DIR / "unseen-recovery-code"
