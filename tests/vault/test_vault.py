"""Records, their import and export, and the keys that they are stored under."""

import io
import zipfile
from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import transaction

from accounts.models import User
from research.models import Job
from tests.support import SAMPLES, database_dump, needs_samples
from vault import importing, keyring, records
from vault.crypto import CannotDecrypt
from vault.models import Collection, Import, Record, UserKey


def contents(person):
    found = Record.objects.filter(owner=person.user)
    return sorted(
        (*vars(records.read(each)).values(), each.kind, each.date, each.never_share)
        for each in found
    )


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def upload(person, data, name="notes.zip", collection="Notes"):
    return person.submit(
        "/notes/import/", uploads=SimpleUploadedFile(name, data), collection=collection
    )


def test_a_record_is_written_found_edited_and_deleted(ada):
    fields = {"title": "Boiler", "kind": "note", "collection": "Home"}
    path = ada.submit(
        "/notes/new/", body="Die Heizungswartung <b>kostet</b>", **fields
    ).redirect_chain[0][0]
    assert "<mark>Heizungswartung</mark> &lt;b&gt;" in ada.read("/notes/", q="wartung")

    ada.submit(
        f"{path}edit/", body="Replaced", never_share="on", **fields | {"collection": " HOME "}
    )
    assert "No record matches" in ada.read("/notes/", q="wartung")
    assert (contents(ada), Collection.objects.count()) == (
        [("Boiler", "Replaced", "note", None, True)],
        1,
    )

    ada.submit(f"{path}delete/")
    assert "No record matches" in ada.read("/notes/", q="replaced")


def test_a_journal_entry_needs_a_date_and_keeps_what_was_typed(ada):
    page = ada.submit(
        "/notes/new/", title="Day", body="My long entry", kind="journal", collection="J"
    ).text

    assert ("needs a date" in page, "My long entry" in page) == (True, True)


def test_the_interview_stores_one_record_for_each_answer(ada):
    ada.submit("/notes/profile/", **{"work.role": "Architect", "goals.current": "Renovate"})
    page = ada.submit("/notes/profile/", **{"work.role": "Builder"}).text

    assert ("Builder" in page, [each[1] for each in contents(ada)]) == (True, ["Builder"])


def test_a_file_in_a_guessed_encoding_is_named_and_not_counted_as_skipped(ada, work):
    files = {"a.md": "Купить молоко".encode("cp1251"), "photo.heic": "x"}
    path = upload(ada, zipped(files)).redirect_chain[0][0]
    work.once()

    page = ada.read(path)

    assert all(each in page for each in ("1 read in a guessed", "Windows-1251", "1 skipped or"))


def test_an_import_shows_progress_lists_what_it_skipped_and_updates_when_repeated(ada, work):
    files = {
        "Café.MD": "\ufeffPLANTED one\r\n",
        "2027-03-01.md": "Day",
        "photo.heic": "x",
        "__MACOSX/._a.md": "x",
    }
    path = upload(ada, zipped(files)).redirect_chain[0][0]
    assert ("0 of 3 files" in ada.read(path), "PLANTED" in database_dump()) == (True, False)
    work.once()
    page = ada.read(path)
    assert ("2 added" in page, "photo.heic" in page, bytes(Import.objects.get().sealed_data)) == (
        True,
        True,
        b"",
    )
    Record.objects.filter(kind="note").update(never_share=True)

    path = upload(ada, zipped(files | {"Café.MD": "Two"})).redirect_chain[0][0]
    work.once()

    assert "0 added, 1 updated, 1 unchanged" in ada.read(path)
    assert contents(ada) == [
        ("2027-03-01", "Day", "journal", date(2027, 3, 1), False),
        ("Café", "Two", "note", None, True),
    ]


def test_the_same_name_in_another_collection_is_another_record(ada, work):
    for collection in ("Work", "Home"):
        upload(ada, collection.encode(), "todo.md", collection)
        work.once()

    assert [each[1] for each in contents(ada)] == ["Home", "Work"]


def test_an_interrupted_import_is_finished_without_duplicates(ada, work, monkeypatch):
    monkeypatch.setattr(importing, "BATCH_NOTES", 2)
    upload(ada, zipped({f"n{n}.md": "text" for n in range(5)}))
    store = importing._store

    def die_afterwards(*arguments):
        store(*arguments)
        raise SystemExit

    with monkeypatch.context() as patch:
        patch.setattr(importing, "_store", die_afterwards)
        with pytest.raises(SystemExit):
            work.once()
    assert Record.objects.count() == 2

    work.wait(minutes=4)

    assert (Record.objects.count(), Import.objects.get().state) == (5, "done")


def test_too_many_files_are_refused_before_anything_is_stored(ada, tmp_path):
    archive = zipped({f"{n}.md": "" for n in range(20_001)})
    (tmp_path / "many.zip").write_bytes(archive)

    assert "20,000" in upload(ada, archive).text
    with pytest.raises(CommandError, match="20,000"):
        call_command("import_notes", "ada", tmp_path / "many.zip", "--collection", "C")
    assert (Import.objects.count(), Collection.objects.count()) == (0, 0)


def test_an_export_imports_as_the_same_records(ada, ben, work):
    ada.note("A: “quoted” / title", "---\nFirst line\n\n# Heading", never_share=True)
    ada.note("Monday", "Entry", kind="journal", date=date(2027, 3, 1))
    ada.note("2027-01-01", "A note that is only named like a day")
    ada.note("Monday", "")

    upload(ben, ada.browser.get("/notes/export/").content)
    work.once()

    assert contents(ben) == contents(ada)


@needs_samples
def test_the_command_imports_real_exports_once(ada, capsys):
    for _ in range(2):
        call_command("import_notes", "ada", SAMPLES / "notes", "--collection", "Samples")

    count = Record.objects.count()
    assert f"0 added, 0 updated, {count} unchanged" in capsys.readouterr().out
    assert (count > 10, Record.objects.filter(kind="journal").count() > 1) == (True, True)


def test_a_sealed_value_opens_only_in_its_own_row_column_and_owner(ada, ben):
    mine, other = (Job.objects.get(pk=ada.ask(brief)) for brief in ("Mine", "Other"))
    assert mine.title == "Mine"
    other.sealed_title = mine.sealed_upstream_id = mine.sealed_title

    for read in (lambda: other.title, lambda: mine.upstream_id):
        with pytest.raises(CannotDecrypt):
            read()
    mine.owner = ben.user
    with pytest.raises(CannotDecrypt):
        assert mine.title


def test_a_key_made_in_a_transaction_that_rolls_back_is_not_used_again(work):
    user = User.objects.create(username="new")
    with transaction.atomic():
        lost = keyring.user_key(user.pk)
        transaction.set_rollback(True)

    kept = keyring.user_key(user.pk)

    assert (kept != lost, kept) == (True, keyring.open_user_key(UserKey.objects.get()))


@pytest.mark.parametrize(
    ("text", "is_marked"),
    [
        ("---\nnever_share: yes\n---\nBody", True),
        ("---\nNever Share: JA\n---\nBody", True),
        ("---\nnever-share: false\n---\nBody", False),
        ("Body\n\nnever_share: yes", False),
    ],
)
def test_front_matter_can_mark_a_note_as_never_shared(ada, work, text, is_marked):
    upload(ada, text.encode(), "a.md")
    work.once()

    [(_, body, _, _, never_share)] = contents(ada)
    assert (body, never_share) == (text.split("---\n")[-1], is_marked)


def test_importing_an_unchanged_file_keeps_an_edit_made_here(ada, work):
    upload(ada, b"From the file", "a.md")
    work.once()
    ada.submit(
        f"/notes/{Record.objects.get().pk}/edit/",
        title="a",
        body="Edited",
        kind="note",
        collection="Notes",
    )

    upload(ada, b"From the file", "a.md")
    work.once()

    assert [each[1] for each in contents(ada)] == ["Edited"]
