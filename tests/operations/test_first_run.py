"""The operator's first page."""

from lxml import html

from accounts.models import Site
from research import leases
from tests.missions.pressing import words_of
from tests.notices.test_delivery import mailbox  # noqa: F401
from tests.operations.test_setup import start  # noqa: F401


def test_it_says_what_is_on_and_which_setting_adds_the_rest(operator, ada):
    on, off = words_of(operator.read("/first-run/")).split("One setting away")

    assert ("Google (Gemini API)" in on, "LLM_BASE_URL" in off, "SEARXNG_URL" in off) == (True,) * 3
    assert ada.browser.get("/first-run/").status_code == 403


def test_it_names_one_next_step_at_a_time(operator, settings, tmp_path):
    def step():
        return (
            html.fromstring(operator.read("/first-run/"))
            .get_element_by_id("next-step")
            .text_content()
        )

    settings.ENV_FILE = tmp_path / ".env"
    assert "No worker answers" in step()
    leases.beat()
    Site.objects.update_or_create(pk=1, defaults={"paused": True})
    assert "is paused" in step()
    Site.objects.update(paused=False)
    assert ("Choose a model" in step(), f"cd {tmp_path}\n" in step()) == (True, True)
    settings.ENV_FILE.write_text("LLM_MODEL=small\n")
    assert "has changed since it was read" in step()
    settings.ENV_READ_AT, settings.LLM_BASE_URL = settings.ENV_FILE.stat().st_mtime, "set"
    assert "Add SearXNG or Tavily" in step()
    settings.SEARCH_SOURCES = ["searxng"]
    settings.SOURCE_URLS = settings.SOURCE_URLS | {"searxng": "set"}
    assert "Give a contact" in step()
    settings.ENGINE_CONTACT = "olga@example.org"
    assert "Ask a question" in step()


def test_it_looks_for_servers_only_once_it_is_shown(operator, ada, start):  # noqa: F811
    ollama = start("ollama", "<b>small</b>")

    found = html.fromstring(operator.read("/first-run/")).get_element_by_id("found")
    look = "/first-run/" + found.get("hx-get")
    assert (ada.browser.get(look).status_code, ollama.paths) == (403, [])

    assert f"Ollama runs at {ollama.url}, with 1 model: <b>small</b>." in words_of(
        operator.read(look)
    )


def test_each_test_really_asks(operator, sim, web, model, mailbox, settings):  # noqa: F811
    def said(part):
        return words_of(operator.submit("/first-run/", part=part).text)

    model.script["write"] = "ready"
    operator.read("/first-run/")
    assert (model.calls, web.queries, sim.runs) == ([], [], [])

    assert ("The model scripted answers." in said("model"), model.calls[0].material) == (
        True,
        "Say: ready",
    )
    assert ("SearXNG answers" in said("searxng"), len(web.queries)) == (True, 1)
    assert ("answered with" in said("gemini"), len(sim.runs)) == (True, 1)
    assert "took a mail for olga@example.org" in said("mail")
    settings.EMAIL_PORT = 9
    assert "The mail was not sent" in said("mail")
