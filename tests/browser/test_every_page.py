"""Each page, empty and full, wide and narrow, light and dark. SCREENSHOTS=folder keeps pictures."""

import os
import re
import uuid
from datetime import timedelta

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.contrib.auth.tokens import default_token_generator as reset_tokens
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client, RequestFactory
from django.utils.encoding import force_bytes
from django.utils.http import urlsafe_base64_encode
from django.views.defaults import server_error

from accounts.models import User
from operations import invitations
from operations.models import Invitation
from simulator import Fault
from tests.support import Person
from tests.world import furnish

FOLDER = os.environ.get("SCREENSHOTS")
# The other two looks double the time, and mix the same widths and colours.
LOOKS = [(1280, "light"), (375, "dark")] + ([(375, "light"), (1280, "dark")] if FOLDER else [])
FINISH_TRANSITIONS = "document.getAnimations().forEach(a => a.transitionProperty && a.finish())"
# Preloading makes axe inject styles of its own, which the CSP would report.
AXE_OPTIONS = {"resultTypes": ["violations"], "preload": False}
# A finding has the impact of its rule, so the milder rules need not run.
SERIOUS = """async options => {
    const isMild = each => ["minor", "moderate"].includes(each.impact);
    const mild = axe._audit.rules.filter(isMild).map(rule => [rule.id, {enabled: false}]);
    return (await axe.run({...options, rules: Object.fromEntries(mild)})).violations
        .filter(each => !isMild(each))
        .map(each => [each.id, each.nodes[0].html.slice(0, 200)]);
}"""
STRANGERS = """/accounts/login/ /accounts/reset/ /accounts/reset/sent/ /accounts/reset/MQ/expired/
/privacy/ /api/v1/docs /admin/login/"""
ALWAYS = """/ /missions/ /missions/new/ /library/ /compare/ /check/ /credits/ /notes/ /notes/new/
/notes/profile/ /notes/import/ /receipts/ /mission-tokens/ /accounts/ /accounts/tokens/
/accounts/notifications/ /first-run/ /missions/new/?starter=competitors
/tables/files/ /tables/papers/ /admin/ /admin/money/ /admin/attention/"""
BARE = "/missions/?archived /accounts/password/ /accounts/password/done/"
NOT_RUN = "/missions/{0}/ /missions/{0}/runs/ /missions/{0}/consent/ /missions/{0}/audit/"
FURNISHED = """/missions/{mission}/ /missions/{mission}/edit/ /missions/{mission}/runs/
/missions/{mission}/compare/?run={runs[0]}&run={runs[1]} /missions/{mission}/consent/
/missions/{mission}/audit/ /missions/{mission}/delete/ /missions/{scan}/ /research/{job}/
/research/{job}/evidence/ /research/{plan}/ /research/{lost}/ /research/{live}/
/research/{engine_job}/ /research/{engine_job}/sources/1/ /research/{engine_job}/evidence/
/research/{engine_job}/citations/0/1/ /missions/{watch}/ /missions/{watch}/table/
/missions/{watch}/pages/ /missions/{watch}/pages/{copy}/ /missions/new/product/
/missions/new/page/ /missions/{watch}/edit/ /missions/delete/?chosen={watch}
/missions/{watch}/table/{row}/{column}/ /accounts/notifications/{channel}/
/compare/{comparison}/ /notes/{record}/ /notes/?collection={collection} /notes/import/{import_}/
{shared} {shared}citations/0/1/ /research/{engine_job}/links/ /research/{job}/links/
/library/?q=What+does+a+heat+pump+cost&mission={mission} /library/?q=option
/admin/research/job/ /admin/research/job/{lost}/change/
/admin/accounts/user/{user}/change/ /admin/research/providersettings/"""


def fetch(browser, paths):
    pages = [(path, browser.get(path, follow=True)) for path in paths.split()]
    assert [path for path, response in pages if response.status_code != 200] == []
    return pages


@pytest.fixture
def empty(operator):
    pages = fetch(Client(), STRANGERS) + fetch(operator.browser, f"{ALWAYS} {BARE}")
    waiting = operator.start_mission(repeat="daily", at="06:00")
    return pages + fetch(operator.browser, NOT_RUN.format(waiting.pk))


@pytest.fixture
def full(operator, sim, work, feed):
    ids = vars(furnish(operator, work))
    feed.publish("Denmark doubles its heat pump pool")
    scan = operator.start_mission(
        "Danish heat pump news", provider="feeds", repeat="daily", at="06:00", run_now="on"
    )
    sim.fail(Fault.CREATE_500)
    ids |= {"lost": operator.ask("Boiler bans in Europe"), "user": operator.user.pk}
    work.until_idle()
    sim.hold()
    ids["live"] = operator.ask("District heating prices")
    work.once()
    return fetch(operator.browser, f"{ALWAYS} {FURNISHED.format(scan=scan.pk, **ids)}")


@pytest.fixture
def trouble(operator, sim, work):
    """Error pages, forms that were sent wrongly, and research that went wrong."""
    stranger, send = Client(), operator.submit
    invitation = invitations.issue(Invitation(invited_by=operator.user, credits=500))
    guesses = [
        stranger.post("/accounts/login/", {"username": "ada", "password": "wrong"})
        for _ in range(5)
    ]
    operator.note("Our heat pump", "The installer quoted 9,000 euros.")
    sim.fail(Fault.RUN_FAILS)
    failed = operator.start_mission(f"Grants, as listed at https://example.org/{'long' * 30}")
    work.until_idle()
    sim.fail(Fault.INCOMPLETE)
    partial = operator.ask("Boiler bans in Europe")
    work.until_idle()
    skipping = send("/notes/import/", uploads=SimpleUploadedFile("a.jpg", b"?"), collection="Notes")
    work.once()
    paused = operator.start_mission(repeat="daily", at="06:00")
    wrong = {"repeat": "cron", "cron": "often", "feeds": "no address"}
    invitee = {"note": "Ben", "credits": 0, "monthly_allowance": 0}
    return [
        ("expired form", Client(enforce_csrf_checks=True).post("/accounts/login/")),
        ("forbidden", operator.browser.get("/admin/credits/entry/add/")),
        ("bad request", stranger.get("/", headers={"Host": "elsewhere.example"})),
        ("not found", operator.browser.get("/nowhere/")),
        ("server error", server_error(RequestFactory().get("/"))),
        ("wrong password", guesses[0]),
        ("locked out", guesses[-1]),
        ("used invitation", stranger.get("/invite/used/")),
        ("weak password", stranger.post(invitation, {"password1": "ada", "password2": "ada"})),
        ("refusal", send("/accounts/delete/", username="ada")),
        ("wrong mission", operator.mission_form("", share_context="on", **wrong)),
        ("wrong schedule", operator.mission_form(repeat="daily")),
        ("wrong consent", send(f"/missions/{failed.pk}/consent/", share_context="on", days=999)),
        ("wrong address", send("/accounts/notifications/", address="nowhere")),
        ("wrong note", send("/notes/new/", kind="journal")),
        ("wrong comparison", send("/compare/", text="Boilers", key=uuid.uuid4())),
        ("too few credits", Person("ben", credits=10).mission_form()),
        ("skipped files", operator.browser.get(skipping.redirect_chain[-1][0])),
        ("paused mission", send(f"/missions/{paused.pk}/pause/")),
        ("archived mission", send(f"/missions/{paused.pk}/archive/")),
        ("new invitation", send("/admin/operations/invitation/add/", **invitee)),
        ("new token", send("/accounts/tokens/", name="Laptop")),
        *fetch(operator.browser, f"/ /missions/{failed.pk}/ /research/{partial}/ /library/?q=zzz"),
    ]


@pytest.fixture
def rare(operator, sim, work, feed, clock):
    """Quiet and failing nights, long lists, and work that an operator must see to."""
    operator.start_mission("Heat pump news", provider="feeds", repeat="daily", at="06:00")
    failing = operator.start_mission("Boiler bans in Europe", repeat="daily", at="06:00")
    for _ in range(3):
        sim.fail(Fault.RUN_FAILS)
        work.wait(days=1)
        work.until_idle()
    for fault in (Fault.CREATE_500, Fault.UNKNOWN_SHAPE):
        sim.fail(fault)
        job = operator.ask()
        work.until_idle()
    operator.ask("District heating prices", provider="gemini-deep-research-max")
    operator.ask("Tidal power", provider="engine")
    clock.shift(timedelta(minutes=10))
    operator.sign_in()
    notes = [operator.note(f"Visit {number}", "The installer came.") for number in range(65)]
    upload = SimpleUploadedFile("Loan.md", b"The loan runs for ten years.")
    user = User.objects.get(pk=operator.user.pk)
    reset = f"{urlsafe_base64_encode(force_bytes(user.pk))}/{reset_tokens.make_token(user)}"
    return [
        ("waiting import", operator.submit("/notes/import/", uploads=upload, collection="Notes")),
        ("new password", Client().get(f"/accounts/reset/{reset}/", follow=True)),
        *fetch(operator.browser, f"/ /admin/attention/ /research/{job}/delete/"),
        *fetch(operator.browser, f"/notes/?page=2 /notes/{notes[0].pk}/edit/"),
        *fetch(operator.browser, f"/missions/{failing.pk}/runs/"),
    ]


@pytest.fixture(params=["empty", "full", "trouble", "rare"])
def pages(request, operator):
    """Made before the browser starts, because Django refuses to query inside its event loop."""
    return request.param, request.getfixturevalue(request.param)


def show(page, url, response):
    """With its own headers, so that the CSP applies, but as a 200, which the console ignores."""
    reply = {"body": response.content, "headers": dict(response.headers)}
    page.route(url, lambda route: route.fulfill(**reply), times=1)
    page.goto(url)


def test_every_page_is_accessible_and_fits_its_window(pages, operator, server, page):
    group, pages = pages
    session = operator.browser.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": server}])
    axe, problems = Axe().axe_script, []
    for number, (name, response) in enumerate(pages):
        show(page, f"{server}/page-{number}/", response)
        page.evaluate(axe)
        for width, scheme in LOOKS:
            page.set_viewport_size({"width": width, "height": 900})
            page.emulate_media(color_scheme=scheme)
            page.evaluate(FINISH_TRANSITIONS)
            if FOLDER:
                slug = re.sub(r"[0-9a-f-]{36}|\W", "", name)
                path = f"{FOLDER}/{group}-{width}-{scheme}-{number:02}-{slug}.png"
                page.screenshot(path=path, full_page=True, caret="initial")
            if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                problems.append((name, width, "scrolls sideways"))
            violations = page.evaluate(SERIOUS, AXE_OPTIONS)
            problems += [(name, width, scheme, *each) for each in violations]

    assert not problems, "\n".join(map(str, problems))
