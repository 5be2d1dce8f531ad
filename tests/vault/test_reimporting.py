"""An import loses nothing, repeats nothing, and says what it replaced."""

import hashlib
import io
import zipfile
from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from tests.forms import OpenForm
from tests.vault.test_vault import zipped
from vault import keyring, profile, records
from vault.models import Collection, Record

YEAR_2025 = {"Goals.md": "Insulate the roof", "Review.md": "A wet year"}
YEAR_2026 = {"Goals.md": "Buy a heat pump", "Review.md": "A dry summer"}


@pytest.fixture
def bring(ada, work):
    """Import zips, given by name, and return the import's page."""

    def bring(zips, person=ada, **fields):
        uploads = [
            SimpleUploadedFile(name, files if isinstance(files, bytes) else zipped(files))
            for name, files in zips.items()
        ]
        sent = person.submit("/notes/import/", uploads=uploads, **{"collection": "Notes"} | fields)
        work.once()
        return person.read(sent.redirect_chain[0][0])

    return bring


def bodies():
    return sorted(records.read(each).body for each in Record.objects.all())


def everything(person):
    return sorted(
        (r.collection.name, *vars(records.read(r)).values(), r.kind, str(r.date), r.never_share)
        for r in Record.objects.filter(owner=person.user)
    )


def imported_by_0_1_0(person, files):
    key = keyring.user_key(person.user.pk)
    collection = records.collection_named(person.user, "Notes")
    for name, body in files.items():
        identity, title = hashlib.sha256(f"1:file:./{name}".encode()).hexdigest(), name[:-3]
        person.note(
            title,
            body,
            origin=keyring.fingerprint(key, collection.pk, identity),
            imported_as=keyring.fingerprint(key, identity, title, body, None, False, False),
        )


def within(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"2025.zip": YEAR_2025}, {"2026.zip": YEAR_2026}),
        ({"2025.zip": within("Diary", YEAR_2025)}, {"2026.zip": within("Diary", YEAR_2026)}),
        ({"a.zip": within("2025", YEAR_2025)}, {"a.zip": within("2026", YEAR_2026)}),
    ],
)
def test_another_years_notes_of_the_same_names_are_added(bring, first, second):
    bring(first)

    page = bring(second)

    assert ("2 added, 0 updated" in page, "2 added beside" in page) == (True, True)
    for again in (first, second):
        assert "0 added, 0 updated, 2 unchanged" in bring(again)
    assert bodies() == sorted([*YEAR_2025.values(), *YEAR_2026.values()])


def test_zips_imported_together_match_when_imported_alone(bring):
    bring({"2025.zip": YEAR_2025, "2026.zip": YEAR_2026})

    page = bring({"2026.zip": YEAR_2026 | {"Goals.md": "Sell"}})

    assert "0 added, 1 updated, 1 unchanged" in page
    assert bodies() == ["A dry summer", "A wet year", "Insulate the roof", "Sell"]


def test_an_import_lists_what_it_replaced(ada, bring):
    bring({"2025.zip": YEAR_2025})

    page = bring({"2025.zip": YEAR_2025 | {"Goals.md": "Changed"}})

    listed = page.split("1 replaced")[1]
    assert (">Goals</a>" in listed, "Review" in listed) == (True, False)


def test_a_renamed_zip_repeats_nothing_and_keeps_marks(bring):
    bring({"may.zip": YEAR_2025})
    Record.objects.update(never_share=True)

    page = bring({"june.zip": YEAR_2025 | {"Goals.md": "Changed"}})

    assert "1 added, 0 updated, 1 unchanged" in page
    assert list(Record.objects.values_list("never_share", flat=True)) == [True] * 3


def test_a_renamed_zip_replaces_when_asked_to(bring):
    bring({"may.zip": YEAR_2025})

    page = bring({"june.zip": YEAR_2025 | {"Goals.md": "Changed"}}, replace="on")

    assert ("1 replaced" in page, bodies()) == (True, ["A wet year", "Changed"])


def test_an_unchanged_file_replaces_an_edit_when_asked_to(ada, bring):
    bring({"a.zip": {"Goals.md": "Old"}})
    OpenForm(ada, f"/notes/{Record.objects.get().pk}/edit/", "title").send(body="Typed here")

    page = bring({"a.zip": {"Goals.md": "Old"}}, replace="on")

    assert ("1 replaced" in page, bodies()) == (True, ["Old"])


def test_a_note_changed_both_here_and_in_its_file_keeps_both_texts(ada, bring):
    bring({"a.zip": {"Goals.md": "Old"}})
    path = f"/notes/{Record.objects.get().pk}/edit/"
    OpenForm(ada, path, "title").send(body="Typed here", collection="Private", never_share="on")

    pages = [bring({"a.zip": {"Goals.md": "In the file"}}) for _ in range(2)]

    assert ("1 added beside" in pages[0], "1 unchanged" in pages[1]) == (True, True)
    assert everything(ada) == [
        ("Private", "Goals", body, "note", "None", True) for body in ("In the file", "Typed here")
    ]


@pytest.mark.parametrize(
    ("files", "counts"),
    [
        (YEAR_2025, "0 added, 0 updated, 2 unchanged"),
        (YEAR_2025 | {"Goals.md": "Rewritten"}, "0 added, 1 updated, 1 unchanged"),
        ({name: f"{text}\nMore" for name, text in YEAR_2025.items()}, "0 added, 2 updated"),
        (YEAR_2026, "2 added, 0 updated"),
    ],
)
def test_notes_imported_by_0_1_0_match_a_repeat_and_no_other_year(ada, bring, files, counts):
    imported_by_0_1_0(ada, YEAR_2025)

    assert counts in bring({"any.zip": files})
    assert "0 added, 0 updated, 2 unchanged" in bring({"any.zip": files})


def test_the_command_tells_folders_apart_and_names_what_it_replaced(ada, tmp_path, capsys):
    def run(folder, text, *flags):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "Goals.md").write_text(text)
        call_command("import_notes", "ada", tmp_path / folder, "--collection", "C", *flags)
        return capsys.readouterr().out

    run("2025", "Roof")

    assert "'Goals': added beside" in run("2026", "Pump")
    assert "'Goals': replaced" in run("2026", "Boiler")
    assert "'Goals': replaced" in run("copy", "Stove", "--replace")
    assert bodies() == ["Roof", "Stove"]


@pytest.fixture
def export(ada):
    ada.note("No", "    indented\n\n---\nrule", collection="Work: 50% / “Ünï”", never_share=True)
    ada.note("Monday", "Entry", collection="Diary", kind="journal", date=date(2027, 3, 1))
    ada.note("Monday", "Entry", collection="Diary", kind="journal", date=date(2027, 3, 1))
    ada.note("T" * 600, "", collection="diary!", date=date(1750, 1, 2))
    profile.save_answers(ada.user, {"work.role": "Architect"})
    return ada.browser.get("/notes/export/").content


def edited(export, old, new):
    with zipfile.ZipFile(io.BytesIO(export)) as archive:
        return {name: archive.read(name).replace(old, new) for name in archive.namelist()}


def test_an_export_imports_back_without_a_duplicate_or_a_new_collection(ada, bring, export):
    before = everything(ada), Collection.objects.count()

    assert "0 added, 0 updated, 5 unchanged" in bring({"notes.zip": export})
    assert (everything(ada), Collection.objects.count()) == before


def test_an_export_rebuilds_its_collections_in_another_account(ada, ben, bring, export):
    for name in ("notes.zip", "notes (1).zip"):
        bring({name: export}, ben)

    assert everything(ben) == everything(ada)
    assert profile.answers(ben.user) == {"work.role": "Architect"}
    assert Collection.objects.filter(owner=ben.user).count() == 4


def test_an_export_brings_back_only_what_is_missing(ada, bring, export):
    Record.objects.filter(kind="journal").first().delete()
    profile.save_answers(ada.user, {"work.role": "Builder"})

    assert "1 added, 0 updated, 4 unchanged" in bring({"notes.zip": export})
    assert profile.answers(ada.user) == {"work.role": "Builder"}


def test_an_edited_export_updates_a_note_unless_that_was_edited_here_too(ada, bring, export):
    page = bring({"notes.zip": edited(export, b"Architect", b"Mason")})
    assert ("1 replaced" in page, profile.answers(ada.user)) == (True, {"work.role": "Mason"})
    profile.save_answers(ada.user, {"work.role": "Builder"})

    bring({"notes.zip": edited(export, b"Architect", b"Roofer")})

    assert (profile.answers(ada.user), "Roofer" in bodies()) == ({"work.role": "Builder"}, True)


def test_an_export_never_touches_its_first_owners_notes(ada, ben, bring, export):
    before = everything(ada)

    bring({"notes.zip": edited(export, b"Entry", b"Rewritten")}, ben, replace="on")

    assert everything(ada) == before


@pytest.mark.parametrize("collection", [b"", b"x" * 200])
def test_a_damaged_collection_name_falls_back_to_the_chosen_one(ben, bring, export, collection):
    files = edited(export, b"collection: Diary", b"collection: " + collection)

    bring({"notes.zip": files}, ben, collection="Rest")

    assert [each[0] for each in everything(ben) if each[1] == "Monday"] == ["Rest", "Rest"]
