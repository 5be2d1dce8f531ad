"""Nothing that was typed or attached is lost while the database is locked or out of reach."""

import pytest
from playwright.sync_api import expect

from plumbing import outages
from tests.outages import locked, unreachable
from vault.models import Import


@pytest.fixture
def tab(ada, server, page, monkeypatch):
    """Apart from `page`, which takes the console's word of a 503 for a failure."""
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    tab = page.context.browser.new_page(base_url=server)
    session = ada.browser.cookies["sessionid"].value
    tab.context.add_cookies([{"name": "sessionid", "value": session, "url": server}])
    tab.on("dialog", lambda dialog: dialog.accept())
    return tab


def test_a_form_is_sent_again_whole_and_a_page_keeps_its_text(tab):
    tab.goto("/notes/import/")
    file = {"name": "Roof.md", "mimeType": "text/markdown", "buffer": b"Insulate it."}
    tab.locator("[name=uploads]").set_input_files(file)
    tab.locator("[name=collection]").fill("House")
    with locked():
        tab.get_by_role("button", name="Import", exact=True).click()
        expect(tab.get_by_role("alert")).to_contain_text(f"{outages.LOCKED} Nothing was saved")
    tab.get_by_role("button", name="Send it again").click()
    tab.wait_for_url("**/notes/import/*/")
    assert Import.objects.get().collection.name == "House"

    tab.goto("/missions/new/")
    with unreachable():
        tab.locator("[name=objective]").fill("Heat pumps")
        expect(tab.get_by_role("alert")).to_contain_text(outages.UNREACHABLE)
    tab.locator("[name=objective]").press("!")
    expect(tab.locator("#outage")).to_have_count(0)
    expect(tab.locator("[name=objective]")).to_have_value("Heat pumps!")
