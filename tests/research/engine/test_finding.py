"""What an evidence brief opens with."""

from datetime import UTC, datetime

import pytest

from filetext.web.documents import read_html
from language import models
from research.engine import passages, questions
from research.engine.documents import Document
from research.models import Step
from research.worker.journal import Interrupted
from tests.small_web import article


def first_quote(job):
    return next(line for line in job.text.splitlines() if line.startswith("> "))


def test_a_setting_is_told_from_others_made_of_the_same_words(research, web):
    names = ["pump_pump_speed_limit", "speed_limit_pump", "pump_limit_speed_limit"]
    others = [f"{name} sets the pump speed limit, and the default is 1." for name in names]
    web.publish("Settings", *others, "pump_speed_limit is how fast it may turn. The default is 7.")

    job = research("What is the default of pump_speed_limit?")

    assert "The default is 7." in first_quote(job)
    assert "by their words alone" in job.text


@pytest.fixture
def manual(web):
    web.publish(
        "Borealis manual",
        "<h2>Delivery</h2>",
        "The Borealis is delivered on a pallet, and the driver takes the packaging back.",
        "<h2>Acoustics</h2>",
        "At three metres its sound pressure level is 35 decibels, about that of a whisper.",
    )


def test_it_opens_with_the_answer_in_other_words(research, manual, small_models):
    job = research("How loud is the Borealis?", "engine-quick")

    assert "35 decibels" in first_quote(job)
    assert "Borealis manual › Acoustics" in job.text
    assert "by their words alone" not in job.text


def test_it_says_first_that_nothing_answers(research, manual, small_models):
    job = research("Who founded the maker of the Borealis?", "engine-quick")

    assert "may not be in" not in research("How is the Borealis delivered?", "engine-quick").text
    assert job.text.index("The answer may not be in these") < job.text.index("\n> ")


@pytest.mark.parametrize("place", ["to Tolsk", "by eCargo"])
def test_nothing_answers_a_question_that_names_what_no_page_has(
    research, manual, small_models, place
):
    job = research(f"Is the Borealis delivered on a pallet {place}?", "engine-quick")

    assert job.text.index("The answer may not be in these") < job.text.index("\n> ")


def test_a_section_that_opens_with_the_problem_is_quoted_on_to_its_solution(research, web):
    web.publish(
        "Care",
        "<h2>Frost</h2>",
        "Many owners ask how to keep ice off the Borealis fan in winter.",
        "Switch on the heating strip, which melts the ice on the fan of the Borealis.",
        "<h2>Storage</h2>",
        "Some owners who have ice in winter keep a spare Borealis fan in the shed, just in case.",
    )

    text = research("How do I keep ice off the Borealis fan in winter?", "engine-quick").text

    assert text.index("Many owners") < text.index("heating strip") < text.index("a spare")


def test_passages_that_only_repeat_the_products_name_come_last(research, web, small_models):
    for n, part in enumerate(["history", "name", "makers", "licence", "future"]):
        web.publish(f"The {part} of Borealis", f"Borealis is Borealis, as part {n} tells.")
    web.publish("Display", "A lamp on the lid glows while the Borealis compressor turns.")

    job = research("How do I find out whether Borealis is busy right now?", "engine-quick")

    assert "A lamp" in first_quote(job)


def test_a_question_in_a_script_without_spaces_is_answered(research, web):
    url = web.publish(
        "ヴァルン橋", "ヴァルン橋の長さは840メートルです。", "冬は雪が多い。", listed=False
    )

    assert "840メートル" in research(f"ヴァルン橋の長さはどれくらいですか？ {url}").text


def test_a_resumed_job_keeps_its_ranking_on_a_machine_that_scores_otherwise(
    ada, work, web, manual, small_models, monkeypatch
):
    def stop(*arguments):
        raise Interrupted

    with monkeypatch.context() as first_machine:
        first_machine.setattr("research.engine.writing.quoting.brief", stop)
        job = ada.ask("How loud is the Borealis?", provider="engine-quick")
        work.once()
    assert Step.objects.filter(kind="rank").exists()
    searches = list(web.queries)
    monkeypatch.setattr(models, "embed", lambda *arguments: pytest.fail("it ranked again"))

    work.wait(minutes=5)

    assert "35 decibels" in ada.job(job)["result"]["answer"]["answer"]
    assert web.queries == searches


@pytest.mark.parametrize("more", ["", " What does the Borealis weigh?"])
def test_a_question_that_names_its_subject_is_searched_without_the_background(
    research, web, manual, more
):
    research(f"Our client Zorblax will sue us. How is the Borealis delivered?{more}")

    assert "Borealis" in web.queries[0]
    assert "zorblax" not in " ".join(web.queries).lower()


def test_the_page_that_the_best_passage_names_is_cited_too(research, web, small_models):
    light = web.publish(
        "Marrow Light", "Marrow Light is a lighthouse. It was designed by Ilse Varnek."
    )
    person = web.publish("Ilse Varnek", "Ilse Varnek was an engineer, born in Tolsk.", host=1)

    job = research("Where was the engineer who designed Marrow Light born?", "engine-quick")

    assert job.urls == [light, person]


TOPICS = ["Borealis delivery", "Borealis noise", "Borealis warranty"]
MENUS = {
    "a list of sections of one page": "<ul>{}</ul>".format(
        "".join(f'<li><a href="/Chapter#{n}">{each}</a></li>' for n, each in enumerate(TOPICS))
    ),
    "a block for each entry": "".join(
        f'<p>{n}.1 <a href="/Chapter#{n}">{each} in detail</a></p>' for n, each in enumerate(TOPICS)
    ),
    "several links on each line": "<ul>{}</ul>".format(
        "".join(f'<li><a href="/a">{each}</a> | <a href="/b">{each}</a></li>' for each in TOPICS)
    ),
    "declared contents with a gloss": '<dl class="toc">{}</dl>'.format(
        "".join(f'<dt><a href="/a">{each}</a> — all that an owner asks</dt>' for each in TOPICS)
    ),
}
INTRODUCTION = "This handbook is for owners of the Borealis, and is kept beside the unit."


def passages_of(*blocks):
    page = read_html(article("Handbook", *blocks), "https://pumps.example/", is_all_text=True)
    return list(passages.split(Document(page, datetime.now(UTC))))


@pytest.mark.parametrize("menu", MENUS.values(), ids=MENUS)
def test_a_menu_is_no_passage_and_its_label_goes_with_it(menu):
    found = passages_of("In this part", menu, INTRODUCTION)

    assert not any(topic in each.text for each in found for topic in TOPICS)
    assert [each.label for each in found if each.text == INTRODUCTION] == [""]


@pytest.mark.parametrize(
    "line",
    [
        '<li><a href="/a">{} for the whole of the house</a> 940 €</li>',
        '<li><a href="/a">{}</a> is looked after by Ilse</li>',
        '<p><a href="/a">{}</a> is in <a href="/b">the Tolsk branch office</a>.</p>',
        '<p><a href="mailto:desk@pumps.example">{} and its desk</a> (mail)</p>',
    ],
)
def test_links_beside_a_fact_are_no_menu(line):
    found = passages_of(f"<ul>{''.join(map(line.format, TOPICS))}</ul>")

    assert all(any(topic in each.text for each in found) for topic in TOPICS)


@pytest.fixture
def handbook(web):
    """The search knows only its contents."""
    pages = {
        "Borealis noise level": web.publish(
            "Acoustics", "The noise level of the Borealis is 35 decibels.", listed=False
        ),
        "Borealis noise level, by a dealer": web.publish("Dealer", "Loud.", host=1, listed=False),
        "Recipes": web.publish("Recipes", "Bake it for twenty minutes.", listed=False),
    }
    entries = "".join(f'<li><a href="{url}">{name}</a></li>' for name, url in pages.items())
    web.publish("Handbook", INTRODUCTION, "Its chapters are:", f"<ul>{entries}</ul>")
    return list(pages.values())


def test_a_fitting_entry_of_the_contents_is_followed_within_its_site(research, web, handbook):
    job = research("What is the noise level of the Borealis?", "engine-quick")

    assert "35 decibels" in first_quote(job)
    assert "by a dealer" not in job.text
    assert [url for url in handbook if url in web.fetched] == handbook[:1]


def test_a_chapters_page_leads_to_its_section_and_does_not_open_the_brief(research, web):
    def contents(url, *names):
        entries = [f'<li><a href="{url}#{n}">{name}</a></li>' for n, name in enumerate(names)]
        return f'<ul class="toc">{"".join(entries)}</ul>'

    section = web.publish("Acoustics", "The Borealis has a noise level of 35 dB.", listed=False)
    chapter = web.publish(
        "Noise level",
        "This chapter is about the noise level of the Borealis.",
        contents(section, "The noise level by day", "The noise level by night"),
        listed=False,
    )
    web.publish("Handbook", INTRODUCTION, contents(chapter, "Noise level", "Vibration"))

    job = research("What is the noise level of the Borealis?", "engine-quick")

    assert "35 dB" in first_quote(job)


@pytest.mark.parametrize(
    ("asked", "searched"),
    [
        ("Wie viele Fahrgäste hat die Fähre?", "Fahrgäste Fähre"),
        ("Which hat did they wear in the war?", "hat wear war"),
    ],
)
def test_a_word_that_is_filler_in_german_is_searched_only_in_english(asked, searched):
    assert questions.question(asked).searches[0] == searched
