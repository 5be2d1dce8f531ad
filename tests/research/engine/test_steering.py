"""Asking back, redirecting a run, and having it write at once."""

import pytest

from filetext.pages import Page
from research.engine import omissions
from research.models import Job
from research.worker import journal
from tests.model_server import diligent, faithful
from tests.research.engine.conftest import QUESTION, in_turn, plan_of
from tests.research.engine.test_resuming import Crash
from tests.support import database_dump

UNCLEAR = [("Which country are you in?", "You are in Denmark.")]


def steer(person, job, **body):
    return person.api("POST", f"/research/async/{job}/steer", body)


@pytest.fixture
def between_turns(monkeypatch):
    """Runs `act` just before the run's nth look at its owner's words."""

    def at(number, act):
        confer, waiting = journal.Journal.confer, [act]

        def with_the_owner(self, n, standing):
            if n == number and waiting:
                waiting.pop()()
            return confer(self, n, standing)

        monkeypatch.setattr(journal.Journal, "confer", with_the_owner)

    return at


@pytest.fixture
def asking(ada, work, pumps, capable):
    """A mission from the browser, whose job waits for an answer."""
    first = plan_of(("The price", "Borealis"), unclear=UNCLEAR)
    capable.script["plan"] = lambda c: (
        plan_of(("The price", "Cirrus")) if "Norway" in c.material else first
    )
    mission = ada.start_mission(QUESTION, provider="engine")
    work.once()
    assert "Which country are you in?" in ada.read(mission.get_absolute_url())
    return Job.objects.get().pk


def test_an_answer_shapes_the_outline(ada, asking, result, web, capable):
    assert web.queries == []

    ada.submit(f"/research/{asking}/steer/", text="Norway")
    job = result(asking)

    assert (web.queries, job.notices) == (["Cirrus"], [])
    assert "Norway" in capable.asked_to("write")[0].material
    assert "Norway" not in database_dump()


@pytest.mark.parametrize("skips", [True, False])
def test_without_an_answer_it_goes_on_and_says_what_it_assumed(
    ada, work, asking, result, capable, skips
):
    if skips:
        ada.submit(f"/research/{asking}/steer/")
    else:
        work.wait(minutes=4)
        assert ada.status(asking) == "running"
        work.wait(minutes=2)

    assert "Assumed: You are in Denmark." in result(asking).notices[0]
    assert len(capable.asked_to("plan")) == 1


def test_rest_and_schedules_never_wait(ada, work, research, pumps, capable):
    capable.script["plan"] = plan_of(("The price", "Borealis"), unclear=UNCLEAR)
    assert "You are in Denmark." in research().notices[0]

    mission = ada.start_mission(QUESTION, provider="engine", repeat="daily", at="06:00")
    work.wait(days=1)
    assert mission.runs.get(slot__isnull=False).status == "completed"


def test_the_page_shows_the_outline_and_a_message_reaches_the_next_turn(
    ada, result, pumps, capable, between_turns
):
    job, seen = ada.ask(QUESTION, provider="engine"), []
    between_turns(1, lambda: [steer(ada, job, message="Mind the warranty") for _ in "12"])
    between_turns(3, lambda: seen.append(ada.read(f"/research/{job}/")))
    capable.script["drive"] = in_turn(
        diligent, lambda c: diligent(c).replace("finish", "find"), diligent
    )

    assert "Mind the warranty" in result(job).trail
    told = [call.material.count("Mind the warranty") for call in capable.asked_to("drive")]
    assert told == [0, 1, 1]
    assert all(words in seen[0] for words in ("The price", "9,400 EUR", "It has taken that in."))


def test_without_a_model_a_message_becomes_a_question(ada, result, web, pumps, between_turns):
    web.publish("Noise", "The outdoor unit emits 38 decibels at night.")
    job = ada.ask(QUESTION, provider="engine-quick")
    between_turns(2, lambda: steer(ada, job, message="How many decibels does the unit emit?"))

    assert "38 decibels" in result(job).text.split("\n## ")[2]


@pytest.mark.parametrize("turn", [1, 2])
def test_a_topic_that_the_subject_crowds_out_is_searched_alone(
    ada, result, web, pumps, between_turns, monkeypatch, turn
):
    web.publish("Noise", "The noise of an outdoor unit is 38 decibels at night.")
    monkeypatch.setattr(web, "search", lambda words, search=web.search: search(words)[:1])
    job = ada.ask(QUESTION, provider="engine-quick")
    between_turns(turn, lambda: steer(ada, job, message="Noise"))

    assert "38 decibels" in result(job).text.partition("\n## Noise")[2]


def test_an_added_topic_stays_when_quotes_replace_the_models_text(
    ada, result, web, pumps, model, between_turns
):
    model.script["write"] = "{}"
    job = ada.ask(QUESTION, provider="engine-quick")
    between_turns(1, lambda: steer(ada, job, message="Warranty"))

    assert "seven years" in result(job).text.partition("\n## Warranty")[2]


@pytest.mark.parametrize(
    "body",
    [
        {"message": "Leave out Cirrus pumps"},
        {"message": "Lass bitte Cirrus weg."},
        {"message": "Cirrus interessiert mich nicht"},
        {"message": "Cirrus", "leaveOut": True},
    ],
)
def test_without_a_model_a_topic_is_left_out(ada, result, web, pumps, between_turns, body):
    job, seen = ada.ask(f"What does the Cirrus heat pump cost? {QUESTION}", provider="engine"), []
    between_turns(1, lambda: steer(ada, job, **body))
    between_turns(2, lambda: seen.append(ada.read(f"/research/{job}/")))

    text = result(job).text.partition("\n")[2]

    assert ("9,400 EUR" in text, "Cirrus" in text) == (True, False)
    assert "It leaves out passages that name “Cirrus" in seen[0]
    assert not any(word in query for query in web.queries for word in ("Leave", "Lass"))


@pytest.mark.parametrize("message", ["Boilers don't matter to me", "Boiler brauche ich nicht"])
def test_a_denial_that_is_not_understood_is_not_researched(
    ada, result, web, pumps, between_turns, message
):
    job, seen = ada.ask(QUESTION, provider="engine"), []
    between_turns(1, lambda: steer(ada, job, message=message))
    between_turns(2, lambda: seen.append(ada.read(f"/research/{job}/")))

    assert "Boiler" not in result(job).text + " ".join(web.queries)
    assert "It did not understand that." in seen[0]
    assert "which was not understood" in ada.read(f"/research/{job}/")


@pytest.mark.parametrize(
    ("message", "denies"),
    [
        ("Von Boilern will ich nichts wissen", True),
        ("Котлы мне не нужны", True),
        ("Kijk nu ook naar boilers", False),
    ],
)
def test_a_denial_is_known_in_other_languages(message, denies):
    assert omissions.is_unclear(message) == denies


def test_the_button_leaves_a_topic_out_of_the_only_section(ada, result, pumps):
    job = ada.ask("What does a heat pump cost with installation?", provider="engine")
    page = ada.submit(f"/research/{job}/steer/", text="Delta", leave_out="on")

    text = result(job).text

    assert ("9,400 EUR" in text, "Delta" in text) == (True, False)
    assert page.redirect_chain[-1][0].endswith("#steering")
    assert 'id="steering"' in page.text


@pytest.mark.parametrize(
    "brief",
    [
        "What are the grants and the cost of the Borealis heat pump? How loud is the Cirrus?",
        "What does the Borealis heat pump cost without grants?",
    ],
)
def test_the_rest_of_a_question_outlasts_a_topic_that_is_left_out(
    ada, result, pumps, between_turns, brief
):
    job = ada.ask(brief, provider="engine")
    between_turns(1, lambda: steer(ada, job, message="How loud is the Cirrus heat pump?"))
    between_turns(2, lambda: steer(ada, job, message="grants", leaveOut=True))

    assert "9,400 EUR" in result(job).text


def test_a_page_that_keeps_naming_the_topic_goes_whole(ada, result, web, pumps):
    asides = [
        f"<h2>Part {n}</h2><p>Zephyr ships part {n} in a crate of its own.</p>" for n in "ABC"
    ]
    price = "A heat pump costs 7,777 EUR with installation, which takes two days."
    web.publish("What a heat pump costs", price, *asides)
    job = ada.ask("What does a heat pump cost with installation?", provider="engine")
    ada.submit(f"/research/{job}/steer/", text="Zephyr", leave_out="on")

    done = result(job)

    assert ("9,400 EUR" in done.text, "7,777" in done.text) == (True, False)
    assert "passages that name “Zephyr” were left out" in ada.read(f"/research/{job}/")


@pytest.mark.parametrize(
    ("topic", "url", "text", "goes"),
    [
        ("SQLite", "https://www.sqlite.org/lang_vacuum.html", "", True),
        ("heat pumps", "https://example.org/heat_pumps/noise", "", True),
        ("HTML", "https://example.org/vacuum.html?from=html", "", False),
        ("SQLite", "", "SQLite rebuilds the whole file. " * 3, True),
        ("SQLite", "", "SQLite rebuilds the whole file. " * 2, False),
        ("SQLite", "", ("SQLite differs. " + "Servers reclaim dead rows. " * 99) * 3, False),
    ],
    ids=["site", "path", "ending", "often", "twice", "in passing"],
)
def test_which_pages_are_about_a_topic(topic, url, text, goes):
    assert omissions.is_about(Page(url=url, title="VACUUM", text=text), [topic]) == goes


@pytest.mark.parametrize(
    ("message", "text", "is_left_out"),
    [
        ("Leave out ground-source pumps", "A ground-source heat pump needs a borehole.", True),
        (
            "Leave out ground-source pumps",
            "An air-source pump needs no pipes laid in the ground.",
            False,
        ),
        ("Ohne Erdwärmepumpen", "Eine Erdwärmepumpe kostet mehr.", True),
        ("Lass Erdwärmepumpen weg", "Eine Wärmepumpe kostet mehr.", False),
        ("Skip noise and permits, please", "A permit takes weeks.", True),
        ("Ohne Förderung teurer?", "Ohne Förderung teurer.", False),
    ],
)
def test_what_a_message_leaves_out(message, text, is_left_out):
    assert omissions.mentions(text, omissions.topics_in(message)) == is_left_out


def test_write_it_now_writes_from_what_has_been_read(ada, result, pumps, capable):
    job = ada.ask(QUESTION, provider="engine")
    assert steer(ada, job, finish=True).status_code == 200

    job = result(job)

    assert len(capable.asked_to("drive")) == 1
    assert "9,400 EUR" in job.text
    assert "before the research had ended" in job.notices[0]


def test_a_message_after_a_crash_repeats_no_turn(ada, work, result, pumps, capable, between_turns):
    def crash():
        raise Crash

    job = ada.ask(QUESTION, provider="engine")
    between_turns(1, crash)
    with pytest.raises(Crash):
        work.once()
    steer(ada, job, message="Mind the warranty")
    work.wait(seconds=30)

    assert result(job).status == "completed"
    assert ["Mind the" in call.material for call in capable.asked_to("drive")] == [False, True]


def test_a_message_that_comes_too_late_is_refused_and_its_text_kept(ada, result, pumps, model):
    job, replies = ada.ask(QUESTION, provider="engine"), []
    model.script["write"] = lambda c: replies.append(steer(ada, job, message="Hm")) or faithful(c)
    result(job)

    assert (replies[0].status_code, "being written" in replies[0].text) == (409, True)
    page = ada.submit(f"/research/{job}/steer/", text="Mind the warranty").text
    assert "This research has ended" in page
    assert "Mind the warranty</textarea>" in page


def test_what_cannot_be_steered_is_refused(ada, ben, web):
    own, vendors = ada.ask(provider="engine"), ada.ask()

    assert steer(ada, vendors, message="Hm").json()["error"]["code"] == "not_supported"
    assert steer(ben, own, message="Hm").status_code == 404
    assert "Give a message" in steer(ada, own).text
    assert "Use up to 1,000" in steer(ada, own, message="x" * 1001).text
