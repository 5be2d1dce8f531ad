from types import SimpleNamespace

import pytest

QUESTION = "How much does the Borealis heat pump cost?"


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
def research(ada, work):
    """Runs a job to its end, and returns it as the API shows it."""

    def run(query=QUESTION, provider="engine", **body):
        job_id = ada.ask(query, provider=provider, **body)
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

    return run
