import pytest

from research.reports.sanitize import sanitize

from .pages import active_content, soup


def test_what_the_renderer_writes_passes_unchanged():
    html = '<p>&lt;b&gt;<br><a href="http://a.example/?b&amp;c">d</a></p><math><mi>x</mi></math>'

    assert sanitize(html) == html


@pytest.mark.parametrize(
    "html",
    [
        "<script>x()</script><style>p{}</style><!-- <img src=x> -->",
        '<p style="color:red" onclick="x()">',
        '<a href="javascript:x()">a</a><a href="data:text/html,x">b</a><a href="//a.example">c</a>',
        '<math><mi href="javascript:x()" xlink:href="javascript:x()">x</mi></math>',
        "<math><mtext><table><mglyph><style><svg onload=x()>",
    ],
)
def test_it_would_stop_active_content_even_if_the_parser_let_it_through(html):
    assert active_content(soup(sanitize(html))) == []


def test_only_our_own_images_load():
    sources = ["/charts/1", "https://a.example/b", "//a.example/b", "data:image/svg+xml;base64,AA"]
    images = soup(sanitize("".join(f'<img src="{source}">' for source in sources))).select("img")

    assert [image.get("src") for image in images] == ["/charts/1", None, None, None]


def test_a_long_text_full_of_entities_passes_unchanged():
    html = f"<p>{'a &amp; b &lt; ' * 500}</p>"

    assert sanitize(html) == html
