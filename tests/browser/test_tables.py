import pytest
from playwright.sync_api import expect

from tests.missions.tracking.test_found_rows import make

pytestmark = pytest.mark.slow


@pytest.fixture
def from_files(ada, work):
    return make(ada, work).get_absolute_url(), ada.browser.cookies["sessionid"].value


def test_a_value_opens_its_quote_while_the_report_is_folded(from_files, server, page):
    path, session = from_files
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": server}])
    page.goto(server + path)

    page.locator("#table-rows a[data-panel]", has_text="900 EUR").click()

    expect(page.locator("#panel").get_by_text("Price: 900 EUR")).to_be_visible()
