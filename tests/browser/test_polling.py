import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


@pytest.fixture
def running(ada, work, sim):
    sim.hold()
    path = ada.start_mission().get_absolute_url()
    work.once()
    return path, ada.browser.cookies["sessionid"].value


def test_a_poll_does_not_stop_a_link_that_is_on_its_way(running, server, page):
    path, session = running
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": server}])
    page.goto(server + path)
    held = []
    page.route("**/library/", lambda route: held.append(route))
    page.get_by_role("link", name="Library").click(no_wait_after=True)

    page.route("**/progress/*", lambda route: route.fulfill(headers={"HX-Refresh": "true"}))
    for _ in range(2):
        page.wait_for_event("requestfinished", lambda request: "/progress/" in request.url)
    held[0].continue_()

    expect(page).to_have_title("Library · Nightbrief")


@pytest.fixture
def queued(ada, web):
    path = ada.start_mission(provider="engine").get_absolute_url()
    return path, ada.browser.cookies["sessionid"].value


def test_a_redirect_keeps_the_keyboards_place_and_waits_for_the_run(queued, server, page):
    path, session = queued
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": server}])
    page.goto(server + path)
    page.get_by_label("Redirect it in a sentence").focus()

    for words in ("Mind the warranty", "Mind the noise"):
        page.keyboard.type(words)
        page.get_by_role("button", name="Redirect").press("Enter")

        expect(page.get_by_text(f"You said: {words}")).to_contain_text("before its next turn")
        expect(page.locator("#steering")).to_be_focused()
        page.keyboard.press("Tab")
        expect(page.get_by_label("Redirect it in a sentence")).to_be_focused()
