from datetime import date

import pytest

from tests.vault.readers.builders import cause, note
from vault.readers import MAX_RECORD_BYTES

CLEAN = "---\ntitle: Größe\ndate: 2024-03-05\ntags:\n  - küche\n  - plan\n---\nOne.\n\nTwo – 5 €.\n"


def test_front_matter_gives_title_and_date_and_the_rest_stays_searchable():
    found = note("a.md", CLEAN)
    assert (found.title, found.date, found.is_journal) == ("Größe", date(2024, 3, 5), False)
    assert found.body == "One.\n\nTwo – 5 €.\n\ntags: küche, plan"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n\n" + CLEAN,
        CLEAN.replace("---", "---  "),
        CLEAN.replace("plan\n---", "plan\n..."),
        CLEAN.replace("  - ", "\t- "),
        CLEAN.replace("title: ", "Title:"),
        CLEAN.replace("Größe", '"Größe'),
        CLEAN.replace("2024-03-05", "2024-03-05T23:30:00-08:00"),
        CLEAN.replace("2024-03-05", "5. März 2024"),
    ],
)
def test_a_note_reads_the_same_however_it_was_saved(saved):
    assert note("a.MD", saved) == note("a.md", CLEAN)


@pytest.mark.parametrize("title", ["Re: the boiler", "No", "007", "2024-02-30", "@home", "*new*"])
def test_a_title_stays_as_typed(title):
    assert note("a.md", f"---\ntitle: {title}\n---\nText").title == title


def test_toml_front_matter_is_read():
    found = note("a.md", '+++\ntitle = "Boat"\ndate = 2024-03-05\n+++\nText')
    assert (found.title, found.date, found.body) == ("Boat", date(2024, 3, 5), "Text")


@pytest.mark.parametrize("text", ["---\nJust a thought.\n---\nMore.", "---\ntitle: never closed"])
def test_what_is_not_front_matter_stays_text(text):
    assert note("a.md", text).body == text


def test_yaml_aliases_are_not_expanded():
    levels = [f"k{n + 1}: &k{n + 1} [{', '.join([f'*k{n}'] * 9)}]" for n in range(12)]
    text = "\n".join(["---", "title: Bomb", "k0: &k0 x", *levels, "---", "Text"])
    found = note("a.md", text)
    assert found.title == "Bomb"
    assert len(found.body) < len(text)


def test_deeply_nested_front_matter_is_kept_as_text():
    assert note("a.md", f"---\nkey: {'[' * 50_000}\n---\nText").body.startswith("Text\n\nkey: [[")


@pytest.mark.parametrize(
    "name",
    [
        "2024-03-15",
        "2024_03_15",
        "20240315",
        "2024.3.15",
        "2024-03-15 Lisbon",
        "Diary 2024-03-15",
        "15.03.2024",
        "15-03-2024",
        "03-15-2024",
        "March 15th, 2024",
        "15 Mar 2024",
        "2024年3月15日",
        "all/2024/03/15",
    ],
)
def test_a_dated_file_name_makes_a_journal_entry(name):
    found = note(f"{name}.txt", "Text")
    assert (found.date, found.is_journal) == (date(2024, 3, 15), True)


@pytest.mark.parametrize("name", ["01-02-2024", "2024-02-30", "2024 plans", "Order 2024031599"])
def test_a_name_with_no_certain_date_makes_a_plain_note(name):
    found = note(f"{name}.md", "Text")
    assert (found.title, found.date, found.is_journal) == (name, None, False)


def test_an_ambiguous_date_field_is_left_in_the_text():
    found = note("a.md", "---\ndate: 01/02/2024\n---\nText")
    assert (found.date, found.body) == (None, "Text\n\ndate: 01/02/2024")


def test_front_matter_can_mark_a_journal_entry():
    assert note("a.md", "---\ntype: journal\ndate: 2024-03-05\n---\nText").is_journal


@pytest.mark.parametrize(
    ("name", "title"),
    [("heat-pump", "Heat pump quotes"), ("Untitled 3", "Heat pump quotes"), ("House", "House")],
)
def test_an_opening_heading_is_the_title_when_the_name_adds_nothing(name, title):
    assert note(f"{name}.md", "# Heat pump quotes\nText").title == title


@pytest.mark.parametrize(
    ("content", "why"), [("", "no text"), (" \n", "no text"), (b"\x89PNG\0\0\1", "not look like")]
)
def test_a_file_without_text_is_skipped(content, why):
    assert why in cause("a.txt", content)


def test_a_record_may_be_as_large_as_the_limit_and_no_larger():
    assert len(note("a.txt", b"a" * MAX_RECORD_BYTES).body) == MAX_RECORD_BYTES
    assert "10 MB" in cause("a.txt", b"a" * (MAX_RECORD_BYTES + 1))
