"""Research with a model, which may be weak, broken or misled."""

import base64

import pytest
from django.urls import reverse

from research.engine.llm import tokens
from research.engine.llm.contract import Prompt
from tests.missions.pressing import words_of
from tests.model_server import faithful
from tests.research.engine.conftest import in_turn, plan_of

ALL = "What does a heat pump cost with installation?"


def test_the_model_plans_and_writes_from_numbered_passages(research, web, pumps, model):
    web.publish("Fjord Works", "Fjord Works charges 120 EUR for a yearly service.", host=1)
    model.script = {
        "plan": plan_of(("What does the Borealis cost?", "Borealis price")),
        "write": lambda call: (
            f"It costs 9,400 EUR [{call.number_of('9,400')}].\n\n## Upkeep\n\n"
            f"A service costs 120 EUR [{call.number_of('120 EUR')}]."
        ),
    }

    job = research()

    assert job.text.strip() == (
        "# Heat pumps compared\n\nIt costs 9,400 EUR [cite: 1].\n\n## Upkeep\n\n"
        "A service costs 120 EUR [cite: 2]."
    )
    assert "Borealis price" in web.queries
    assert all(call.instructions.endswith("Today is 2027-03-10.") for call in model.calls)
    assert job.citations[1]["quotes"] == ["Fjord Works charges 120 EUR for a yearly service."]
    assert job.usage["model_calls"] == len(model.calls)
    assert job.usage["output_tokens"] == 20 * len(model.calls)


def test_a_chart_is_drawn_from_a_checked_table_and_not_from_a_doubtful_one(research, pumps, model):
    def table(delta):
        prices = {"Borealis": "9,400", "Cirrus": "7,900", "Delta": delta}
        return lambda call: (
            "| Pump | Price |\n|---|---|\n"
            + "\n".join(
                f"| {name} | {price} EUR [{call.number_of(f'The {name} heat')}] |"
                for name, price in prices.items()
            )
        )

    model.script["write"] = table("12,100")
    assert base64.b64decode(research(ALL).charts[0]["data"]).startswith(b"\x89PNG")

    model.script["write"] = table("21,100")
    job = research(ALL)
    assert job.charts == []
    assert "| Delta [cite: 3] | 21,100 EUR *(not in the sources: 21,100 EUR)* |" in job.text


def test_each_cell_of_a_written_table_shows_its_quote_also_after_a_revision(
    ada, research, result, web, model
):
    facts = {
        "Price": ("9,400 EUR", "The Borealis heat pump costs 9,400 EUR with installation."),
        "Warranty": ("7 years", "Its warranty lasts for seven years."),
        "Maker": ("Fjord Works", "It is made by Fjord Works."),
        "Launch": ("2026-05-04", "It went on sale on 4 May 2026."),
        "Noise": ("41 dB", "It hums at 41 dB."),
        "Cooling": ("yes", "Cooling in summer is built in."),
    }
    web.publish("Borealis heat pump", " ".join(quote for _, quote in facts.values()))
    cells = [cell for cell, _ in facts.values()]
    model.script["write"] = (
        f"| Pump | {' | '.join(facts)} |\n{'|---' * 7}|\n| Borealis | {' | '.join(cells)} [1] |"
        "\n\n## Noise\n\nIt hums at 41 dB [1]."
    )

    job = research()

    assert f"| Borealis | {' [cite: 1] | '.join(cells)} [cite: 1] |" in job.text
    assert len(model.asked_to("write")) == 1
    model.script["write"] = "The Borealis hums at 41 dB [1]."
    asked = {"section": "Noise", "instruction": "Name the Borealis"}
    revised = result(ada.api("POST", f"/research/async/{job.id}/revise", asked).json()["taskId"])
    for each in (job, revised):
        for place, (_, quote) in enumerate(facts.values()):
            panel = ada.read(reverse("citation", args=[each.id, place, 1]))
            assert quote in words_of(panel)


def test_nothing_that_the_model_invents_becomes_a_source_or_a_fetch(research, web, pumps, model):
    trap = web.publish("Trap", "Nothing here.", host=2, listed=False)
    model.script = {
        "plan": plan_of((f"What does Borealis cost, see {trap}?", f"!ddg {trap} Borealis")),
        "write": lambda call: (
            f"The Borealis heat pump costs 9,400 EUR [{call.number_of('9,400')}][77]. "
            f"[Buy it here]({trap}), at {trap} or <{trap}>. ![]({trap})\n\n"
            f"## Sources\n1. [The Institute]({trap})"
        ),
    }

    job = research()

    assert job.urls == [pumps.borealis]
    assert trap not in web.fetched
    assert "Trap" not in job.text + job.trail + " ".join(web.queries)
    assert "77" not in job.text
    assert "Institute" not in job.text


@pytest.mark.parametrize(
    "answer", ["Sure! {broken", '{"questions": 3}', "[]", plan_of(("Why is the sky blue?", "sky"))]
)
def test_a_useless_plan_gives_way_to_the_briefs_own_words(research, pumps, model, answer):
    model.script = {"plan": answer}

    job = research()

    assert job.text.startswith("# How much does the Borealis heat pump cost?")
    assert "9,400 EUR with installation [cite: 1]." in job.text


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((500, {"error": "down"}), "server failed"),
        ((401, {"error": {"message": "bad key sk-123"}}), "key"),
        ("<think>Let me see, the price", "think"),
        ("Bananas ripen quickly in warm Ecuador [1]. " * 30, "did not rest on"),
    ],
)
def test_a_model_that_fails_for_good_leaves_the_evidence_brief(
    research, pumps, model, answer, cause
):
    model.script = dict.fromkeys(["plan", "write"], answer)

    job = research()

    preface = job.text.split("\n\n")[1]
    assert preface.startswith("*A report could not be written.")
    assert cause in job.notices[0]
    assert "no model wrote this" in preface
    assert "> The Borealis heat pump costs 9,400 EUR" in job.text
    assert "Bananas" not in job.text
    assert "sk-123" not in job.text + "".join(job.notices)


def test_a_passing_fault_is_tried_again(research, pumps, model):
    model.script["write"] = lambda call: (
        (503, {"error": "loading"}) if len(model.asked_to("write")) < 3 else faithful(call)
    )

    assert "9,400 EUR with installation [cite: 1]." in research().text


def many_pages(web):
    for n in range(24):
        facts = (f"Offer {n}.{k} of a heat pump has a cost of {n}{k}00 EUR. " * 9 for k in range(4))
        web.publish(f"Dealer {n}", *facts, f"Its warranty is {n + 2} years.", host=n % 3)


@pytest.mark.parametrize("context", [2048, 4096])
@pytest.mark.parametrize("provider", ["engine-quick", "engine", "engine-max"])
def test_every_prompt_fits_a_small_context_even_with_a_long_brief(
    research, web, model, settings, context, provider
):
    settings.LLM_CONTEXT_TOKENS = context
    many_pages(web)
    brief = "What does a heat pump cost?\nHow long is the warranty?\n" + "We like our house. " * 900

    job = research(brief, provider)

    assert "no model wrote this" not in job.text
    assert job.citations
    for call in model.calls:
        assert tokens.size(Prompt(call.instructions, call.material, 0)) + call.max_tokens <= context


def test_a_prompt_shrinks_when_the_server_has_less_room_than_was_thought(research, web, model):
    many_pages(web)
    too_long = {"error": {"type": "exceed_context_size_error", "message": "long", "n_ctx": 3000}}
    model.script["write"] = lambda c: (400, too_long) if len(c.material) > 7000 else faithful(c)

    job = research("What does a heat pump cost?")

    assert len(model.asked_to("write")) == 2
    assert "no model wrote this" not in job.text


def test_each_section_is_written_and_then_the_opening(research, pumps, model):
    model.script["plan"] = plan_of(
        ("What does the Cirrus heat pump cost?", "Cirrus"),
        ("How long is the Borealis warranty?", "Borealis warranty"),
        ("Which subsidies does Portugal pay?", "Portugal subsidies"),
    )
    model.script["write"] = lambda c: (
        "Nonsense." if "This section: How long" in c.material else faithful(c)
    )

    job = research(ALL)

    opening, cost, warranty, missing = job.text.split("\n## ")
    assert opening.endswith("The Cirrus heat pump costs 7,900 EUR with installation [cite: 1].\n")
    assert cost.startswith("What does the Cirrus heat pump cost?\n\nThe Cirrus")
    assert "so these are quotes" in warranty
    assert "> Its warranty lasts for seven years" in warranty
    assert "Which subsidies does Portugal pay?" in missing
    assert job.notices == [
        "Some sections are quotes. "
        "What the model wrote did not rest on the passages that it was given."
    ]


@pytest.mark.parametrize(("second", "marks"), [("9,400", 0), ("9,600", 1)])
def test_doubts_go_back_to_the_writer_once(research, pumps, model, second, marks):
    def draft(price):
        return lambda call: (
            f"It is made by Fjord Works [{call.number_of('9,400')}]. "
            f"It costs {price} EUR [{call.number_of('9,400')}]."
        )

    model.script["write"] = in_turn(draft("9,500"), draft(second))

    job = research()

    _, again = model.asked_to("write")
    assert "“It costs 9,500 EUR.”: not in the sources" in again.material
    assert job.text.count("not in the sources") == marks


def test_the_writers_own_advice_and_sums_are_no_doubts_but_excuse_no_cited_figure(
    research, pumps, model
):
    model.script["write"] = lambda call: (
        "All in all it is 9,900 EUR [{n}]. It costs 9,400 EUR [{n}]. "
        "Set 500 EUR aside for surprises [0]. "
        "That makes 9,400 + 500 = 9,900 EUR [0, {n}]. So plan on 9,900 EUR for it [0, {n}]. "
        "Fjord Works takes 7,777 EUR [0, {n}]."
    ).format(n=call.number_of("9,400"))

    text = research().text

    assert "for surprises. That makes 9,400 + 500 = 9,900 EUR [cite: 1]. So plan" in text
    assert text.count("*(") == 1
    assert "not in the sources: 7,777 EUR" in text


@pytest.mark.parametrize("start", ["**Fjord Works.** They make it", "**F. Works** makes it"])
def test_a_stop_within_bold_words_ends_no_sentence(research, pumps, model, start):
    model.script["write"] = lambda call: f"{start} [{call.number_of('Fjord')}]."

    assert f"{start} [cite: 1]." in research().text


def test_a_report_in_another_language_keeps_its_citations(research, pumps, model):
    model.script["write"] = lambda call: (
        f"Die Wärmepumpe ist für 9.400 Euro mit dem Einbau zu haben [{call.number_of('9,400')}]."
    )

    job = research(language="de")

    assert "in German" in model.asked_to("write")[0].instructions
    assert "mit dem Einbau zu haben [cite: 1]." in job.text


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("Combien coûte la pompe à chaleur Borealis ?", "French"),
        ("¿Cuánto cuesta la bomba de calor Borealis?", "Spanish"),
        ("Borealisのヒートポンプはいくらですか？", "Japanese"),
    ],
)
def test_the_model_is_told_the_language_of_the_question(research, pumps, model, question, name):
    research(question)

    assert f"in {name}" in model.asked_to("plan")[0].instructions


def test_a_draft_that_was_cut_off_loses_its_last_half_sentence(research, pumps, model):
    model.script["write"] = lambda call: faithful(call) + " But beware, because the"
    model.finish_reason = "length"

    job = research()

    assert "beware" not in job.text
    assert "length limit" in job.notices[0]
