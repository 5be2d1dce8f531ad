"""Starting from the home page or a starter, and finding one's way among many missions."""

import re

import pytest
from lxml import html

from missions.models import Mission
from missions.starters import STARTERS
from research.models import Job
from tests import world
from tests.missions.pressing import button, words_of


def make(person, title, **body):
    body = {"objective": f"About {title}", "title": title, "depth": "standard"} | body
    return person.api("POST", "/missions", body).json()["id"]


def titles(person, **query):
    return re.findall(r'class="title"[^>]*>([^<]+)', person.read("/missions/", **query))


def test_the_home_page_starts_research_with_one_field_and_one_click(ada, work):
    assert "Start · 300 credits" in words_of(ada.read("/"))
    press = button(ada, "/", "Start")
    press(objective="Tidal power"), press(objective="Tidal power")
    work.until_idle()

    assert (Job.objects.get().state, Job.objects.get().order.tools.any) == ("completed", True)
    page = html.fromstring(ada.submit("/missions/new/more/", objective="Wave power").text)
    assert (page.forms[0].fields["objective"].strip(), page.forms[0].action) == (
        "Wave power",
        "/missions/new/",
    )


@pytest.mark.parametrize("starter", STARTERS)
def test_a_starter_fills_in_a_form_that_can_be_sent_and_ticks_no_consent(ada, starter):
    ada.note("A note", "Its text.")
    press = button(ada, f"/missions/new/?starter={starter}", "Start")

    assert "share_context" not in press.keywords
    assert press().redirect_chain
    assert bool(Mission.objects.get().brief.table) == (starter == "competitors")


def test_credits_are_named_once_on_the_form_and_nowhere_on_a_free_site(ada, work, settings):
    for path in ("/", "/missions/new/"):
        assert words_of(ada.read(path)).lower().count("credit") == 1
    settings.VENDOR_KEYS = dict.fromkeys(settings.VENDOR_KEYS, "")
    job, mission = world.research_with_the_engine(ada, work), world.watch_a_page(ada, work).pk
    pages = f"""/ /missions/new/ /missions/ /library/?q=pump /check/ /accounts/ /accounts/tokens/
    /research/{job}/ /missions/{mission}/ /missions/{mission}/runs/ /missions/{mission}/edit/"""

    assert [path for path in pages.split() if "credit" in words_of(ada.read(path)).lower()] == []


def test_the_main_mission_stays_on_the_first_page_and_a_pin_comes_before_it(ada):
    make(ada, "Main", cron="0 6 * * *", tags=["Work", " work", "Energy"])
    ids = [make(ada, f"Question {n}") for n in range(55)]
    ada.submit("/missions/change/", action="pin", chosen=ids[:1])

    assert titles(ada)[:3] == ["Question 0", "Main", "Question 54"]
    assert titles(ada, sort="title")[:3] == ["Question 0", "Main", "Question 1"]
    assert titles(ada, tag="WORK") == titles(ada, q="energ") == ["Main"]
    (found,) = ada.api("GET", "/missions?q=about+main&tag=energy").json()["items"]
    assert found["tags"] == ["Work", "Energy"]
    assert ada.submit(f"/missions/{found['id']}/duplicate/").context["mission"].tags == (
        "Work",
        "Energy",
    )


def test_several_are_paused_tagged_and_archived_at_once_and_only_ones_own(ada, ben):
    ids = [make(person, "Daily", cron="0 6 * * *") for person in (ada, ada, ben)]

    for action, said in (
        ("pause", "2 missions were paused"),
        ("tag", "2 missions"),
        ("archive", "2 missions"),
    ):
        assert said in ada.submit("/missions/change/", action=action, chosen=ids, tag="Old").text
    assert (titles(ada), len(titles(ada, archived="", tag="old"))) == ([], 2)
    ada.submit("/missions/change/", action="restore", chosen=ids)

    assert [Mission.objects.get(pk=id).state for id in ids] == ["paused", "paused", "active"]
    assert "Tick a mission" in ada.submit("/missions/change/", action="pause", chosen=["x"]).text


def test_a_row_has_the_latest_finding_and_the_months_cost(ada, work):
    world.watch_a_page(ada, work)
    ada.start_mission()
    work.until_idle()

    page = words_of(ada.read("/missions/", sort="cost"))

    assert page.index("cost 300 this month") < page.index(
        "Heat pump › Price: 9,400 EUR → 8,900 EUR"
    )


def test_statements_and_receipts_name_their_mission_and_never_link_to_nothing(ada, work):
    note = ada.note("Grants", "Heat pump grants in Denmark are small.")
    kept, gone = (ada.start_mission(title=title, **ada.sharing()) for title in ("Kept", "Gone"))
    work.until_idle()
    ada.submit(f"/missions/{gone.pk}/delete/")
    ada.submit(f"/research/{Job.objects.get(mission_id=kept.pk, kind='research').pk}/delete/")
    ada.submit(f"/notes/{note.pk}/delete/")

    for path in ("/credits/", "/receipts/"):
        page = ada.read(path)
        assert (">Kept<" in page, "A deleted mission" in page, "Gone" in page) == (
            True,
            True,
            False,
        )
        for link in set(html.fromstring(page).xpath("//main//a/@href")):
            assert ada.browser.get(link).status_code == 200, link
