"""Promise 22: what an import or a sync replaces can be brought back, and an import undone."""

import io
import json
import re
import zipfile
from datetime import date

import pytest
from django.core.management import call_command

from operations import cleanup
from tests.forms import OpenForm
from tests.mcp_clients import call
from tests.support import database_dump
from tests.vault.test_reimporting import bodies, bring, everything  # noqa: F401
from vault import importing, profile, records, undoing, versions
from vault.models import Import, Record, RemovedNote, Version

FIRST = {"Goals.md": "Insulate the Zebraplum roof", "Review.md": "A wet year"}
SECOND = {"Goals.md": "Buy a heat pump", "Review.md": "A wet year", "Loan.md": "Ten years"}


def note(title):
    (found,) = [each for each in Record.objects.all() if records.read(each).title == title]
    return found


def edit(person, title, **changes):
    OpenForm(person, f"/notes/{note(title).pk}/edit/", "title").send(**changes)


def earlier(title):
    return [versions.read(each).body for each in versions.earlier(note(title))]


def undo_last(person):
    return person.submit(f"/notes/import/{Import.objects.latest('created_at').pk}/undo/").text


def removed_together(person):
    return {"at": re.search(r'name="at" value="(.*?)"', person.read("/notes/removed/"))[1]}


@pytest.fixture
def replaced(bring):  # noqa: F811
    bring({"a.zip": FIRST})
    bring({"a.zip": SECOND})
    return Version.objects.get()


def test_a_replaced_text_is_on_its_notes_page_and_is_restored_once(ada, replaced):
    assert "Insulate the Zebraplum roof" in ada.read(note("Goals").get_absolute_url())
    assert "Insulate the Zebraplum roof" in ada.read(replaced.get_absolute_url())

    pages = [ada.submit(f"/notes/versions/{replaced.pk}/restore/").text for _ in range(2)]

    assert ("Restored." in pages[0], "already holds" in pages[1]) == (True, True)
    assert (FIRST["Goals.md"] in bodies(), earlier("Goals")) == (True, ["Buy a heat pump"])


def test_restoring_keeps_what_was_typed_since_and_the_mark(ada, replaced):
    edit(ada, "Goals", body="Typed", never_share="on")

    ada.submit(f"/notes/versions/{replaced.pk}/restore/")

    assert (earlier("Goals"), note("Goals").never_share) == (["Typed"], True)


def test_an_earlier_version_is_sealed_and_reaches_no_token_or_search(ada, replaced, server):
    mission = ada.start_mission(repeat="daily", at="06:00", **ada.sharing())

    def found(word):
        token = ada.api("POST", "/me/ai-mission-mcp-token", {"missionId": str(mission.pk)}).json()
        results = call(f"{server}/mcp/context", token["token"], "search_notes", query=word)
        pages = [ada.read(f"{path}?q={word}") for path in ("/notes/", "/library/")]
        return [bool(results["results"]), *(str(note("Goals").pk) in page for page in pages)]

    assert (found("pump"), found("Zebraplum")) == ([True] * 3, [False] * 3)
    undo_last(ada)
    assert (found("pump"), found("Zebraplum")) == ([False] * 3, [True] * 3)
    assert not re.search("Zebraplum|Buy a heat|Ten years", database_dump())


def test_an_undo_puts_everything_back_and_can_itself_be_taken_back(ada, bring):  # noqa: F811
    bring({"a.zip": FIRST | {"Day.md": "---\ntype: journal\ndate: 2027-03-01\n---\nRain"}})
    before = everything(ada)
    bring({"a.zip": SECOND | {"Day.md": "Rain"}})
    loan = note("Loan").pk

    assert "This import was undone" in undo_last(ada)

    assert (everything(ada), note("Day").date) == (before, date(2027, 3, 1))
    assert earlier("Goals") == ["Buy a heat pump"]
    ada.submit("/notes/removed/restore/", **removed_together(ada))
    assert "Nothing of this import is left to undo" in undo_last(ada)
    assert note("Loan").pk == loan


def test_after_an_undo_either_zip_can_be_imported_again(ada, bring, replaced):  # noqa: F811
    undo_last(ada)

    assert "0 added, 0 updated, 2 unchanged" in bring({"a.zip": FIRST})
    assert "1 added, 1 updated, 1 unchanged" in bring({"a.zip": SECOND})


@pytest.mark.parametrize("change", [{"body": "Typed"}, {"collection": "Elsewhere"}])
def test_an_undo_leaves_and_lists_what_was_changed_since(ada, replaced, change):
    for title in ("Goals", "Loan"):
        edit(ada, title, **change)
    before = everything(ada)

    page = undo_last(ada)

    assert (everything(ada), "2 left as they are" in page) == (before, True)


def test_an_undo_brings_back_an_edit_that_replace_overwrote(ada, bring):  # noqa: F811
    bring({"a.zip": FIRST})
    edit(ada, "Goals", body="Typed")
    bring({"b.zip": SECOND}, replace="on")

    undo_last(ada)

    assert bodies() == ["A wet year", "Typed"]


def test_an_interrupted_undo_goes_on(ada, bring, monkeypatch):  # noqa: F811
    bring({"a.zip": SECOND})
    monkeypatch.setattr(undoing.removals, "AT_ONCE", 2)
    job = Import.objects.get()
    with monkeypatch.context() as patch:
        some = undoing._undo_some
        patch.setattr(undoing, "_undo_some", lambda *given: some(*given) and False)
        undoing.undo(job)
    assert (len(bodies()), "Finish undoing" in ada.read(job.get_absolute_url())) == (1, True)

    undo_last(ada)

    assert (bodies(), "Restore all 3" in ada.read("/notes/removed/")) == ([], True)


def test_an_import_that_is_being_read_cannot_be_undone(ada):
    job = importing.queue_import(ada.user, "Notes", [("a.md", b"Text")])

    assert ada.browser.post(f"/notes/import/{job.pk}/undo/").status_code == 409


def test_the_commands_import_is_undone_in_the_browser(ada, tmp_path, capsys):
    (tmp_path / "a.md").write_text("Text")
    call_command("import_notes", "ada", tmp_path, "--collection=C")
    path = Import.objects.get().get_absolute_url()

    assert (path in capsys.readouterr().err, path in ada.read("/notes/import/")) == (True, True)
    assert "1 added" in ada.read(path)
    undo_last(ada)
    assert bodies() == []


def test_a_removed_profile_answer_comes_back_beside_a_newer_one(ada, ben, bring):  # noqa: F811
    profile.save_answers(ben.user, {"work.role": "Architect"})
    bring({"notes.zip": ben.browser.get("/notes/export/").content})
    undo_last(ada)
    profile.save_answers(ada.user, {"work.role": "Builder"})

    ada.submit("/notes/removed/restore/", **removed_together(ada))

    assert profile.answers(ada.user) == {"work.role": "Builder"}
    assert sorted(each[2] for each in everything(ada)) == ["Architect", "Builder"]


def test_versions_outlast_their_import(ada, work, replaced):
    work.clock.shift(400 * 24 * 3600)
    cleanup.clean()

    assert (Import.objects.count(), earlier("Goals")) == (0, [FIRST["Goals.md"]])


def test_deleting_a_note_deletes_its_versions(ada, replaced):
    ada.submit(f"/notes/{note('Goals').pk}/delete/")

    assert (Version.objects.count(), RemovedNote.objects.count()) == (0, 0)
    assert "This import was undone" in undo_last(ada)
    assert bodies() == ["A wet year"]


@pytest.mark.parametrize("what", ["collection", "account", "removed notes"])
def test_a_deletion_takes_removed_notes_and_their_versions(ada, replaced, what):
    collection = note("Goals").collection_id
    undo_last(ada)
    undoing.undo(Import.objects.earliest("created_at"))
    assert (RemovedNote.objects.count(), Version.objects.count()) == (3, 2)

    if what == "removed notes":
        ada.submit("/notes/removed/delete/", **removed_together(ada))
        assert RemovedNote.objects.get().content.title == "Loan"  # it went at another time
        ada.submit("/notes/removed/delete/", **removed_together(ada))
    elif what == "collection":
        ada.submit(f"/collections/{collection}/delete/")
    else:
        ada.submit("/accounts/delete/", username="ada")

    assert (RemovedNote.objects.count(), Version.objects.count()) == (0, 0)


def test_deleting_versions_spares_one_that_the_page_did_not_show(ada, bring, replaced):  # noqa: F811
    path = f"/notes/{note('Goals').pk}/versions/delete/"
    bring({"a.zip": SECOND | {"Goals.md": "Sell"}})

    assert ada.browser.post(path, {"shown": 1}).status_code == 409
    assert len(earlier("Goals")) == 2
    ada.submit(path, shown=2)
    assert ("1 left as it is" in undo_last(ada), "Sell" in bodies()) == (True, True)
    assert not Version.objects.exists()


@pytest.mark.parametrize("action", ["restore", "delete"])
def test_nobody_else_restores_or_deletes_a_removed_note(ada, ben, replaced, action):
    undo_last(ada)

    ben.submit(f"/notes/removed/{action}/", **removed_together(ada))

    assert (RemovedNote.objects.count(), "Loan" in ben.read("/notes/removed/")) == (1, False)
    assert ada.browser.post(f"/notes/removed/{action}/", {"at": "x"}).status_code == 422


def test_the_takeout_holds_versions_and_removed_notes(ada, replaced):
    undo_last(ada)

    archive = zipfile.ZipFile(io.BytesIO(ada.browser.get("/accounts/data/").content))

    def held(folder):
        names = [name for name in archive.namelist() if name.startswith(folder)]
        return sorted(json.loads(archive.read(name))["body"] for name in names)

    assert held("earlier_versions/") == ["Buy a heat pump", FIRST["Goals.md"]]
    assert held("removed_notes/") == ["Ten years"]
