from datetime import date

import pytest

from tests.openweb.test_pdf import PDF, pdf

DAY = date(2019, 3, 3)
TEXT = "<p>Alder is a village in Jutland, and is known for its heat pump factory.</p>"


@pytest.mark.parametrize(
    ("markup", "day"),
    [
        ("<p>Published on 3 March 2019</p>", DAY),
        ("<p>Published on 3 March 2019. The grant has doubled since the last report.</p>", DAY),
        ("<div>By Ida Berg | March 3, 2019 | 5 min read</div>", DAY),
        ("<p>Veröffentlicht am 3. März 2019 von Hans Meier</p>", DAY),
        ("<ul><li>Ida Berg<li>2019年3月3日</ul>", DAY),
        ("<p>Posted 3 March 2019</p><p>Updated 4 May 2021</p>", DAY),
        ("<p>March 2019</p>", date(2019, 3, 1)),
        ("<p>The law took effect on 3 March 2019.</p>", None),
        ("<p>On 3 March 2019, the law changed.</p>", None),
        ("<p>Prices rose in March 2019</p>", None),
        ("<p>Delivery by 3 March 2099</p>", None),
        ("<p>03/04/2019</p>", None),
        ("<p>3 March 2019</p><p>4 May 2020</p><p>5 June 2021</p>", None),
        ("<p><a href=/older>Older post, 3 March 2019</a></p>", None),
    ],
)
def test_a_byline_dates_a_page_and_an_event_does_not(read, markup, day):
    masthead = "<div>Monday, 4 May 2026</div>"

    assert read(f"{masthead}<article><h1>Alder</h1>{markup}{TEXT * 3}</article>").published == day


@pytest.mark.parametrize(
    ("line", "created", "day"),
    [
        ("3 March 2019", "D:20260504120000Z", DAY),
        ("By Ida Berg", "D:20190303120000+01'00'", DAY),
        ("By Ida Berg", "D:19700101000000Z", None),
        ("By Ida Berg", "D:20191345", None),
    ],
)
def test_a_pdf_is_dated_by_its_opening_or_else_by_its_file(read, line, created, day):
    lines = ["/F 18 Tf (Warm lofts) Tj", "", line, "", "A loft needs insulation."]

    assert read(pdf(lines, CreationDate=created), type=PDF).published == day


def test_a_plain_text_is_dated_by_its_byline(read):
    assert read("Alder\n\n3 March 2019\n\nIt is a village.", type="text/plain").published == DAY
