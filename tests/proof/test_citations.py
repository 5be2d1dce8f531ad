import re

from hypothesis import given
from hypothesis import strategies as st

from research.reports import citations
from research.reports.content import MARKER, Content, Source, cited_numbers

from .search import searched
from .texts import URLS, WORDS, letters, sentences

prose = st.lists(st.sampled_from([*WORDS, " ", "\n", "\n\n", " | "]), max_size=20).map("".join)
offsets = st.integers(-3, 70)
cited_at = st.lists(st.tuples(offsets, st.sampled_from(URLS)), max_size=6)


def assembled(text, ends, charts=()):
    cited = [citations.after(text, end, url) for end, url in ends]
    return citations.assemble(text, cited, chart_positions=charts)


@searched
@given(prose | st.text(), st.lists(offsets))
def test_a_byte_offset_maps_to_its_character_or_to_nothing(text, wanted):
    starts = {len(text[:at].encode()): at for at in range(len(text) + 1)}

    found = citations.character_offsets(text, wanted)

    assert found == {offset: starts[offset] for offset in wanted if offset in starts}


@searched
@given(prose, cited_at)
def test_markers_stand_where_the_offsets_say_and_nothing_else_changes(text, ends):
    content = assembled(text, ends)

    urls = {source.number: source.url for source in content.sources}
    placed = {
        (letters(content.text[: marker.start()]).rstrip("|"), urls[number])
        for marker in MARKER.finditer(content.text)
        for number in cited_numbers(marker[0])
    }
    inside = [(end, url) for end, url in ends if 0 < end <= len(text)]
    assert placed == {(letters(text[:end]).rstrip("|"), url) for end, url in inside}
    assert sorted(urls.values()) == sorted({url for _, url in ends})
    pieces = map(re.escape, MARKER.split(content.text)[::2])
    assert re.fullmatch("?".join(p if p.endswith(" ") else f"{p}()" for p in pieces), text)


@searched
@given(prose, cited_at, st.data())
def test_a_chart_stays_between_the_same_words(text, ends, data):
    at = data.draw(st.integers(0, len(text)))

    content = assembled(text, ends, [at])

    assert letters(content.text[: content.chart_positions[0]]) == letters(text[:at])


@searched
@given(sentences, st.lists(st.tuples(st.sampled_from([*URLS, None]), sentences), max_size=5))
def test_a_list_of_sources_is_read_back_as_it_was_written(text, listed):
    sources = [Source(number, *each) for number, each in enumerate(listed, start=1)]

    written = citations.with_source_list(Content(text, tuple(sources)))

    assert citations.split_source_list(written) == (text, sources)


LIST_PARTS = ["\n**Sources:**\n", "\n1. ", "\n2. [", "](", ")", "\r\n", "\n", "\u2028", None, None]


@searched
@given(st.lists(st.sampled_from(LIST_PARTS), max_size=20))
def test_a_malformed_list_of_sources_loses_no_word(parts):
    text = "".join(part or f"語{number}ß" for number, part in enumerate(parts))

    body, sources = citations.split_source_list(text)

    kept = body + "".join(f"{source.title} {source.url}" for source in sources)
    assert sorted(re.findall(r"語\d+ß", kept)) == sorted(re.findall(r"語\d+ß", text))
