"""What an evidence brief opens with."""

import pytest

from language import models
from research.models import Step
from research.worker.journal import Interrupted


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

    assert "clearly answers" not in research("How is the Borealis delivered?", "engine-quick").text
    assert job.text.index("Nothing that was read clearly answers") < job.text.index("\n> ")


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
