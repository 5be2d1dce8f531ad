"""On a full disk, every place that someone looks says so."""

import errno
import io
import logging

import httpx
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client

from accounts.models import CommandEntry
from config.logs import DiscreetFormatter
from plumbing import disk
from plumbing.scratch import Scratch
from research.jobs import intake
from vault import importing, uploads
from vault.models import Import, ImportPart

FULL = "disk is full"


def database_is_full(*arguments, **options):
    """The error as each database really raises it."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("DO $$ BEGIN RAISE disk_full; END $$")
        (pages,) = cursor.execute("PRAGMA max_page_count = 1").fetchone()  # as many as it has
        (page_size,) = cursor.execute("PRAGMA page_size").fetchone()
        try:
            cursor.execute(f"CREATE TABLE filler AS SELECT zeroblob({pages * page_size})")
        finally:
            connection.connection.execute("PRAGMA max_page_count = 1073741823")


def no_space(*arguments):
    raise OSError(errno.ENOSPC, "No space left on device")


def upload(person, size=10):
    person.browser.raise_request_exception = False
    file = SimpleUploadedFile("Note.md", b"x" * size)
    return person.submit("/notes/import/", uploads=file, collection="Notes")


def test_the_api_and_the_log_name_it(ada, monkeypatch, caplog):
    monkeypatch.setattr(intake, "accept", database_is_full)

    response = Client(raise_request_exception=False).post(
        "/api/v1/research/async",
        {"query": "Heat pumps"},
        content_type="application/json",
        headers={"Authorization": f"Bearer {ada.token}"},
    )

    assert (response.status_code, response.json()["error"]["code"]) == (507, "disk_full")
    (record,) = [each for each in caplog.records if each.levelno == logging.ERROR]
    assert FULL in DiscreetFormatter().format(record)


def test_another_failure_is_not_blamed_on_the_disk(db):
    with pytest.raises(Exception, match="nowhere") as failure, connection.cursor() as cursor:
        cursor.execute("SELECT * FROM nowhere")

    assert not disk.caused(failure.value)
    assert "disk" not in Client().get("/healthz").json()


def test_healthz_doctor_and_a_waiting_import_name_it(ada, monkeypatch):
    page = upload(ada).redirect_chain[-1][0]
    assert FULL not in ada.read(page)
    monkeypatch.setattr(disk, "free_bytes", lambda: 4096)

    with pytest.raises(CommandError):
        call_command("doctor", stdout=(said := io.StringIO()))

    assert "is full, so nothing more can be saved" in said.getvalue()
    assert Client().get("/healthz").json()["disk"] is False
    assert FULL in ada.read(page)


def test_an_upload_that_does_not_fit_leaves_nothing_behind(ada, monkeypatch):
    add = uploads.add_part
    monkeypatch.setattr(uploads, "add_part", lambda *p: add(*p) if p[1] < 2 else database_is_full())

    response = upload(ada, size=3_000_000)

    assert (response.status_code, FULL in response.text) == (507, True)
    assert (Import.objects.count(), ImportPart.objects.count()) == (0, 0)


def test_an_import_that_fills_the_disk_stops_and_says_why(ada, work, monkeypatch):
    page = upload(ada).redirect_chain[-1][0]
    monkeypatch.setattr(importing, "_store", database_is_full)

    work.once()

    assert "The import stopped" in ada.read(page)
    assert FULL in ada.read(page)


def test_a_body_that_cannot_be_received_is_answered_in_words(server, monkeypatch):
    monkeypatch.setattr(Scratch, "write", no_space)

    response = httpx.post(f"{server}/notes/", headers={"Accept": "text/html"}, trust_env=False)

    assert (response.status_code, response.text) == (507, disk.FULL)


def test_a_backup_to_another_disk_succeeds(ada, tmp_path, monkeypatch):
    monkeypatch.setattr(CommandEntry.objects, "create", database_is_full)

    call_command("backup", tmp_path / "b.zip", stdout=io.StringIO(), stderr=(said := io.StringIO()))

    assert (tmp_path / "b.zip").exists()
    assert "The backup is whole" in said.getvalue()
    assert FULL in said.getvalue()
