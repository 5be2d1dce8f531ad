"""Promise 20, for reports of any shape: a word that only the brief has stays off a link."""

import pytest
from hypothesis import Phase, given, seed, settings
from hypothesis import strategies as st

from research.reports.content import Content, Source
from sharing import repeats
from sharing.page import Offer
from sharing.text import Text
from tests.sharing.visiting import everything, link, link_with, store
from tests.support import Person, empty_database

from . import search
from .promises import BrokenPromiseError, require

FACT = "The ferry sails at noon"
SOURCE = Source(1, "https://ferries.example/", "Ferries", quotes=(f"{FACT}.",))
BRIEFS = [
    "We dismiss {}. Does the ferry sail at noon?",
    "Does the ferry sail at noon?\n{} sues us.",
    "When does the ferry sail for “{}”?",
    "- When does the ferry sail?\n- Is ({}) aboard?",
]
SPELLINGS = [
    "{}",
    "{}'s",
    "**{}**",
    "`{}`",
    "[{}](https://a.example/)",
    "[x](https://a.example/{})",
]
SENTENCES = ["Ask {} first.", "{}", f"{FACT} for {{}} [cite: 1].", f"{FACT} [cite: 1]. So, {{}}!"]
BLOCKS = [
    "{}",
    "# {}",
    "## {}",
    "### {}",
    "> {}",
    "- {}",
    "1. One\n    - {}",
    "> - {}",
    "| {} | B |\n|---|---|\n| 1 | 2 |",
    "| A | B |\n|---|---|\n| 1 | {} |",
    "```\n{}\n```",
    "## Not found\n\n- {}",
]

names = st.text("bdfgkrtvzøéж", min_size=5, max_size=9).map(lambda letters: f"Zq{letters}")
echoes = st.tuples(*map(st.sampled_from, (BLOCKS, SENTENCES, SPELLINGS))).map(
    lambda parts: parts[0].format(parts[1].format(parts[2]))
)
places = st.sets(st.sampled_from(["notice", "trail", "source", "comment", "correction", "later"]))


@pytest.fixture
def look_for_a_leak(work, web, all_vendors):
    web.publish("Ferries", f"{FACT}.")

    def tell(name, brief, provider, blocks, elsewhere):
        empty_database()
        ada = Person("ada")
        id = ada.ask(brief.format(name), provider=provider)
        work.until_idle()
        said = {place: f"On {name}" if place in elsewhere else "" for place in ("notice", "trail")}
        if blocks or provider != "engine-quick":
            text = "\n\n".join(
                [*(each.replace("{}", name) for each in blocks), f"{FACT} [cite: 1]."]
            )
            found = (
                [Source(2, f"https://a.example/?q={name}", name)] if "source" in elsewhere else []
            )
            notices = (said["notice"],) if said["notice"] else ()
            store(id, Content(text, (SOURCE, *found), notices=notices, trail=said["trail"]))
        for kind in sorted(elsewhere & {"comment", "correction"}):
            ada.submit(f"/research/{id}/marks/", words="noon", kind=kind, text=f"Tell {name}")
        path = link(ada, id, withComments=True)
        if "later" in elsewhere:
            ada.submit(f"/research/{id}/marks/", words="sails", kind="correction", text=name)

        shown = everything(path)

        require(20, name.lower() not in shown.lower(), f"a visitor can read {name}")
        assert FACT in shown
        if any("](" not in each for each in blocks):
            assert name in everything(link_with(ada, id, lambda each: True))

    def look(**more):
        providers = st.sampled_from(["engine-quick", "perplexity-sonar"])
        stories = given(
            names, st.sampled_from(BRIEFS), providers, st.lists(echoes, max_size=5), places
        )
        seed(search.SEED)(settings(search.effort(), **more)(stories(tell)))()

    return look


def test_no_report_gives_its_brief_away(look_for_a_leak):
    look_for_a_leak()


SABOTAGE = {
    "every passage counts as chosen": (Offer, "allows", lambda self, text, reason: True),
    "no repeat is found": (repeats.Repeats, "reason", lambda self, text, **more: None),
    "the title is shown": (Text, "allows_derived", lambda self, text, reason: True),
}


@pytest.mark.parametrize("sabotage", SABOTAGE)
def test_the_search_can_fail(look_for_a_leak, monkeypatch, sabotage):
    monkeypatch.setattr(*SABOTAGE[sabotage])

    with pytest.raises(BrokenPromiseError, match="Promise 20,"):
        look_for_a_leak(max_examples=100, phases=[Phase.generate])
