import pytest
from playwright.sync_api import expect

from tests.browser.test_journeys import press, set_up

pytestmark = pytest.mark.processes


@pytest.fixture
def folder(tmp_path):
    """More files than can be sent one by one, two of one name, and a hidden one."""
    names = [
        "Boat/Plan.md",
        "House/Plan.md",
        ".git/config.md",
        *(f"Log/{n}.md" for n in range(1100)),
    ]
    for name in names:
        (file := tmp_path / "Vault" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"Text of {name}")
    return tmp_path / "Vault"


def test_a_folder_is_chosen_and_later_dropped_without_zipping_it(page, site, folder):
    set_up(page, site)
    page.goto(f"{site.url}/notes/import/")
    page.get_by_label("Or a folder").set_input_files(folder)
    expect(page.get_by_role("status")).to_have_text("Ready to import: 1,102 files.")
    press(page, "Import")
    expect(page.get_by_text("1,102 added, 0 updated, 0 unchanged")).to_be_visible()

    (folder / "Boat/Plan.md").write_text("Text of Boat/Plan.md, changed")
    page.goto(f"{site.url}/notes/import/")
    data = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
    browser = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": kind, "x": 600, "y": 600, "data": data})
    expect(page.get_by_role("status")).to_have_text("Ready to import: 1,102 files.")
    press(page, "Import")
    expect(page.get_by_text("0 added, 1 updated, 1,101 unchanged")).to_be_visible()
