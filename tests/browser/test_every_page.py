"""Each page, empty and full, wide and narrow, light and dark. SCREENSHOTS=folder keeps pictures."""

import os
import re

import pytest
from axe_playwright_python.sync_playwright import Axe

from simulator import Fault
from tests.world import furnish

LOOKS = [(1280, "light"), (375, "dark")]
FINISH_TRANSITIONS = "document.getAnimations().forEach(a => a.transitionProperty && a.finish())"
# Preloading makes axe inject styles of its own, which the CSP would report.
AXE_OPTIONS = {"resultTypes": ["violations"], "preload": False}
EVERYONE = "/accounts/login/ /accounts/reset/ /privacy/ /api/v1/docs"
ALWAYS = """/ /missions/ /missions/new/ /library/ /compare/ /credits/ /notes/ /notes/new/
/notes/profile/ /notes/import/ /receipts/ /mission-tokens/ /accounts/ /accounts/tokens/
/accounts/notifications/ /accounts/password/ /admin/ /admin/money/ /admin/attention/"""
FURNISHED = """/missions/{mission}/ /missions/{mission}/edit/ /missions/{mission}/runs/
/missions/{mission}/compare/?run={runs[0]}&run={runs[1]} /missions/{mission}/consent/
/missions/{mission}/audit/ /missions/{mission}/delete/ /research/{job}/ /research/{job}/evidence/
/research/{plan}/ /research/{lost}/ /research/{live}/ /compare/{comparison}/ /notes/{record}/
/notes/import/{import_}/ /library/?q=option /admin/research/job/
/admin/accounts/user/{user}/change/"""


@pytest.fixture
def empty():
    return EVERYONE.split() + ALWAYS.split()


@pytest.fixture
def full(operator, sim, work, feed):
    ids = vars(furnish(operator, work))
    feed.publish("Denmark doubles its heat pump pool")
    operator.start_mission(
        "Danish heat pump news", provider="feeds", repeat="daily", at="06:00", run_now="on"
    )
    sim.fail(Fault.CREATE_500)
    ids |= {"lost": operator.ask("Boiler bans in Europe"), "user": operator.user.pk}
    work.until_idle()
    sim.hold()
    ids["live"] = operator.ask("District heating prices")
    work.once()
    return ALWAYS.split() + FURNISHED.format(**ids).split()


@pytest.fixture(params=["empty", "full"])
def paths(request, operator):
    """Made before the browser starts, because Django refuses to query inside its event loop."""
    return request.param, request.getfixturevalue(request.param)


def test_every_page_is_accessible_and_fits_its_window(paths, operator, server, page):
    name, paths = paths
    session = operator.browser.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": server}])
    problems = []
    for number, path in enumerate(paths):
        assert page.goto(server + path).ok
        for width, scheme in LOOKS:
            page.set_viewport_size({"width": width, "height": 900})
            page.emulate_media(color_scheme=scheme)
            page.evaluate(FINISH_TRANSITIONS)
            if folder := os.environ.get("SCREENSHOTS"):
                slug = re.sub(r"[0-9a-f-]{36}|\W", "", path)
                page.screenshot(
                    path=f"{folder}/{name}-{width}-{number:02}-{slug}.png",
                    full_page=True,
                    caret="initial",
                )
            if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                problems.append((path, width, "scrolls sideways"))
            violations = Axe().run(page, options=AXE_OPTIONS).response["violations"]
            problems += [
                (path, scheme, each["id"], each["nodes"][0]["html"][:200])
                for each in violations
                if each["impact"] in ("serious", "critical")
            ]

    assert not problems, "\n".join(map(str, problems))
