"""The library finds the same from reports' stored words as from their text."""

from research.jobs import library
from research.models import Job, Report
from tests.support import database_dump
from vault.indexes import PersonalIndexes

REPORTS = {
    "Grants": "Quokkafarm pays grants. Grants for Wärmepumpen rose, and grants will rise.",
    "Prices of heat pumps": "Quokkafarm sells heat pumps. No grants apply to 热泵.",
    "Trains": "Night trains cross the Alps.",
}
QUERIES = ["quokkafarm", "grant", "Waermepumpe", "热泵", "prices", "night alps", "nothing"]


def test_stored_words_give_the_same_results_and_are_sealed(ada, sim, work, monkeypatch):
    for brief, text in REPORTS.items():
        sim.say(text)
        ada.ask(brief)
        work.until_idle()

    def after_a_restart():
        monkeypatch.setattr(library, "_indexes", PersonalIndexes(Job.objects.all()))
        return [library.search(ada.user, query, library.shelf(ada.user)) for query in QUERIES]

    from_text = after_a_restart()
    library.store_words(60)
    monkeypatch.setattr(library, "plain_text", None)  # no report is read again

    assert after_a_restart() == from_text
    assert [len(found) for found in from_text] == [2, 2, 1, 1, 1, 1, 0]
    assert b"quokkafarm" in Report.objects.earliest("created_at").words
    assert "quokkafarm" not in database_dump().lower()
