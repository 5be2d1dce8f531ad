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


@pytest.fixture
def with_a_note(ada):
    ada.note("Offer", "Total price: 5 EUR")
    return ada.browser.cookies["sessionid"].value


def test_the_full_form_proposes_columns_once_every_document_is_to_be_read(
    with_a_note, server, page
):
    page.context.add_cookies([{"name": "sessionid", "value": with_a_note, "url": server}])
    page.goto(f"{server}/missions/new/")
    columns = page.locator("#id_columns")
    page.locator("#id_objective").fill("Price and due date")
    page.locator("summary", has_text="More choices").click()
    page.locator("[name=share_context]").check()
    expect(columns).to_be_hidden()

    page.get_by_label("Read every document").check()

    expect(columns).to_be_visible()
    expect(columns).to_have_value("Price (money)\nDue date (date)")
