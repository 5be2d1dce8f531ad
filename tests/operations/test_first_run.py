"""The operator's first page."""

from tests.missions.pressing import words_of
from tests.notices.test_delivery import mailbox  # noqa: F401


def test_it_says_what_is_on_and_which_setting_adds_the_rest(operator, ada):
    on, off = words_of(operator.read("/first-run/")).split("One setting away")

    assert ("Google (Gemini API)" in on, "LLM_BASE_URL" in off, "SEARXNG_URL" in off) == (True,) * 3
    assert ada.browser.get("/first-run/").status_code == 403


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
