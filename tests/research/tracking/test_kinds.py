"""Without a chat model, a name counts only where its page says what it is."""

from datetime import UTC, datetime

import pytest

from filetext.pages import Page
from research.engine.documents import Document
from research.tracking import named_things, typed

BOTH = ["Tern Breeze 8", "Auk Gale 14"]
LIST = "- Tern Breeze 8, for flats\n- Auk Gale 14: loud. Ask Us.\n  - Wall Bracket"
ROWS = "| --- | --- |\n| Tern Breeze 8 | 8 kW |\n| Auk Gale 14 | 14 kW |"


def names(text, kind="heat pump", title="Notes"):
    page = Page(url="https://pumps.example/", title=title, text=text)
    return list(named_things.by_layout(Document(page, datetime.now(UTC)), kind))


def shown(*given):
    return [name for name, is_shown in names(*given) if is_shown]


@pytest.mark.parametrize(
    ("text", "kind", "expected"),
    [
        (f"We stock the following heat pumps:\n\n{LIST}", "heat pump", BOTH),
        (f"Wir führen zwei Wärmepumpen:\n\n{LIST}", "Wärmepumpe", BOTH),
        (f"## 3.1. Heat pumps\n\n{LIST}", "heat pumps", BOTH),
        (f"| Heat pump | Output |\n{ROWS}", "heat pump", BOTH),
        (f"## Heat pumps in Peru\n\n| Model | Output |\n{ROWS}", "heat pump", BOTH),
        ("## Auk Gale 14\n\nThe Auk Gale 14 is a quiet heat pump.", "heat pump", BOTH[1:]),
        (
            "Skua has several lock modes: IDLE, Shared, RO, RW, and the rest.",
            "Skua lock mode",
            ["IDLE", "Shared", "RO", "RW"],
        ),
        (
            "## Payment methods\n\nChoose one:\n\n- Card payment\n- Cash payment, at the door",
            "payment method",
            ["Card payment", "Cash payment"],
        ),
    ],
)
def test_a_lead_a_header_a_heading_or_a_sentence_shows_the_kind(text, kind, expected):
    assert shown(text, kind) == expected


@pytest.mark.parametrize(
    "text",
    [
        f"Accessories for heat pumps:\n\n{LIST}",
        f"We stock the following water pumps:\n\n{LIST}\n\nThey give no heat.",
        f"## Installing heat pumps\n\n{LIST}",
        f"## Heat pumps\n\nHeat pumps need one of these tanks:\n\n{LIST}",
        f"## Heat pumps\n\n## Boilers\n\n{LIST}",
        f"| Heat pump tank | Output |\n{ROWS}",
        f"| Heat pump | Output |\n| --- | --- |\n\n| Boiler | Output |\n{ROWS}",
        "## Heat pumps\n\n- Low Cost\n- See Also",
        "## Auk Gale 14\n\nThe Auk Gale 14 is a tank for any heat pump.",
        "## Nordic Energy\n\nNordic Energy is a heat pump installer.",
        "## Storage Advice\n\nEach heat pump must be kept dry.",
    ],
)
def test_a_name_that_only_stands_near_the_kind_is_offered_but_not_shown_to_be_it(text):
    assert names(text)
    assert shown(text) == []


def test_the_same_kind_of_another_maker_does_not_count():
    assert shown(f"We stock two heat pumps:\n\n{LIST}", "Skua heat pump") == []


def test_a_numbered_section_is_no_candidate_unlike_a_rankings_entry():
    text = "## 5.4. Wall Brackets\n\n## 2. Auk Gale 14"
    assert names(text, title="A.1. Spare Parts") == [("Auk Gale 14", False)]


def test_a_typed_column_that_asks_whether_is_yes_or_no():
    labels = ["Whether it costs extra", "ob es passt", "OB nurses"]
    assert [typed.column_named(each).type for each in labels] == ["yesno", "yesno", "text"]
