from datetime import date

import pytest

from tests.support import SAMPLES, needs_samples
from tests.vault.readers.builders import (
    cause,
    evernote,
    journal,
    note,
    notebook,
    outcomes,
    read,
    zip_of,
)
from vault.readers import Note, open_path


def test_a_day_one_entry_becomes_a_journal_entry():
    entry = {
        "text": "# Lake\n\nCold\\! \\(12\\.5 °C\\)![](dayone-moment://AB12)",
        "tags": ["sport"],
        "location": {"localityName": "Plön"},
    }
    found = note("Journal.json", journal(entry))
    assert (found.title, found.date, found.is_journal) == ("Lake", date(2024, 6, 1), True)
    assert found.body == "# Lake\n\nCold! (12.5 °C)\n\ntags: sport\nplace: Plön"


@pytest.mark.parametrize(
    ("zone", "day"), [("Asia/Tokyo", 2), ("America/Denver", 1), ("GMT+0200", 2), (None, 1)]
)
def test_an_entrys_own_time_zone_decides_its_day(zone, day):
    entry = {"creationDate": "2024-06-01T23:00:00Z", "timeZone": zone}
    assert note("a.json", journal(entry)).date == date(2024, 6, day)


def test_an_entry_keeps_its_identity_in_a_later_export():
    later = zip_of({"Renamed.json": journal({"text": "Edited"}, {})})
    edited, new = read("Export.zip", later)
    assert edited.identity == note("a.json", journal({})).identity != new.identity


@pytest.mark.parametrize(
    ("entry", "why"),
    [
        ({"text": "![](dayone-moment://AB12)"}, "no text"),
        ({"text": 5}, "no text"),
        ({"creationDate": "01/02/2024"}, "creationDate"),
        ({"timeZone": "Mars/Olympus"}, "time zone"),
        ({"timeZone": "../zone"}, "time zone"),
    ],
)
def test_a_bad_entry_is_listed_and_the_others_go_in(entry, why):
    skipped, found = read("a.json", journal(entry, {}))
    assert (skipped.name, found.body) == ("a.json: entry 1", "Swam.")
    assert why in skipped.cause


def test_characters_that_cannot_be_stored_are_dropped():
    assert note("a.json", journal({"text": "a\0b\ud83dc"})).body == "abc"


@pytest.mark.parametrize(
    ("content", "why"),
    [("[1]", "not a Day One"), ("{", "line 1"), ("[" * 500_000, "nested"), (journal(), "no notes")],
    ids=["other", "damaged", "deep", "empty"],
)
def test_other_json_is_skipped(content, why):
    assert why in cause("a.json", content)


def test_an_evernote_note_keeps_its_ticks_tasks_and_tags():
    html = (
        '<div><en-todo checked="true"/>Tent&nbsp;pegs</div><en-crypt>QUJD</en-crypt>'
        '<div style="--en-task-group:true">Update your app</div>'
    )
    extra = (
        "<tag>trip</tag><task><title>Book</title><taskStatus>open</taskStatus></task>"
        "<resource><data>QUJD</data><mime>image/png</mime></resource>"
    )
    found = note("a.enex", notebook(evernote("Camp", html, extra=extra)))
    assert (found.title, found.date, found.is_journal) == ("Camp", date(2024, 6, 1), False)
    assert found.body == (
        "[x] Tent pegs\n\n[encrypted in Evernote, not imported]\n\n- [ ] Book\n\n"
        "tags: trip\nattachments, not imported: image/png"
    )


def test_evernote_notes_with_one_title_stay_apart_and_survive_edits():
    def identities(name, edit):
        notes = [
            evernote("List", f"a{edit}"),
            evernote("List", f"b{edit}"),
            evernote("List", f"c{edit}", created="20240602T120000Z"),
        ]
        return [found.identity for found in read(name, notebook(*notes))]

    assert len(set(identities("a.enex", ""))) == 3
    assert identities("b.enex", "edited") == identities("a.enex", "")


def test_a_cut_off_notebook_gives_the_notes_before_the_cut():
    found, skipped = read("a.enex", notebook(evernote("A", "a"), evernote("B", "b"))[:-40])
    assert found.title == "A"
    assert "damaged" in skipped.cause


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (notebook(evernote("&a;", ""), doctype='<!DOCTYPE d [<!ENTITY a "x">]>'), "entities"),
        (notebook("<a>" * 100), "nested"),
        ("<html/>", "not an Evernote"),
        ("", "damaged"),
    ],
    ids=["entities", "deep", "other", "empty"],
)
def test_other_xml_is_skipped(content, why):
    assert why in cause("a.enex", content)


@needs_samples
def test_real_exports_are_read():
    found = outcomes(open_path(SAMPLES / "notes"))
    notes = [outcome for outcome in found if isinstance(outcome, Note)]
    assert (len(notes), len(found)) == (15, 16)
    assert sum(note.is_journal for note in notes) == 5
