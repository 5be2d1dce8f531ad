"""Which tests CI repeats on PostgreSQL.

The run on SQLite notes each test's SQL, with the line of the product that sent it. PostgreSQL then
gets the tests marked `database`, and few enough others that it still sees all of that SQL.
"""

import hashlib
import json
import os
import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from django.db.backends.signals import connection_created

TESTS = Path(__file__).parent
PRODUCT, NOT_PRODUCT = str(TESTS.parent), (str(TESTS), sys.prefix)
VARYING = re.compile(r"(?<!= )(?:%s, )+|(?:, \(%s(?:, %s)*\))+|\d+")  # lists, rows and limits
UPDATE = re.compile(r"UPDATE (?P<table>\S+) SET (?P<columns>.*?)(?P<rows> WHERE .*|)")
COLUMN = re.compile(r', (?="\w+" = )')


def pytest_addoption(parser):
    parser.addoption("--note-sql", type=Path, metavar="FOLDER", help="note each test's SQL")
    parser.addoption(
        "--repeat-sql",
        type=Path,
        metavar="FOLDER",
        help="run only the tests marked `database`, and enough others to send all noted SQL",
    )


def pytest_configure(config):
    if folder := config.getoption("--note-sql"):
        config.pluginmanager.register(Noting(folder))
    if folder := config.getoption("--repeat-sql"):
        config.pluginmanager.register(Repeating(folder))


class Repeating:
    def __init__(self, folder):
        self.tests = covering(*read_notes(folder))
        self.files = {TESTS.parent / test.partition("::")[0] for test in self.tests}

    def pytest_ignore_collect(self, collection_path):
        return True if collection_path.is_file() and collection_path not in self.files else None

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config, items):
        config.hook.pytest_deselected(items=[e for e in items if e.nodeid not in self.tests])
        items[:] = [each for each in items if each.nodeid in self.tests]


class Noting:
    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.file = folder / f"{os.getpid()}.jsonl"
        self.statements, self.queries = set(), 0
        connection_created.connect(self._watch)

    def _watch(self, connection, **signal):
        if self._note not in connection.execute_wrappers:
            connection.execute_wrappers.insert(0, self._note)  # the others are popped off the end

    def _note(self, execute, sql, *rest):
        self.queries += 1
        frame = sys._getframe(1)
        while frame and not _is_a_sender(frame.f_code):
            frame = frame.f_back
        if frame and not frame.f_code.co_filename.startswith(NOT_PRODUCT):
            self.statements.add((frame.f_code.co_filename, frame.f_lineno, sql))
        return execute(sql, *rest)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item):
        self.statements, self.queries = set(), 0
        result = yield
        is_marked = bool(item.get_closest_marker("database"))
        # A browser finds nothing on a second database that the other tests would miss.
        if is_marked or (self.statements and TESTS / "browser" not in item.path.parents):
            names = sorted({name for each in self.statements.copy() for name in _names(*each)})
            with self.file.open("a") as file:
                print(json.dumps([item.nodeid, is_marked, self.queries, names]), file=file)
        return result


def _is_a_sender(code):
    is_ours = code.co_filename.startswith(PRODUCT) and not code.co_filename.startswith(sys.prefix)
    return is_ours and code.co_name != "only_row"  # which sends the query of its caller


@cache
def _names(file, line, sql):
    return [hashlib.sha256(f"{file} {line} {e}".encode()).hexdigest()[:12] for e in parts(sql)]


def parts(sql):
    """What PostgreSQL could refuse. A row is saved with ever new sets of the same columns."""
    sql = VARYING.sub("", sql) if "SAVEPOINT" not in sql else ""
    if not (update := UPDATE.fullmatch(sql)):
        return [sql] if sql else []
    return [f"{update['table']} {e} {update['rows']}" for e in COLUMN.split(update["columns"])]


def read_notes(folder):
    """Each test's number of queries, which stands for its cost, and its SQL. And the marked."""
    lines = [line for file in folder.glob("*.jsonl") for line in file.read_text().splitlines()]
    if not lines:
        raise pytest.UsageError(f"{folder} has no notes. Run the tests with --note-sql first.")
    rows = sorted(map(json.loads, lines))
    notes = {test: (queries, set(names)) for test, _, queries, names in rows if names}
    return notes, {test for test, is_marked, *_ in rows if is_marked}


def covering(notes, given):
    """The given tests, those alone in sending a statement, and then the best for their cost."""
    senders = Counter(name for _, names in notes.values() for name in names)
    alone = {test for test, (_, names) in notes.items() if any(senders[e] == 1 for e in names)}
    chosen = given | alone
    missing = set(senders).difference(*(notes[test][1] for test in chosen & notes.keys()))
    while gains := {t: len(n & missing) / cost for t, (cost, n) in notes.items() if n & missing}:
        best = max(gains, key=gains.get)
        chosen.add(best)
        missing -= notes[best][1]
        notes = {test: notes[test] for test in gains}
    return chosen
