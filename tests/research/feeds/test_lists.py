import pytest

from research.providers.feeds import MAX_FEEDS, FeedListError, read_feed_list, read_opml

BOTH = ["https://a.test/rss", "https://b.test"]
OPML = """<?xml version="1.0"?>
<opml><body><outline text="Küste & Meer">
  <outline xmlUrl="https://a.test/rss" htmlUrl="https://a.test"/>
  <outline xmlurl="b.test"/>
</outline></body></opml>"""


@pytest.mark.parametrize(
    "text",
    [
        "https://a.test/rss\r\n\r\nhttps://b.test\r\n",
        "a.test/rss,b.test",
        "a.test/rss;https://b.test;",
        "\ufeffa.test/rss\u00a0b.test a.test/rss",
        "# Mine\n- feed://a.test/rss\n• feed:https://b.test  # weekly",
        "1. <https://a.test/rss>\n2) [The B](https://b.test)",
        'a) [A [new]](https://a.test/rss "Daily")\n-b.test',
        '"a.test/rss","b.test"',
        OPML,
    ],
)
def test_a_list_is_read_however_it_was_typed(text):
    assert read_feed_list(text) == BOTH


@pytest.mark.parametrize(
    "address", ["https://a.test/0,12,3.xml", "https://a.test/?sites=b.test,c.test;x=1"]
)
def test_commas_inside_an_address_stay(address):
    assert read_feed_list(address) == [address]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.test\nharbour news", "Line 2: “harbour” is not a web address"),
        ("ftp://a.test", "Line 1: .* must start with http"),
        ("https://ann:p/w@a.test/rss", "“a.test/rss”"),
        ("ann@a.test", "is not a web address"),
        ("https://ann:pw@a.test:port/", "“a.test:port” has a mistyped host or port"),
        ("\n".join(f"a.test/{n}" for n in range(MAX_FEEDS + 1)), "Line 501: .* at most 500"),
        (OPML.replace("b.test", "file:///notes"), "Line 4"),
        ("<opml><body/></opml>", "No feeds were found"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, message):
    with pytest.raises(FeedListError, match=message):
        read_feed_list(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "mac_roman"])
def test_an_opml_file_gives_the_feeds_in_its_folders(encoding):
    assert list(read_opml(OPML.encode(encoding)).feeds) == BOTH


@pytest.mark.parametrize("ampersand", ["&", "&amp;", "&#38;"])
def test_an_address_in_opml_keeps_its_query_whether_or_not_it_was_escaped(ampersand):
    address = "https://a.test/?x=1&region=eu&section=sea&copy=2"
    opml = f'<opml><outline xmlUrl="{address.replace("&", ampersand)}"/></opml>'
    assert list(read_opml(opml.encode()).feeds) == read_feed_list(opml) == [address]


@pytest.mark.parametrize(
    ("opening", "path"), [('<?xml version="1.0" encoding="ISO-8859-1"?>', "küste"), ("", "rss")]
)
def test_opml_in_an_older_encoding_keeps_its_letters(opening, path):
    opml = f'{opening}<opml><outline text="Küste und Meer" xmlUrl="a.test/{path}"/></opml>'
    assert read_opml(opml.encode("latin-1")).feeds == {f"https://a.test/{path}": "Küste und Meer"}


def test_an_address_in_an_older_encoding_is_named_with_its_line():
    opml = OPML.replace("a.test/rss", "a.test/küste")
    assert "https://a.test/küste" in read_opml(opml.encode()).feeds
    with pytest.raises(FeedListError, match=r"Line 3: .* not saved as UTF-8"):
        read_opml(opml.encode("cp1252"))
