from datetime import date

import pytest

from tests.vault.readers.builders import cause, note, read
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
        CLEAN.encode("utf-32"),
        CLEAN.replace("One.", "\x1b[1;32mOne.\x1b[0m"),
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


@pytest.mark.parametrize(
    "text",
    [CLEAN, "Smørrebrød", "Wärmepumpe: 9.000 € – „gut“", "Réunion à 9h", "Des œufs", "Größe"],
)
@pytest.mark.parametrize("name", ["a.md", "a.txt", "a.html", "a.csv"])
def test_windows_1252_reads_like_utf8_and_is_named(name, text):
    found, listed = read(name, text.encode("cp1252"))
    assert found == note(name, text)
    assert "Windows-1252" in listed.cause


@pytest.mark.parametrize(
    "text", ["Купить молоко", "имя;город\nИван;Москва", "name,city\nОльга,Київ"]
)
@pytest.mark.parametrize("name", ["a.md", "a.csv"])
def test_windows_1251_reads_like_utf8_and_is_named(name, text):
    found, listed = read(name, text.encode("cp1251"))
    assert found == note(name, text)
    assert "Windows-1251" in listed.cause


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Řeka a kůň", "cp1250"),
        ("Купить молоко", "cp1251"),
        ("Yarın süt al", "cp1254"),
        ("Größe", "mac_roman"),
        ("京都へ行く", "shift_jis"),
    ],
)
@pytest.mark.parametrize("name", ["a.md", "a.txt", "a.html"])
def test_another_old_encoding_is_never_misread_in_silence(name, text, encoding):
    assert "save it as UTF-8" in read(name, text.encode(encoding))[-1].cause
    assert text.split()[-1] in note(name, text).body


def test_a_note_that_is_only_partly_utf8_is_refused():
    assert "UTF-8" in cause("a.md", "Größe ".encode("utf-8-sig") + "Küche".encode("cp1252"))


@pytest.mark.parametrize("title", ["Re: the boiler", "No", "007", "2024-02-30", "@home", "*new*"])
def test_a_title_stays_as_typed(title):
    assert note("a.md", f"---\ntitle: {title}\n---\nText").title == title


@pytest.mark.parametrize("title", ['title = "Boat"', 'title   = "Boat"', 'title = "Boat" # mine'])
def test_toml_front_matter_is_read(title):
    found = note("a.md", f"+++\n{title}\ndate = 2024-03-05\n+++\nText")
    assert (found.title, found.date, found.body) == ("Boat", date(2024, 3, 5), "Text")


@pytest.mark.parametrize(
    "text",
    [
        "---\nnever_share: {}\n---\nText",
        "---\nnever_share: '{}' # decided in May\n---\nText",
        "---\nnever_share: {}\nText",
        "---\n---\nnever_share: {}\n---\nText",
        "# Diary\n\n---\nnever_share: {}\n---\nText",
        '---\ntitle: Re: boiler\n"never_share": {}\n---\nText',
        "+++\nnever_share   = {}\n+++\nText",
        "+++\n[params]\n  neverShare = {}\n+++\nText",
    ],
)
def test_careless_front_matter_still_keeps_a_note_from_being_shared(text):
    marks = [note("a.md", text.format(answer)).never_share for answer in ("true", "false")]
    assert marks == [True, False]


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


@pytest.mark.parametrize("name", ["2024-02-30", "2024 plans", "Order 2024031599"])
def test_a_name_with_no_certain_date_makes_a_plain_note(name):
    found = note(f"{name}.md", "Text")
    assert (found.title, found.date, found.is_journal) == (name, None, False)


@pytest.mark.parametrize("suffix", ["md", "html"])
def test_an_ambiguous_date_in_a_name_is_pointed_out(suffix):
    found, skipped = read(f"01-02-2024.{suffix}", "Text")
    assert (found.title, found.date, found.is_journal) == ("01-02-2024", None, False)
    assert "year first" in skipped.cause


@pytest.mark.parametrize("field", ["date: 01/02/2024", "date: 5.3.24", "created: 01/02/2024"])
def test_an_unclear_date_field_is_pointed_out_and_left_in_the_text(field):
    found, skipped = read("a.md", f"---\n{field}\n---\nText")
    assert (found.date, found.body) == (None, f"Text\n\n{field}")
    assert "year first" in skipped.cause


@pytest.mark.parametrize("kind", ["journal", "JOURNAL", "Journal.", "ｊｏｕｒｎａｌ"])
def test_front_matter_can_mark_a_journal_entry(kind):
    found = note("a.md", f"---\ntype: {kind}\ndate: 2024-03-05\n---\nText")
    assert (found.is_journal, found.body) == (True, "Text")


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
