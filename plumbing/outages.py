"""Telling a locked or unreachable database from other failures, since waiting may mend it."""

import sqlite3
from collections.abc import Callable
from typing import Any

from django.db import InterfaceError, OperationalError, connection
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_noop

from plumbing import disk

DATABASE_DOWN = (OperationalError, InterfaceError)
LOCKED = gettext_noop("The site's database is locked by other work.")
UNREACHABLE = gettext_noop("The site cannot reach its database.")
CODE, STATUS = "database_unavailable", 503
HEADERS = {"Retry-After": "10", "Cache-Control": "no-store"}

_SQLITE = {
    sqlite3.SQLITE_BUSY: LOCKED,
    sqlite3.SQLITE_LOCKED: LOCKED,
    sqlite3.SQLITE_CANTOPEN: UNREACHABLE,
    sqlite3.SQLITE_IOERR: UNREACHABLE,
}
_POSTGRESQL_LOCKED = ("55P03", "40P01")  # a wait for a lock has timed out, or is a deadlock
_POSTGRESQL_GONE = ("08", "57P", "53300")  # the connection, a shutdown, or too many connections


def cause(error: BaseException | None) -> str:
    """A sentence in English, as for a log, or nothing if the error is of another kind."""
    if not isinstance(error, DATABASE_DOWN) or disk.caused(error):
        return ""
    if connection.vendor == "sqlite":
        return _SQLITE.get(getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF, "")
    state = getattr(error.__cause__, "sqlstate", None)  # only a server that answers gives one
    if state in _POSTGRESQL_LOCKED:
        return LOCKED
    return UNREACHABLE if state is None or state.startswith(_POSTGRESQL_GONE) else ""


def may_have_written(request: HttpRequest) -> bool:
    return getattr(request, "may_have_written", False)


class NotesWrites:
    """A request can have several transactions, so one that fails may already have had an effect."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        def note(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
            before = may_have_written(request)
            writes = sql.startswith(("INSERT", "UPDATE", "DELETE"))
            request.may_have_written = before or writes  # type: ignore[attr-defined]
            try:
                return execute(sql, *rest)
            except OperationalError as error:
                if cause(error) == LOCKED:  # unlike a lost connection, which leaves it open
                    request.may_have_written = before  # type: ignore[attr-defined]
                raise

        with connection.execute_wrapper(note):
            return self.get_response(request)
