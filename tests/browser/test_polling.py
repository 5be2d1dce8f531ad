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
