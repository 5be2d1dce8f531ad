"""A text of which only the start is served is read, and marked. A whole one is not marked."""

import json

import pytest

from tests.support import SAMPLES, needs_samples


def declared(**said):
    return f'<script type="application/ld+json">{json.dumps(said)}</script>'


def story(head="", end="", paragraphs=8):
    said = (
        "<p>Stop {} of the new tram line will be built beside the old market, where the council "
        "expects many more passengers than the buses carry today.</p>"
    )
    body = "".join(map(said.format, range(paragraphs)))
    return f"<head>{head}</head><nav><a href=/>Home</a></nav><article><h1>Trams</h1>{body}{end}"


def paid_part(selector):
    return declared(hasPart=[{"isAccessibleForFree": "False", "cssSelector": selector}])


PAID, LOCKED = (
    declared(isAccessibleForFree=False),
    "<meta property=article:content_tier content=locked>",
)
CUT, GATE = "<p>The mayor said that …</p>", "<div class=paywall><a href=/t>Tilaa</a></div>"
REST = (
    "<p>The depot is to be moved to the harbour, and its old hall is to become a school.</p>" * 20
)
CALL = "<div><p>Suscríbete para seguir leyendo</p></div>"


@pytest.fixture(params=[False, True], ids=["main text", "whole"])
def is_a_teaser(request, reader, site):
    def is_a_teaser(body):
        page = reader.read(site.serve(body), whole=request.param)
        assert ("Stop 7 of" in page.text, page.ending.blocks) == (True, ())
        return page.is_a_teaser

    return is_a_teaser


@pytest.mark.parametrize(
    "body",
    [
        story(paid_part(".rest")),
        story(paid_part([".rest"]), f"<div class=rest hidden>{REST}</div>"),
        story(paid_part("p[")),
        story(PAID + declared(wordCount="900")),
        story(LOCKED, CUT),
        story(LOCKED, GATE, paragraphs=40),
        story(declared(wordCount=900), GATE),
        story("", f"{CUT}{GATE}<section id=comments>{REST}</section>"),
        story("", f"{CUT}{GATE}<h2>More</h2><ul>{REST.replace('p>', 'li>')}</ul>"),
    ],
    ids=range(9),
)
def test_two_signs_in_the_markup_tell_a_teaser(is_a_teaser, body):
    assert is_a_teaser(body)


@pytest.mark.parametrize(
    "body",
    [
        story(PAID),
        story(paid_part(".rest"), f"<div class=rest>{REST}</div>{GATE}"),
        story(paid_part(".renamed"), paragraphs=40),
        story(PAID, f"<div class=paywall>{REST}</div>"),
        story(PAID + declared(wordCount=210), GATE),
        story(PAID, f"<div hidden>{GATE}</div>"),
        story(declared(wordCount=1300)),
        story(declared(wordCount=[], hasPart="a", isAccessibleForFree={}), CUT),
    ],
    ids=range(8),
)
def test_a_whole_text_is_none_though_it_declares_a_paywall(is_a_teaser, body):
    assert not is_a_teaser(body)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (story("", CALL), True),
        (story("", "<p>This post is for paid subscribers</p>"), True),
        (story(PAID, CALL, paragraphs=40), True),
        (story("", CALL, paragraphs=40), False),
        (story(PAID, "<form><p>Abonnieren Sie unseren Newsletter</p></form>"), False),
        (story(PAID, "<p>Please sign in to write a comment.</p>"), False),
        (story("", "<p>Payments:</p>"), False),
    ],
    ids=range(7),
)
def test_meaning_tells_a_call_to_pay_from_a_newsletter(small_models, is_a_teaser, body, expected):
    assert is_a_teaser(body) == expected


@needs_samples
@pytest.mark.parametrize("whole", [False, True])
def test_of_the_real_pages_only_the_paywalled_one_is_a_teaser(reader, site, whole):
    files = (SAMPLES / "pages").glob("*.html")
    found = [
        e.stem for e in files if reader.read(site.serve(e.read_bytes()), whole=whole).is_a_teaser
    ]

    assert found == ["badische-zeitung-paywall-latin1"]
