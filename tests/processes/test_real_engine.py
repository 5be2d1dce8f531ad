"""One whole job with nothing faked but the pages: a real server, real searx and real Ollama."""

import pytest

from tests.environment import require
from tests.processes.support import job, signed_in, start
from tests.real_site import eventually
from tests.servers import ollama, searx
from tests.small_web import SmallWeb

pytestmark = pytest.mark.processes

PAGES = {
    "Borealis heat pump": "The Borealis heat pump costs 9,400 EUR with installation.",
    "Cirrus heat pump": "The Cirrus heat pump is made by Cloud Works in Aarhus.",
    "Lemon tart": "Bake the pastry for twenty minutes.",
}


def test_a_question_is_searched_read_and_put_to_a_real_model(site, ada):
    require(ollama.is_installed(), "Ollama")
    require(searx.is_installed(), "searx")
    with SmallWeb() as web:
        pages = [
            (web.publish(title, text, host=host, listed=False), title, text)
            for host, (title, text) in enumerate(PAGES.items())
        ]
        with searx.Searx(pages) as search, ollama.Ollama(context=4096) as model:
            site.env |= {
                "GEMINI_API_KEY": "",
                "ALLOW_PRIVATE_URLS": "true",
                "SEARCH_SOURCES": "searxng",
                "SEARXNG_URL": search.url,
                "LLM_BASE_URL": model.url,
            }
            checkup = site.run("doctor").stdout
            site.serve()
            question = "How much does the Borealis heat pump cost?"
            job_id = start(site, ada, question, provider="engine-quick")
            eventually(lambda: job(site, ada, job_id)["finishedAt"], seconds=900, every=1)

    for finding in (f"{model.model} answers", "context is 4,096 tokens", "SearXNG answers"):
        assert finding in checkup
    result = job(site, ada, job_id)["result"]
    # So small a model may write nothing that passes the checks, and then the quotes stand in.
    assert result["usage"]["model_calls"] >= 2
    assert min(result["usage"]["input_tokens"], result["usage"]["output_tokens"]) > 0
    citations = result["answer"]["citations"]
    texts = {url: text for url, _, text in pages}
    assert citations
    assert pages[0][0] in web.fetched
    with signed_in(site.url, "ada") as browser:
        for number, citation in enumerate(citations, 1):
            saved = browser.get(f"/research/{job_id}/sources/{number}/").text
            assert citation["quotes"] == [texts[citation["url"]]]
            assert f">{citation['quotes'][0]}</mark>" in saved
