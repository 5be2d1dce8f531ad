import json
from types import SimpleNamespace

import pytest

from tests.model_server import turn

QUESTION = "How much does the Borealis heat pump cost?"


def plan_of(*questions, unclear=()):
    planned = [{"question": text, "searches": [words]} for text, words in questions]
    asks = [{"question": asked, "assumption": assumed} for asked, assumed in unclear]
    return json.dumps({"title": "Heat pumps compared", "questions": planned, "unclear": asks})


def in_turn(*answers):
    """A script that gives these one after the other, and then keeps to the last."""
    waiting = list(answers)

    def answer(call):
        each = waiting.pop(0) if waiting[1:] else waiting[0]
        return each(call) if callable(each) else each

    return answer


@pytest.fixture
def capable(model, settings):
    """A model that passes the trial, and so drives."""
    settings.LLM_DRIVES = "auto"
    model.script["trial"] = turn(("keep", "p3"), ("open", "r3"))
    model.script["plan"] = plan_of(("The price", "Borealis"))
    return model


@pytest.fixture
def pumps(web):
    """Three makers' pages on three hosts, and one page on something else."""
    return SimpleNamespace(
        borealis=web.publish(
            "Borealis heat pump",
            "The Borealis heat pump costs 9,400 EUR with installation. It is made by Fjord Works.",
            "Its warranty lasts for seven years, and covers the compressor.",
            published="2026-05-04",
        ),
        cirrus=web.publish(
            "Cirrus heat pump",
            "The Cirrus heat pump costs 7,900 EUR with installation.",
            host=1,
            published="2021-02-01",
        ),
        delta=web.publish(
            "Delta heat pump", "The Delta heat pump costs 12,100 EUR with installation.", host=2
        ),
        tart=web.publish("Lemon tart", "Bake the pastry for twenty minutes. Sugar costs little."),
    )


@pytest.fixture
def research(ada, work, result):
    """Runs a job to its end."""

    def run(query=QUESTION, provider="engine", **body):
        return result(ada.ask(query, provider=provider, **body))

    return run


@pytest.fixture
def result(ada, work):
    """Lets a job end, and returns it as the API shows it."""

    def of(job_id):
        work.until_idle()
        job = ada.job(job_id)
        answer = (job["result"] or {}).get("answer", {})
        text, _, trail = answer.get("answer", "").partition("## How this was researched")
        return SimpleNamespace(
            id=job_id,
            status=job["status"],
            error=job["error"],
            text=text,
            trail=trail,
            citations=answer.get("citations", []),
            urls=[each["url"] for each in answer.get("citations", [])],
            charts=answer.get("visualizations"),
            notices=(job["result"] or {}).get("notices"),
            usage=(job["result"] or {}).get("usage"),
        )

    return of
