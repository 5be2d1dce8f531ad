"""What stands in for a watched page is known by the last good copy."""

import pytest

from filetext.pages import Unreadable
from filetext.web.data import read_json
from filetext.web.whole import read_whole
from research.tracking import walls
from tests.research.tracking.shop_pages import (
    ABOUT,
    PRICE,
    URL,
    page,
)


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Ihre Wahl", "<p>Wir und unsere Partner brauchen Ihre Zustimmung.</p><button>Ja</button>"),
        ("メンテナンス中", "<p>ただいまメンテナンス中です。</p>"),
        ("Fjord Lamp", "<p>Pian takaisin.</p>"),
    ],
)
def test_a_wall_in_any_language_is_not_the_page(title, body):
    wall = read_whole(f"<title>{title}</title><h1>{title}</h1>{body}", URL)

    assert walls.is_a_wall(page(PRICE.format(84) + ABOUT).page, wall)


def test_a_page_with_other_news_is_no_wall_and_a_cookie_wall_is_no_first_copy():
    status = "<title>Status</title><h1>{}</h1><p>{}</p>"
    calm, down = (read_whole(status.format(*e), URL) for e in [("Fine", "All up"), ("Down", "No")])
    consent = "<p>Käytämme cookie-tiedostoja sisällön ja mainosten räätälöintiin sivustolla.</p>"

    assert not walls.is_a_wall(calm, down)
    assert not walls.is_a_wall(page(PRICE.format(84)).page, page("<p>Sold out</p>").page)
    with pytest.raises(Unreadable, match="consent"):
        read_whole(f"<h1>Hei</h1>{consent}<button>Kyllä</button><button>Ei</button>", URL)


@pytest.mark.parametrize(
    ("old", "new", "is_odd"),
    [
        ('{"price": 5}', '{"error": "rate limit exceeded"}', True),
        ('[{"name": "A", "n": 1}, {"name": "B", "n": 2}]', '{"error": {"code": 429}}', True),
        ('{"status": "ok", "data": {"a": 1, "b": 2}}', '{"status": "no", "why": "busy"}', True),
        ('{"items": [{"name": "A"}, {"name": "B"}]}', '{"items": []}', False),
        ('[{"name": "A"}, {"name": "B"}]', "[]", False),
        ('{"state": "up", "since": 3}', '{"state": "down"}', False),
        ('{"error": "busy"}', '{"a": 1, "b": 2}', False),
    ],
)
def test_an_error_in_place_of_data_is_known_by_its_shape(old, new, is_odd):
    assert walls.has_another_shape(read_json(old, URL), read_json(new, URL)) == is_odd
