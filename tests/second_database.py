"""Which tests CI repeats on PostgreSQL.

The run on SQLite notes each test's SQL, with the line of the product that sent it. PostgreSQL then
gets the tests marked `database`, and few enough others that it still sees all of that SQL.
"""

import hashlib
import json
import os
import re
import sys
from functools import cache
from pathlib import Path

import pytest
from django.db.backends.signals import connection_created

TESTS = Path(__file__).parent
PRODUCT, NOT_PRODUCT = str(TESTS.parent), (str(TESTS), sys.prefix)
VARYING = re.compile(r"(?:%s, )+|(?:, \(%s(?:, %s)*\))+|\d+")  # lists, rows and savepoints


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


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if folder := config.getoption("--repeat-sql"):
        marked = {item.nodeid for item in items if item.get_closest_marker("database")}
        wanted = covering(read_notes(folder), marked)
        config.hook.pytest_deselected(items=[item for item in items if item.nodeid not in wanted])
        items[:] = [item for item in items if item.nodeid in wanted]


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
        # A browser finds nothing on a second database that the other tests would miss.
        if self.statements and TESTS / "browser" not in item.path.parents:
            names = sorted({_name(*each) for each in self.statements.copy()})
            with self.file.open("a") as file:
                print(json.dumps([item.nodeid, self.queries, names]), file=file)
        return result


def _is_a_sender(code):
    is_ours = code.co_filename.startswith(PRODUCT) and not code.co_filename.startswith(sys.prefix)
    return is_ours and code.co_name != "only_row"  # which sends the query of its caller


@cache
def _name(file, line, sql):
    return hashlib.sha256(f"{file} {line} {VARYING.sub('', sql)}".encode()).hexdigest()[:12]


def read_notes(folder):
    """Each test's number of queries, which stands for its cost, and its statements."""
    lines = [line for file in folder.glob("*.jsonl") for line in file.read_text().splitlines()]
    if not lines:
        raise pytest.UsageError(f"{folder} has no notes. Run the tests with --note-sql first.")
    return {test: (queries, set(names)) for test, queries, names in sorted(map(json.loads, lines))}


def covering(notes, given):
    """The given tests, and then always the one that adds most statements for its cost."""
    chosen, missing = set(given), set().union(*(names for _, names in notes.values()))
    missing.difference_update(*(notes[test][1] for test in chosen & notes.keys()))
    while missing:
        best = max(notes, key=lambda test: len(notes[test][1] & missing) / notes[test][0])
        chosen.add(best)
        missing -= notes[best][1]
    return chosen
