"""A process that can die or lose its database at any boundary, or be overtaken between them."""

from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from unittest import mock

import httpx
from django.db import OperationalError, connections

from research.providers import http

WRITES = ("INSERT", "UPDATE", "DELETE")
UNWINDING = ("ROLLBACK TO SAVEPOINT", "RELEASE SAVEPOINT")
OUTAGE = "the connection is lost"


class Killed(BaseException):
    pass


@dataclass(frozen=True)
class Crash:
    """Die at this boundary. Each commit and each HTTP call has one before it and one after."""

    at: int


@dataclass(frozen=True)
class Outage:
    """A sweep loses its database at this boundary of a commit, or at its next one, and lives on."""

    at: int


@dataclass(frozen=True)
class Meanwhile:
    """Something else happens in this gap: a moment at which the process holds no lock."""

    at: int
    event: str


class InlineThreads:
    """The sweep's pool without the scheduler's whims: a call leaves as soon as it is submitted."""

    def __init__(self, size):
        pass

    def submit(self, call, *arguments):
        answer = Future()
        try:
            answer.set_result(call(*arguments))
        except Exception as error:
            answer.set_exception(error)
        return answer

    def shutdown(self, **how):
        pass


class Process:
    def __init__(self, clock, overtake):
        self.clock, self.overtake = clock, overtake
        self.database = connections["default"]
        self.is_offline = self.is_running = self.is_dead = self.is_sweeping = False
        self.deaths = self.outages = 0
        self.outage_at = None  # the boundary at which the last one struck
        self.expect(None)

    def expect(self, mishap):
        self.mishap, self.boundaries, self.gaps = mishap, [], 0

    def run(self, action):
        """Whether the process lived to the end of the action."""
        self.is_running = True
        try:
            action()
        except Killed:
            self.deaths += 1
            return False
        finally:
            self.is_running = self.is_dead = False
        return True

    def sweep(self, step):
        """As the sweep's task does, try again after an outage. Another worker is back sooner."""
        try:
            with mock.patch.object(self, "is_sweeping", True):
                step()
        except OperationalError:
            if not self.outages:
                raise
            self._give_way("later work")
            step()

    @contextmanager
    def watching(self):
        database = self.database
        commit, set_autocommit, send = database.commit, database.set_autocommit, http._send

        def watched_commit():
            self._boundary("before commit")
            commit()
            self._boundary("after commit")

        def watched_begin(autocommit, **how):
            if not autocommit:
                self._gap()
            set_autocommit(autocommit, **how)

        def watched_send(client, method, *rest):
            assert not database.in_atomic_block, "a network call inside a transaction"
            self._gap()
            self._boundary(f"before {method}")
            if self.is_offline:
                raise httpx.ConnectError("offline")
            try:
                return send(client, method, *rest)
            finally:
                self._boundary(f"after {method}")

        with (
            mock.patch.object(database, "commit", watched_commit),
            mock.patch.object(database, "set_autocommit", watched_begin),
            # Whoever overtakes the process borrows its connection, and must leave it open.
            mock.patch.object(database, "close_if_unusable_or_obsolete"),
            mock.patch.object(http, "_send", watched_send),
            database.execute_wrapper(self._statement),
        ):
            yield

    def _statement(self, execute, sql, *rest):
        if self.is_dead and not sql.startswith(UNWINDING):
            raise Killed
        # The clock moves with the work and not with the machine's speed, so histories repeat.
        self.clock.shift(timedelta(microseconds=10))
        if self.database.in_atomic_block or sql.startswith("BEGIN"):
            return execute(sql, *rest)
        self._gap()
        if not sql.startswith(WRITES):
            return execute(sql, *rest)
        self._boundary("before commit")
        result = execute(sql, *rest)
        if "RETURNING" in sql and self.database.vendor == "sqlite" and self._is_fatal():
            rest[-1]["cursor"].fetchall()  # SQLite commits only once the rows have been read
        self._boundary("after commit")
        return result

    def _is_fatal(self):
        return self.is_running and self.mishap == Crash(len(self.boundaries))

    def _boundary(self, name):
        if self.is_dead or self._is_fatal():
            self.is_dead, self.mishap = True, None
            self.database.connection.rollback()
            self.database.run_on_commit = []
            raise Killed
        if not self.is_running:
            return
        self.boundaries.append(name)
        is_due = isinstance(self.mishap, Outage) and self.mishap.at < len(self.boundaries)
        if is_due and self.is_sweeping and name.endswith("commit"):
            self.mishap, self.outages = None, self.outages + 1
            self.outage_at = len(self.boundaries) - 1
            raise OperationalError(OUTAGE)

    def _gap(self):
        if not self.is_running or self.is_dead:
            return
        self.gaps += 1
        if isinstance(self.mishap, Meanwhile) and self.mishap.at == self.gaps - 1:
            self._give_way(self.mishap.event)

    def _give_way(self, event):
        self.is_running = False
        self.overtake(event)
        self.is_running = True
