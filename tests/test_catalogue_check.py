"""What `make lint` finds in a catalogue. Whether the real one is complete is left to it."""

import pytest
from babel.messages import Catalog, Message

from scripts import messages


@pytest.mark.parametrize(
    ("original", "translation", "fault"),
    [
        ("%(n)s of {vendor}", "{vendor}: %(n)s", ""),
        ("80% of it", "80 % davon", ""),
        (("A page", "%(n)s pages"), ("%(n)s Seite", "%(n)s Seiten"), ""),
        ("Save", "", "untranslated"),
        (("A page", "Pages"), ("Eine Seite", ""), "untranslated"),
        ("%(n)s pages", "%(count)s Seiten", "other placeholders"),
        ("%(n)s pages", "%(n)s Seiten, 5 %", "other placeholders"),
        ("{vendor} refused", "{Anbieter} lehnte ab", "other placeholders"),
        ('<a href="%(url)s">Go</a>', '<a href="%(url)s">Los', "other placeholders"),
        (("A page", "%(n)s pages"), ("Eine Seite", "Seiten"), "other placeholders"),
    ],
)
def test_an_entry_is_whole_and_keeps_its_placeholders(original, translation, fault):
    assert messages.fault(Message(original, translation)) == fault


def test_fuzzy_and_obsolete_entries_and_a_stale_compiled_file_are_named(tmp_path):
    path, template, old = tmp_path / "django.po", Catalog(), Catalog("de", fuzzy=False)
    template.add("Save")
    old.add("Save", "Sichern", flags=["fuzzy"])
    old.add("Gone", "Weg")
    path.write_bytes(messages.as_po(old))
    catalogue = messages.updated(path, "de", template)

    found = list(messages.faults(path, catalogue))
    assert found == ["fuzzy: 'Save'", "obsolete: 'Gone'", "stale: django.mo"]

    path.with_suffix(".mo").write_bytes(messages.as_mo(catalogue))
    assert list(messages.faults(path, catalogue)) == found[:2]


def test_a_string_that_is_marked_inside_an_f_string_is_found(tmp_path, monkeypatch):
    (path := tmp_path / "report.py").write_text("""heading = f"## {_('Sources')}"\n""")
    monkeypatch.setattr(messages, "sources", lambda: [path])

    assert "Sources" in messages.marked()
