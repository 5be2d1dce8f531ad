"""Telling a full disk from other failures, since only an operator can mend it."""

import errno
import shutil
import sqlite3

from django.conf import settings
from django.utils.translation import gettext_noop

FULL = gettext_noop(
    "The server's disk is full, so nothing more can be saved. An operator needs to make room."
)
CODE, STATUS = "disk_full", 507
LEAST_BYTES = 2**20
_POSTGRESQL_DISK_FULL = "53100"


def free_bytes() -> int:
    """On the data folder's disk. That of a PostgreSQL server shows only in its errors."""
    return shutil.disk_usage(settings.DATA_DIR).free


def is_full() -> bool:
    return free_bytes() < LEAST_BYTES


def caused(error: BaseException | None) -> bool:
    seen = []
    while error is not None and error not in seen:
        sqlite_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if (
            getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
            or getattr(error, "sqlstate", None) == _POSTGRESQL_DISK_FULL
            or sqlite_code == sqlite3.SQLITE_FULL
            # This is all that SQLite says when it finds no room for its side files.
            or (sqlite_code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN) and is_full())
        ):
            return True
        seen.append(error)
        error = error.__cause__ or error.__context__
    return False


def or_else(error: BaseException, trouble: str) -> str:
    """For a log: the real cause, if it is the disk."""
    return "the disk is full" if caused(error) else trouble
