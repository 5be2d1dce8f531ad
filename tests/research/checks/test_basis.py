"""What a sentence rests on, from the writer's draft to REST and the sentence's card."""

import re

from tests.research.checks.test_checks import check, verdicts


def test_the_briefs_facts_and_the_writers_judgement_are_shown_and_are_no_doubts(
    ada, work, plans, model
):
    model.script["write"] = lambda call: (
        f"The Basic plan costs 49 EUR a month [{call.number_of('49')}].\n\n"
        "You can spend 700 EUR.\n\nA year is 49 × 12 = 588 EUR.\n\nSo take it."
    )
    job = ada.ask("What does the Basic plan cost? We have 700 EUR.", provider="engine-quick")
    work.until_idle()
    path = f"/research/{job}/"

    for found in (ada.api("GET", f"/checks/{job}").json(), check(ada, work, taskId=job)):
        bases = [claim["basis"] for claim in found["claims"]]
        assert bases == ["source", "brief", "calculation", "judgement"]
        assert (verdicts(found)[::2], found["uncitedFigures"]) == (["matches"] * 2, [])
        page = ada.read(path)
        assert re.findall(r'class="badge \w+">(\d [\w ]+)<', page) == ["2 sentences match"]
        assert 'class="flag' not in page
    cards = [ada.read(f"{path}sentences/{number}/") for number in (1, 2, 3)]
    labels = [re.findall(r'class="badge">([A-Z][^<]*)<', card)[0] for card in cards]
    assert labels == ["From the brief", "Calculation", "The writer’s judgement"]


def test_a_wrong_sum_differs_although_it_cites_nothing(ada, work, plans):
    text = f"The Basic plan costs 49 EUR a month ({plans.price}).\n\nA year is 49 × 12 = 688 EUR."

    found = check(ada, work, text=text)

    assert verdicts(found) == ["matches", "differs"]
    assert found["claims"][1]["reason"] == "49 × 12 is 588, where this says “688 EUR”."


def test_a_closing_citation_does_not_hide_a_wrong_first_sentence(ada, work, web):
    page = web.publish("Limits", "A file is limited to 281 terabytes. It has one writer at a time.")
    text = f"A file is limited to 181 terabytes. It has one writer at a time. [1]\n\n[1] {page}"

    assert verdicts(check(ada, work, text=text)) == ["differs", "matches"]
