"""Tells a page that stands in for the watched one, in any language, by what it has lost."""

from filetext.pages import Page, view_of
from filetext.views import Role
from research.tracking.differences import squeezed

LONGEST = 1500  # characters, of a wall's own text
KEPT = 0.3  # the share of its text that a page may shrink to


def is_a_wall(old: Page, new: Page) -> bool:
    """A short page that only has new words, as a status page does, is still the same page."""
    before, after = _body(old), _body(new)
    size, new_size = sum(map(len, before)), sum(map(len, after))
    text, known = "".join(after), set(before)
    kept = sum(len(each) for each in before if each in text) / size if size else 1
    if not new.view:  # a list of data may well become empty
        is_data = new.text.startswith(("- ", "| ", "## "))
        return new_size < min(300, size / 10) and not is_data
    if new.view.own_price or sum(len(each) for each in after if each not in known) > LONGEST:
        return False
    if old.view and old.view.boxes == new.view.boxes:
        return False
    has_another_headline = not old.view or old.view.subject != new.view.subject
    if has_another_headline and old.view and old.view.own_price:
        return True
    if has_another_headline and new.title != old.title:
        return kept < 0.5
    return kept < KEPT and size > 100 and new_size < KEPT * size


def _body(page: Page) -> list[str]:
    lines = (each for each in view_of(page).lines if each.role == Role.CONTENT)
    return [squeezed(each.text) for each in lines if not each.text.startswith("# ")]
