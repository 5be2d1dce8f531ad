"""Promise 23: "No change" is said only when an exact comparison agrees."""

import json

import pytest
from django.db import connection

from language import models
from missions.changes import comparing
from missions.models import Mission, Run
from research.reports import remarks
from research.reports.content import Content
from tests.missions.tracking.conftest import TABLE, Watch, alerts, vendor_says  # noqa: F401
from tests.missions.tracking.test_watching import LONG, prices
from tests.notices.test_delivery import mailbox  # noqa: F401
from tests.small_web import article

GRANT = "The grant is open to owners who replace an oil or gas boiler with a heat pump."
WAIT = "Installers say that customers have to wait a long time for a new heat pump."
REWORDED = "Installers report that customers face a long wait for a new heat pump."
HOUSE = "The scheme pays for a heat pump in any private house in the north of the country."
ROUND = "Aira raised 5 million euros from its investors in the spring of this year."
CHANGES = [
    (GRANT, GRANT.replace("open", "closed")),
    (GRANT, GRANT.replace("oil or gas", "oil")),
    (GRANT, GRANT.replace("oil or gas", "oil and gas")),
    (GRANT, GRANT.replace("is open", "isn't open")),
    (HOUSE, HOUSE.replace("private", "rented")),
    (ROUND, ROUND.replace("million", "billion")),
    (ROUND, ROUND.replace("Aira", "Borealis")),
    ("Aira bought Borealis last year.", "Borealis bought Aira last year."),
    ("Die Förderung ist für Eigentümer offen.", "Die Förderung steht Eigentümern offen."),
    (f"{GRANT} Tenants are excluded.", GRANT),
    (f"{GRANT}\n\nOpen.", f"{GRANT}\n\nClosed."),
    (f"{GRANT}\n\n*It ends soon*", f"{GRANT}\n\n*It has ended*"),
    (
        "## Aira\n\nSold out.\n\n## Bora\n\nIn stock.",
        "## Aira\n\nIn stock.\n\n## Bora\n\nSold out.",
    ),
    (
        "The rule holds " + "here and there " * 40 + "in May.",
        "The rule holds " + "here and there " * 40 + "in June.",
    ),
]


def report(text):
    return f"{text} [cite: 1]\n\n**Sources:**\n1. [a.example](https://a.example/)"


@pytest.mark.parametrize("with_models", [False, True])
def test_a_changed_word_figure_name_negation_or_condition_is_a_change(request, with_models):
    if with_models:
        request.getfixturevalue("small_models")
    for old, new in [*CHANGES, *(pair[::-1] for pair in CHANGES)]:
        found = comparing.news_in(Content(new), [Content(old)])
        assert (found.nothing_changed, found.minor) == (False, ()), new
        assert all(point.old != point.text for point in found.changed)
        assert comparing.news_in(Content(new), [Content(new)]).nothing_changed


@pytest.mark.parametrize("said", remarks.BY_LANGUAGE.values(), ids=remarks.BY_LANGUAGE)
def test_what_the_engine_says_of_its_work_is_no_news_in_any_language(said):
    quote = f"> {GRANT} [cite: 1]"
    gap = said.never_mentioned.format(words="“boiler”")
    old = Content(f"*{said.no_model}*\n\n{quote}")
    new = Content(
        f"*{said.no_model} {said.by_words_alone}*\n\n**{said.no_clear_answer}**\n\n{quote}\n\n"
        f"## {said.not_found}\n\n- {gap}\n"
    )

    assert comparing.news_in(new, [old]).nothing_changed
    assert [point.text for point in comparing.news_in(new, []).new] == [GRANT]


def test_without_the_models_rewording_is_a_change():
    assert not comparing.news_in(Content(REWORDED), [Content(WAIT)]).nothing_changed


def test_rewording_is_minor_everywhere_and_can_be_opened(ada, sim, work, small_models, monkeypatch):
    locked, entail = [], models.entail
    monkeypatch.setattr(
        models, "entail", lambda pairs: locked.append(connection.in_atomic_block) or entail(pairs)
    )
    watch = Watch(ada, work, depth="standard")
    Mission.objects.update(review="never")
    for text in (WAIT, REWORDED):
        sim.say(report(f"{GRANT} {text}"))
        changes = watch.next_day()
    assert set(locked) == {False}
    locked.clear()

    assert (changes["changed"], changes["items"]) == (False, [])
    assert [(each["old"], each["new"]) for each in changes["minor"]] == [(WAIT, REWORDED)]
    assert "1 minor difference" in ada.read("/").partition("No change")[2]
    compared = ada.read(f"{watch.path}/compare/", run=[run.pk for run in Run.objects.all()])
    for page in (watch.page(), compared):
        assert ("Passages: 1 reworded." in page, "<ins>report</ins>" in page) == (True, True)
    assert locked == []


def test_neither_a_review_nor_an_older_report_can_declare_calm(ada, sim, work):
    watch = Watch(ada, work, depth="standard")
    calm = json.dumps({"summary": "All is as it was.", "new": [], "changed": [], "dropped": []})
    days = []
    for text in (GRANT, "Applications have ended.", GRANT, GRANT):
        sim.say(report(text))
        sim.say(calm)
        days.append(watch.next_day())

    assert [day["changed"] for day in days] == [False, True, True, False]
    assert [each["text"] for each in days[1]["items"]] == ["Applications have ended."]
    assert "as it was" not in days[1]["summary"]


def test_an_evidence_briefs_finding_is_its_answer(ada, work, web):
    start = "This parameter can only be set at server start."
    web.publish(
        "Resource consumption",
        "The setting shared_buffers is the amount of memory that the server uses for buffers. "
        f"The default is typically 128 megabytes (128MB), but might be less. {start}",
        f"The setting huge_pages says whether to ask for huge pages. The default is try. {start}",
    )
    ada.start_mission("What is the default of shared_buffers?", provider="engine-quick")
    work.until_idle()

    found = Run.objects.get().findings.new

    assert ("128MB" in found[0].text, found[0].sources) == (True, (1,))
    assert start not in [each.text for each in found]
    assert "128MB" in ada.read("/")


@pytest.mark.parametrize("depth", ["feeds", "standard"])
def test_a_table_does_not_swallow_a_new_item(ada, work, web, feed, alerts, vendor_says, depth):  # noqa: F811
    web.serve(url := f"{web.url}/prices", prices())
    watch = Watch(ada, work, depth=depth, pages=[url], feeds=[feed.url], table=TABLE)
    for _ in range(2):
        vendor_says("Aira | 49 [cite: 1] | Seed [cite: 1]")
    watch.next_day()
    feed.publish("Heat pump prices fall")

    changes = watch.next_day()

    assert (changes["changed"], len(changes["items"])) == (True, 1)
    assert "Heat pump prices fall" in alerts[-1]["Subject"]
    assert "Heat pump prices fall" in ada.read("/")


def test_an_item_after_a_run_by_hand_starts_research_even_under_an_old_title(ada, work, sim, feed):
    feed.publish("Weekly notes")
    watch = Watch(ada, work, depth="standard", feeds=[feed.url], onlyOnChange=True)
    Mission.objects.update(review="never")
    ada.submit(f"{watch.path}/run/")
    work.until_idle()
    assert (watch.next_day()["changed"], sim.billed_runs) == (False, 1)
    feed.publish("Weekly notes")

    assert (watch.next_day()["changed"], sim.billed_runs) == (True, 2)


@pytest.mark.parametrize("cause", ["a new selector", "errors"])
def test_a_first_copy_in_a_later_run_is_not_called_no_change(ada, work, web, cause):
    web.serve(url := f"{web.url}/prices", prices(), 503 if cause == "errors" else 200)
    watch = Watch(ada, work, depth="feeds", pages=[url])
    watch.next_day()
    web.serve(url, prices("59 EUR"))
    if cause != "errors":
        ada.api("PATCH", watch.path, {"pages": [f"{url} css: table"]})

    assert "nothing to compare with" in watch.next_day()["summary"]
    home = ada.read("/")
    assert ("No change" in home, "nothing to compare with" in home) == (False, True)


def test_many_new_items_are_all_counted_and_reachable(ada, work, feed, alerts):  # noqa: F811
    objective = "Tell me what is new in my feeds"
    watch = Watch(ada, work, objective=objective, depth="feeds", feeds=[feed.url])
    for number in range(36):
        feed.publish(f"Ferry {number}")

    changes = watch.next_day()

    assert (changes["summary"], len(changes["items"])) == ("36 new items.", 36)
    assert "(and 35 more)" in alerts[-1]["Subject"]
    assert "And 33 more" in ada.read("/")
    assert all(f"Ferry {number}" in watch.page() for number in (0, 35))


def test_home_says_how_many_more_changes_a_page_has(ada, work, web):
    web.serve(url := f"{web.url}/terms", article("Terms", *LONG))
    watch = Watch(ada, work, depth="feeds", pages=[url])
    watch.next_day()
    changed = [each.replace("seats", "desks") for each in LONG[:6]]
    web.serve(url, article("Terms", *changed, *LONG[6:]))

    assert (len(watch.next_day()["items"]), "And 3 more" in ada.read("/")) == (6, True)
