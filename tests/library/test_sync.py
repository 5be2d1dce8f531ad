"""`nightbrief sync`: a collection that follows a folder, and reports that go into it."""

import io
import os
import shutil

import frontmatter
import pytest
from django.core.management import CommandError, call_command

from library.management.commands import sync as command
from tests.support import database_dump
from vault import records, withholding
from vault.models import Record


@pytest.fixture
def vault(tmp_path):
    (root := tmp_path / "Vault").mkdir()
    (root / "Roof.md").write_text("The roof leaks.\nA tiler comes in May.\nIt is the north side.")
    (root / "Loan.md").write_text("Ten years.")
    (root / "film.mp4").write_bytes(b"?")
    (root / ".obsidian").mkdir()
    (root / ".obsidian/app.json").write_text("{}")
    return root


@pytest.fixture
def sync(ada, vault):
    def sync(*flags):
        call_command(
            "sync", "ada", str(vault), "--collection=Vault", *flags, stdout=(out := io.StringIO())
        )
        return out.getvalue()

    return sync


def notes():
    return {records.read(each).title: each for each in Record.objects.all()}


def bodies():
    return sorted(records.read(each).body for each in Record.objects.all())


def test_it_follows_edits_renames_and_deletions_and_leaves_other_notes(ada, vault, sync):
    ada.note("Typed", "In the browser.", collection="Vault")
    assert sync() == "2 added, 0 updated, 0 renamed, 0 deleted, 0 unchanged.\n"
    roof = notes()["Roof"].pk
    assert sync() == "0 added, 0 updated, 0 renamed, 0 deleted, 2 unchanged.\n"

    (vault / "House").mkdir()
    (vault / "Roof.md").rename(vault / "House/Attic.md")
    (vault / "Loan.md").write_text("Six years.")
    assert sync() == "0 added, 1 updated, 1 renamed, 0 deleted, 0 unchanged.\n"
    assert (notes()["Attic"].pk, "Six years." in bodies()) == (roof, True)
    (vault / "Loan.md").unlink()
    sync()

    assert set(notes()) == {"Attic", "Typed"}
    assert "Attic" not in database_dump()


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(vault, sync):
    sync()
    before = (vault / "Loan.md").stat()
    (vault / "Loan.md").write_text("Two years.")
    os.utime(vault / "Loan.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    sync()

    assert "Two years." in bodies()


@pytest.mark.parametrize("state", ["missing", "empty"])
def test_a_missing_or_empty_folder_deletes_nothing_until_it_is_told_to(vault, sync, state):
    sync()
    shutil.rmtree(vault)
    if state == "empty":
        vault.mkdir()

    with pytest.raises(CommandError, match="Nothing was"):
        sync("--reports=Reports")

    assert len(notes()) == 2
    vault.mkdir(exist_ok=True)
    assert "2 deleted" in sync("--force")


@pytest.mark.parametrize("way", ["edited", "renamed", "renamed and edited", "away and back"])
def test_a_note_that_is_never_shared_stays_so(vault, sync, way):
    sync()
    Record.objects.filter(pk=notes()["Roof"].pk).update(never_share=True)
    text = (vault / "Roof.md").read_text()
    (vault / "Roof.md").unlink()
    if way == "away and back":
        sync()
    (vault / ("Attic.md" if "renamed" in way else "Roof.md")).write_text(
        text + "\nMore." * ("edited" in way)
    )
    sync()

    screen = withholding.Screen.of(notes()["Loan"].owner_id)
    kept_back = {title: bool(screen.originals(each)) for title, each in notes().items()}
    assert kept_back == {"Loan": False, "Attic" if "renamed" in way else "Roof": True}


def test_a_note_that_was_edited_in_the_browser_is_never_lost(vault, sync):
    sync()
    for record in notes().values():
        records.write(record, records.Text(records.read(record).title, "Mine."))
        record.save()
    (vault / "Roof.md").write_text("Theirs.")
    (vault / "Loan.md").unlink()

    assert "both are kept" in sync()
    assert bodies() == ["Mine.", "Mine.", "Theirs."]


def test_an_earlier_import_of_the_folder_is_taken_over(vault, sync):
    call_command("import_notes", "ada", str(vault), "--collection=Vault", stdout=io.StringIO())
    (vault / "Loan.md").write_text("Six years.")

    assert sync() == "0 added, 1 updated, 0 renamed, 0 deleted, 1 unchanged.\n"


def test_reports_are_written_once_with_their_charts_and_never_come_back(ada, work, vault, sync):
    job = ada.ask("Tidal power")
    ada.note("Tides", "Tidal power is dear.")
    ada.start_mission("Tidal power", **ada.sharing("notes_only"))
    work.until_idle()

    sync("--reports=Reports")

    (file,) = (vault / "Reports").glob("*.md")
    (chart,) = (vault / "Reports/images").iterdir()
    assert frontmatter.load(file)["nightbrief_report"] == job
    assert f"](images/{chart.name})" in file.read_text()
    shutil.copy(file, vault / "Moved.md")
    file.write_text("My own words.")
    assert sync("--reports=Reports", "--private").count("Wrote") == 1
    assert (file.read_text(), set(notes())) == ("My own words.", {"Roof", "Loan", "Tides"})
    file.unlink()
    assert "Wrote" not in sync("--reports=Reports")
    with pytest.raises(CommandError, match="inside FOLDER"):
        sync("--reports=../Elsewhere")


def test_watching_follows_changes_and_outlasts_a_missing_folder(vault, sync, monkeypatch):
    away = vault.with_name("Away")
    steps = [
        lambda: vault.rename(away),
        lambda: None,
        lambda: away.rename(vault),
        lambda: (vault / "New.md").write_text("Fresh."),
        lambda: None,
    ]

    def sleep(seconds):
        if not steps:
            raise KeyboardInterrupt
        steps.pop(0)()

    monkeypatch.setattr(command.time, "sleep", sleep)
    sync("--watch")

    assert set(notes()) == {"Roof", "Loan", "New"}
