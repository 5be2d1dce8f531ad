"""A double click, a reload and a stale tab, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_journeys import press, set_up
from tests.vault.test_vault import zipped

pytestmark = pytest.mark.processes


def send_meanwhile(page, **changes):
    """What another tab with this form would send, or the first click of two."""
    script = """(form, changes) => {
        const body = new FormData(form);
        for (const [name, value] of Object.entries(changes)) body.set(name, value);
        return fetch(form.action, {method: "POST", body}).then((answer) => answer.ok);
    }"""
    assert page.locator("form:has(.field), form:has(fieldset)").first.evaluate(script, changes)


def test_forms_that_are_sent_twice_or_late(page, site):
    set_up(page, site)
    page.goto(f"{site.url}/notes/new/")
    page.get_by_label("Title").fill("Boiler")
    page.get_by_label("Text").fill("One\nTwo")
    send_meanwhile(page)
    press(page, "Save")
    page.get_by_role("link", name="Edit", exact=True).click()
    send_meanwhile(page, never_share="on", title="Heater")
    page.get_by_label("Title").fill("Stove")
    press(page, "Save")
    expect(page.get_by_text("it is now “Heater”")).to_be_visible()
    press(page, "Save")
    page.goto(f"{site.url}/notes/")
    expect(page.locator("li:has(.badge) .title")).to_have_text(["Stove"])
    expect(page.get_by_text("Boiler")).to_have_count(0)

    page.goto(f"{site.url}/accounts/tokens/")
    page.get_by_label("Name").fill("cli")
    press(page, "Make a token")
    secret = page.locator("#secret").inner_text()
    page.reload()
    expect(page.locator("#secret")).to_have_text(secret)
    expect(page.get_by_role("button", name="Revoke")).to_have_count(1)

    page.goto(f"{site.url}/admin/accounts/site/")
    send_meanwhile(page, paused="on", monthly_spend_cap="7")
    page.get_by_label("Monthly spend cap").fill("9")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("it is now “7”")).to_be_visible()
    expect(page.get_by_label("Paused")).to_be_checked()

    for year, outcome in (("2025", "1 added"), ("2026", "1 added beside")):
        page.goto(f"{site.url}/notes/import/")
        data = zipped({"Goals.md": year})
        upload = {"name": f"{year}.zip", "mimeType": "application/zip", "buffer": data}
        page.get_by_label("Files").set_input_files(upload)
        press(page, "Import")
        expect(page.get_by_text(outcome)).to_be_visible()
