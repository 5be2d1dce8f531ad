"""A read-only link: what it shows, what it keeps back, and how it ends."""

import re

import pytest
from django.test import Client
from django.utils.translation import get_language

from accounts.models import Site
from operations import people, restoring
from research.models import Job
from sharing.models import Link
from tests import world
from tests.missions.pressing import button
from tests.sharing.visiting import everything, link
from tests.support import database_dump


@pytest.fixture
def job(ada, work, web):
    web.publish("Ferries", "The ferry to Skagen costs 49 EUR.", "Dogs travel in the KENNEL aft.")
    job = ada.ask("What does the ferry to Skagen cost?\nIt is for BRIEFWORD.", provider="engine")
    work.until_idle()
    for kind, text in (("correction", "59"), ("comment", "COMMENTWORD")):
        ada.submit(f"/research/{job}/marks/", words="49", kind=kind, text=text)
    return job


def test_it_shows_quotes_verdicts_and_corrections_and_changes_nothing(ada, job):
    path = link(ada, job)
    before = database_dump()

    shown, page = everything(path), Client().get(path)

    assert all(each in shown for each in ("costs 49 EUR", "Not checked", "correction: 59"))
    assert "Matches" not in shown  # the check read 49, and vouches for no other figure
    assert [each for each in ("KENNEL", "COMMENTWORD", "<form", str(job)) if each in shown] == []
    assert (page["Referrer-Policy"], "noindex" in page["X-Robots-Tag"]) == ("no-referrer", True)
    assert (database_dump(), path.split("/")[2] in before) == (before, False)
    assert Client().post(path).status_code == 405


def test_a_sentence_shows_its_verdict_once_its_correction_is_removed(ada, job):
    Job.objects.get(pk=job).annotations.all().delete()

    shown = everything(link(ada, job))

    assert ("Matches" in shown, "with no source" in shown) == (True, False)
    assert "with no source" not in ada.read(f"/research/{job}/")


def test_the_brief_and_comments_come_only_when_ticked(ada, job, sim, work, settings):
    settings.VENDOR_KEYS = dict.fromkeys(settings.VENDOR_KEYS, "test-key")
    sim.say("An answer with no heading.")
    other = ada.ask("Ferries for BRIEFWORD", provider="perplexity-sonar")
    work.until_idle()

    assert [
        "BRIEFWORD" in everything(link(ada, other, withBrief=each)) for each in (False, True)
    ] == [False, True]
    assert "COMMENTWORD" in everything(link(ada, job, withComments=True))


def test_a_link_for_colleagues_needs_a_sign_in(ada, ben, job):
    press = button(ada, f"/research/{job}/links/", "Make a link")
    first, second = (re.search(r"/shared/[\w-]+/", press().text)[0] for _ in range(2))

    assert (first, Link.objects.count()) == (second, 1)
    assert Client().get(first)["Location"].startswith("/accounts/login/")
    assert "49" in ben.read(first)
    button(ada, f"/research/{job}/links/", "Revoke")()
    assert ("/shared/" in press().text, ben.browser.get(first).status_code) == (False, 404)


@pytest.mark.parametrize(
    "way", ["expired", "revoked", "deleted", "switched off", "locked out", "restored"]
)
def test_an_ended_link_looks_like_one_that_never_was(ada, work, job, way):
    path = link(ada, job, expiresInDays=2)
    assert Client().get(path).status_code == 200

    {
        "expired": lambda: work.wait(days=2, seconds=1),
        "revoked": lambda: ada.api(
            "DELETE", f"/research/async/{job}/links/{Link.objects.get().pk}"
        ),
        "deleted": lambda: ada.submit(f"/research/{job}/delete/"),
        "switched off": lambda: Site.objects.update(links_enabled=False),
        "locked out": lambda: people.deactivate(ada.user),
        "restored": lambda: (Site.objects.update(is_restoring=True), restoring.settle()),
    }[way]()

    for each in (path, f"{path}citations/0/1/"):
        assert (Client().get(each).status_code, Client().get(each).text) == (
            404,
            Client().get("/shared/x/").text,
        )


def test_a_visitor_is_told_to_ask_for_a_new_link_only_where_that_can_help(ada, job):
    path = link(ada, job)
    missing = Client().get(f"{path}citations/0/99/")
    Site.objects.update(links_enabled=False)
    switched_off = Client().get(path).text

    assert (missing.status_code, f'href="{path}"' in missing.text) == (404, True)
    assert ("switched off" in switched_off, "new one" in switched_off + missing.text) == (
        True,
        False,
    )
    preview = ada.browser.post(f"/research/{job}/links/", headers={"HX-Request": "true"})
    assert preview["HX-Refresh"] == "true"


def test_a_links_own_words_follow_the_visitors_language(ada, job, monkeypatch):
    path = link(ada, job)
    monkeypatch.setattr("sharing.showing._", lambda text: f"{get_language()}: {text}")

    page = Client().get(path, headers={"Accept-Language": "de"}).text

    assert "<h1>de: A shared report</h1>" in page
    assert "de: " not in Link.objects.get().page.title


def test_private_and_googles_reports_are_refused_and_so_is_what_builds_on_them(ada, work, web):
    web.publish("Grants", "Heat pump grants in Denmark rose to 27,000 DKK.")
    ada.note("Grants", "Heat pump grants are too small.")
    mission = ada.start_mission(**ada.sharing())
    work.until_idle()
    grounded, private = Job.objects.order_by("created_at")[:2]
    further = ada.ask(provider="engine", previousTaskId=str(grounded.pk))
    ada.api("PATCH", f"/missions/{mission.pk}", {"provider": "engine"})
    ada.submit(f"/missions/{mission.pk}/run/")
    work.until_idle()
    later = Job.objects.get(provider_id="engine", run_id__isnull=False).pk

    for id, reason in (
        (private.pk, "private notes"),
        (grounded.pk, "Google"),
        (further, "builds on"),
        (later, "builds on"),
    ):
        refused = ada.api("POST", f"/research/async/{id}/links", {})
        assert (refused.status_code, reason in refused.text) == (403, True)
        assert reason in ada.read(f"/research/{id}/links/")
    assert not Link.objects.exists()


def test_a_table_is_shown_with_its_history_until_a_value_of_googles_enters_it(ada, sim, work):
    mission = world.watch_a_page(ada, work)
    made = ada.submit(f"/missions/{mission.pk}/table/links/", audience="anyone", days=7)
    path = re.search(r"/shared/[\w-]+/", made.text)[0]

    shown = everything(path)
    assert all(each in shown for each in ("<del>9,400</del>", "with installation", "History"))
    assert [
        each for each in (f"Watch {world.SECRET}", "<form", "/runs/", "/missions/") if each in shown
    ] == []

    ada.api("PATCH", f"/missions/{mission.pk}", {"depth": "standard", "pages": None})
    table = "| Name | Price (EUR) |\n|---|---|\n| Heat pump | 7,000 [cite: 1] |"
    sim.say(f"{table}\n\n**Sources:**\n1. [Shop](https://shop.example/)\n")
    ada.submit(f"/missions/{mission.pk}/run/")
    work.until_idle()
    assert Client().get(path).status_code == 404
    assert "Google" in ada.read(f"/missions/{mission.pk}/table/links/")
