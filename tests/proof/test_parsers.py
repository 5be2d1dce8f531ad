import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from research.providers.contract import Status
from research.reports.render import render
from tests.research.reports.pages import active_content, soup

from . import texts
from .search import searched

each_shape = pytest.mark.parametrize("shape", texts.PARSERS, ids=lambda shape: shape.__name__)

KEYS = """id status steps outputs output content type text annotations citations url title data
start_index end_index usage error errors summary result results arguments queries stop_reason
incomplete_details grounding_tool_count count server_tool_use search_suggestions"""
NAMES = """completed failed incomplete end_turn text image model_output user_input thought message
output_text url_citation reasoning search_results google_search_call google_search_result"""
TRAPS = [
    *("<script>x</script>", "<img src=x onerror=y>", "javascript:x", "data:text/html,x", "//a.b"),
    *("![a](https://a.example/)", "[a](javascript:x)", '<cite url="javascript:x">', '"', "`", "]("),
    *("[cite: 1]", "[cite: 9999]", "[1]", "\n**Sources:**\n", "1. [a](javascript:x)\n", "\ud83e"),
]
hostile = st.lists(st.sampled_from(TRAPS + texts.WORDS), min_size=1, max_size=5).map("".join)
offsets = st.integers(-3, 120) | st.integers()
scalars = st.one_of(
    st.none(), st.booleans(), offsets, st.floats(), st.sampled_from(NAMES.split()), hostile
)
anything = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=8,
)


def places(value):
    """Each container in the JSON value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def assert_harmless(outcome):
    if content := outcome.content:
        report = render(content)
        assert active_content(soup(report.html + report.sources_html)) == []
        assert all(0 <= at <= len(content.text) for at in content.chart_positions)
        content.text.encode()  # or it could not be stored


@pytest.mark.parametrize("shape", texts.PARSERS)
@searched
@given(claims=texts.claims)
@example(claims=[texts.Claim(" Größe", texts.URLS[0]), texts.Claim(" 🦀", texts.URLS[0])])
def test_each_marker_follows_its_claim_and_leads_to_its_source(shape, claims):
    expected, uncited = [], ""
    for claim in claims:
        uncited += claim.text
        if claim.url:
            expected.append((uncited, claim.url))
            uncited = ""

    outcome = texts.parse(shape, shape(claims))

    assert outcome.status == Status.FINISHED
    assert texts.as_claims(outcome.content) == (expected, uncited)
    assert texts.parse(shape, outcome.raw).content == outcome.content


@pytest.mark.parametrize(
    "shape",
    [texts.gemini_model, texts.gemini_model_in_parts, texts.gemini_agent, texts.openai_links],
)
@searched
@given(claims=texts.claims, data=st.data())
def test_wrong_offsets_lose_no_text_and_no_source(shape, claims, data):
    reply = shape(claims)
    for holder, key in places(reply):
        if key in ("start_index", "end_index"):
            holder[key] = data.draw(st.just(holder[key]) | offsets)

    content = texts.parse(shape, reply).content

    shown = texts.letters(content.text)
    for url in texts.URLS:  # a link that no offset points at stays in the text
        shown = shown.replace(f"([a]({url}))", "")
    assert shown == texts.letters("".join(claim.text for claim in claims))
    assert {source.url for source in content.sources} == {claim.url for claim in claims} - {None}


@each_shape
@searched
@given(claims=texts.claims_of(hostile, hostile), data=st.data())
def test_a_damaged_reply_is_read_without_a_crash_and_shows_nothing_active(shape, claims, data):
    reply = shape(claims)
    for _ in range(data.draw(st.integers(0, 3))):
        holder, key = data.draw(st.sampled_from(list(places(reply))))
        holder[key] = data.draw(anything)

    assert_harmless(texts.parse(shape, reply))


@searched
@given(st.dictionaries(st.sampled_from(KEYS.split()), anything, max_size=6))
def test_any_json_object_is_read_without_a_crash(fields):
    for shape in texts.PARSERS:
        assert_harmless(texts.parse(shape, {"status": "completed"} | fields))
