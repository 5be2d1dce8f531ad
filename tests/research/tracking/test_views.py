"""What a view says of itself, and when it is left as it is."""

import pytest

from research.tracking.alignment import aligned
from tests.research.tracking.shop_pages import CART, PRICE, page

SCRIPT, DATA = "<script src=/a.js></script>", "<script type=application/json>{}</script>"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (CART + SCRIPT, (True, True)),
        (SCRIPT, (False, True)),
        (PRICE.format(84) + SCRIPT, (False, False)),
        (CART + DATA, (False, False)),
    ],
)
def test_a_browser_is_needed_only_where_a_script_may_add_the_price(body, expected):
    view = page(body).page.view

    assert (view.needs_browser(), view.needs_browser(is_a_shop=True)) == expected


def test_a_view_whose_columns_stay_is_not_rebuilt():
    table = "<table><tr><th>Plan<th>Seats<tr><td>Aira<td>{}</table>"
    views = [page(table.format(seats)).page.view for seats in (3, 4)]

    assert list(map(id, aligned(*views))) == list(map(id, views))
