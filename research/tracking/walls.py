"""Tells a page that stands in for the watched one, in any language, by what it has lost."""

from itertools import takewhile

from filetext.pages import Page, view_of
from filetext.views import Role, View
from research.checks.pages import cells_of
from research.tracking.differences import squeezed

LONGEST = 1500  # characters, of a wall's own text
KEPT = 0.3  # the share of its text that a page may shrink to
KEPT_OF_A_TEXT = 0.7  # the same, if it has gained a sign of a paywall
PARAGRAPH, QUOTED, TABLE = 120, 150, 1000  # characters
FEW_LINES, FEW_VALUES = 12, 5  # of an error's data, beside a good copy and on its own


def is_a_wall(old: Page, new: Page) -> bool:
    """A short page that only has new words, as a status page does, is still the same page."""
    before, after = _body(old), _body(new)
    size, new_size = sum(map(len, before)), sum(map(len, after))
    kept, known = _kept(before, after), set(before)
    is_gated = new.ending.signs > old.ending.signs and not old.is_a_teaser
    is_much_shorter = kept < KEPT_OF_A_TEXT and new_size < KEPT_OF_A_TEXT * size
    if is_gated and (is_much_shorter or (new.is_a_teaser and kept < 1)):
        return True
    if not new.view:  # a list of data may well become empty
        is_data = new.text.startswith(("- ", "| ", "## "))
        return new_size < min(300, size / 10) and not is_data
    if new.view.own_price or sum(len(each) for each in after if each not in known) > LONGEST:
        return False
    if (old.view and old.view.boxes == new.view.boxes) or _outweighs(new, old):
        return False
    has_another_headline = not old.view or old.view.subject != new.view.subject
    if has_another_headline and old.view and old.view.own_price:
        return True
    if has_another_headline and new.title != old.title:
        return kept < 0.5
    return kept < KEPT and size > 100 and new_size < KEPT * size


def has_given_way(old: Page, new: Page) -> bool:
    """Whether a copy that was in doubt has turned out to stand in for quite another page."""
    if not (old.view and new.view):
        before, after = ([each.text for each in view_of(page).lines] for page in (old, new))
        had = _keys(before)
        is_another = bool(had) and had.isdisjoint(_keys(after) | _sections(after))
        return is_another and not words_to_confirm(new)
    is_another = old.view.subject != new.view.subject and _kept(_body(old), _body(new)) < KEPT
    return is_another and bool(new.view.own_price or _outweighs(new, old))


def _outweighs(new: Page, old: Page) -> bool:
    """Whether it is longer than a doubtful copy, and beyond doubt or alone in its site's menus."""
    if new.ending.signs or new.may_be_a_wall or not words_to_confirm(old):
        return False
    had, has = (any(e.role == Role.FRAME for e in view_of(page).lines) for page in (old, new))
    is_dressed = has and not had and len(new.text) > max(TABLE, 2 * len(old.text))
    return is_dressed or (len(new.text) > len(old.text) and not words_to_confirm(new))


def words_to_confirm(page: Page, *, is_a_shop: bool = False) -> str:
    """How it begins and ends, unless its structure shows that it is neither a wall nor a teaser."""
    view, ending = view_of(page), page.ending
    in_tables = sum(len(each.text) for each in view.lines if each.header >= 0 and not each.role)
    is_short = ending.is_early and not (ending.is_rounded_off or in_tables > TABLE or _sells(view))
    is_in_doubt = ending.signs or is_short or _is_little_data(page)
    if is_a_shop:
        is_in_doubt = not view.own_price and (is_in_doubt or not view.prices)
    if not is_in_doubt:
        return ""
    lines = (
        f"{': '.join(filter(None, cells_of(each)))} ·" if each.startswith("| ") else each
        for each in page.text.split("\n")
    )
    said = " ".join(each.removeprefix("- ") for each in lines).split()
    words = " ".join(word for word in said if word.strip("#")).removesuffix(" ·")
    if len(words) <= 2 * QUOTED:
        return words
    return f"{words[:QUOTED].rsplit(' ', 1)[0]} […] {words[-QUOTED:].split(' ', 1)[-1]}"


def _is_little_data(page: Page) -> bool:
    lines = [each for each in page.text.split("\n") if each and not each.startswith("## ")]
    return not page.view and len(lines) <= FEW_VALUES and all(e.startswith("- ") for e in lines)


def _sells(view: View) -> bool:
    """A sum that only follows a text may be the price of reading on."""
    if not (own := view.own_price):
        return False
    upwards = (each.text for each in reversed(view.lines[: own.line]) if not each.role)
    under_the_headline = takewhile(lambda text: not text.startswith("# "), upwards)
    return view.stock_line >= 0 or all(len(each) < PARAGRAPH for each in under_the_headline)


def has_another_shape(old: Page, new: Page) -> bool:
    """Whether a little data with other keys has taken its place, as an error's does."""
    before, after = ([each.text for each in view_of(page).lines] for page in (old, new))
    if new.view or not all(each.startswith(("- ", "## ")) for each in after):
        return False
    had, has = _keys(before), _keys(after)
    if not has - had - _sections(before):  # such as a list that has become empty
        return False
    if had.isdisjoint(has) and len(after) <= FEW_LINES and len(had) <= FEW_LINES:
        return len(has) <= len(had) or len(after) < len(before)
    # Some keys may be on every answer, such as "status".
    return 2 * len(had & has) <= len(had) and len(after) <= min(FEW_LINES, len(before) - 1)


def _keys(lines: list[str]) -> set[str]:
    return {each[2:].partition(": ")[0] for each in lines if each[:2] == "- " and ": " in each}


def _sections(lines: list[str]) -> set[str]:
    return {name for each in lines if each.startswith("## ") for name in each[3:].split(" › ")}


def _kept(before: list[str], after: list[str]) -> float:
    size, text = sum(map(len, before)), "".join(after)
    return sum(len(each) for each in before if each in text) / size if size else 1


def _body(page: Page) -> list[str]:
    lines = (each for each in view_of(page).lines if each.role == Role.CONTENT)
    return [squeezed(each.text) for each in lines if not each.text.startswith("# ")]
