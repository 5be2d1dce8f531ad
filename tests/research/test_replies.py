"""Each vendor's reply becomes the same report: all its text, its charts, and cited sources."""

import base64
import json
import re

import pytest

from research.providers import gemini_replies
from research.providers.contract import Status
from research.providers.description import Connection
from research.providers.registry import PROVIDERS
from research.reports.citations import with_source_list
from research.reports.content import MARKER, Source, cited_numbers
from tests.support import SAMPLES, needs_samples

PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(24)).decode()
OPENINGS = ["Förderung für Wärmepumpen stieg", "補助金は増加した", "Grants 📈 rose 🇩🇰"]


def parse(provider, raw):
    return PROVIDERS[provider].connect(Connection(key="k")).parse(raw)


def sample(name):
    return json.loads((SAMPLES / name).read_text())


def interaction(*items, status="completed", **more):
    steps = [{"type": "model_output", "content": [item]} for item in items]
    return {"id": "v1_x", "status": status, "steps": steps, **more}


def text(words, *annotations):
    return {"type": "text", "text": words, "annotations": list(annotations)}


def on(whole, piece, url, **more):
    start = whole.encode().index(piece.encode())
    return {
        "type": "url_citation",
        "url": url,
        "start_index": start,
        "end_index": start + len(piece.encode()),
        **more,
    }


@pytest.mark.parametrize("opening", OPENINGS)
def test_byte_offsets_across_parts_say_which_number_is_which_source(opening):
    first, second = f"{opening} [cite: 1, 2].", f"\n\n{opening} again [cite: 2]."
    whole = first + second
    notes = [
        on(whole, "[cite: 1, 2]", "https://b.example/"),
        on(whole, "[cite: 1, 2]", "https://a.example/"),
        on(whole, "[cite: 2]", "https://b.example/"),
    ]

    outcome = gemini_replies.parse(
        interaction(text(first, *notes), {"type": "image", "data": PNG}, text(second))
    )

    assert outcome.content.text == whole
    assert outcome.content.sources == (
        Source(1, "https://a.example/", "a.example"),
        Source(2, "https://b.example/", "b.example"),
    )
    assert (outcome.content.chart_positions, outcome.charts[0].mime) == ((len(first),), "image/png")


@pytest.mark.parametrize("opening", OPENINGS)
def test_a_grounded_claim_gets_its_marker_at_its_last_byte(opening):
    whole = f"{opening}. Prices fell."
    notes = [
        on(whole, f"{opening}.", "https://a.example/"),
        on(whole, "Prices fell.", "https://b.example/"),
    ]

    content = gemini_replies.parse(interaction(text(whole, *notes))).content

    assert content.text == f"{opening}. [cite: 1] Prices fell. [cite: 2]"


@pytest.mark.parametrize("end", [2, 999, -4, "x", None])
def test_an_impossible_offset_keeps_the_source_and_drops_the_span(end):
    note = {"type": "url_citation", "url": "https://a.example/", "end_index": end}

    content = gemini_replies.parse(interaction(text("補助金", note))).content

    assert (content.text, len(content.sources)) == ("補助金", 1)


def test_the_sources_list_names_the_sources_and_leaves_the_text():
    listed = "**Sources:**\n1. [a.example](https://r.example/x_(y))\n2. A note\n"
    whole = f"It rose [cite: 1, 2].\n\n{listed}"

    content = gemini_replies.parse(interaction(text(whole))).content

    assert content.text == "It rose [cite: 1, 2]."
    assert content.sources == (
        Source(1, "https://r.example/x_(y)", "a.example"),
        Source(2, None, "A note"),
    )
    assert with_source_list(content) == whole


def test_cite_tags_become_sources_except_in_code():
    whole = 'Limits rose <cite url="https://a.example/">. Write `<cite url="https://b.example/">`.'

    content = gemini_replies.parse(interaction(text(whole))).content

    assert content.text == 'Limits rose [cite: 1]. Write `<cite url="https://b.example/">`.'


def test_only_the_last_turn_is_the_report():
    raw = interaction(text("An earlier plan."), text("The report."))
    raw["steps"].insert(1, {"type": "user_input", "content": [text("Go ahead")]})

    assert gemini_replies.parse(raw).content.text == "The report."


def test_the_old_outputs_shape_reads_the_same():
    items = [text("One."), {"type": "image", "data": PNG}, text("\n\nTwo.")]

    old = gemini_replies.parse({"status": "completed", "outputs": items})

    assert old.content == gemini_replies.parse(interaction(*items)).content
    assert (old.content.text, len(old.charts)) == ("One.\n\nTwo.", 1)


@pytest.mark.parametrize(
    "image", [{"uri": "https://a.example/c.png"}, {"data": base64.b64encode(b"<svg/>").decode()}]
)
def test_a_chart_that_is_not_a_plain_picture_is_named_and_left_out(image):
    outcome = gemini_replies.parse(
        interaction(text("One."), {"type": "image", "mime_type": "image/png", **image})
    )

    assert (outcome.charts, "did not include" in outcome.content.text) == ((), True)


@pytest.mark.parametrize(
    ("status", "meaning"),
    [
        *(
            (each, Status.WORKING)
            for each in ("queued", "in_progress", "idle", "requires_continuation", "new")
        ),
        ("requires_action", Status.WAITING),
        ("completed", Status.FINISHED),
        ("incomplete", Status.CUT_SHORT),
        ("budget_exceeded", Status.CUT_SHORT),
        ("failed", Status.FAILED),
        ("cancelled", Status.CANCELLED),
    ],
)
def test_every_status_has_a_meaning(status, meaning):
    assert gemini_replies.parse(interaction(text("Text."), status=status)).status == meaning


@pytest.mark.parametrize(
    "where",
    [
        {"errors": [{"code": "safety", "message": "Blocked."}]},
        {"error": {"message": "Blocked."}},
        {"steps": [{"type": "model_output", "error": {"code": 3, "message": "Blocked."}}]},
    ],
)
def test_the_reason_for_a_failure_is_found_in_any_of_its_places(where):
    assert gemini_replies.parse({"status": "failed", **where}).detail == "Blocked."


@pytest.mark.parametrize("opening", OPENINGS)
@pytest.mark.parametrize("encoding", ["utf-32-le", "utf-16-le"])
def test_openais_inline_link_becomes_the_marker(opening, encoding):
    link = "([a.example](https://a.example/p))"
    start = len(f"{opening}. ".encode(encoding)) // len(" ".encode(encoding))
    note = {
        "type": "url_citation",
        "url": "https://a.example/p",
        "title": "A",
        "start_index": start,
        "end_index": start + len(link),
    }
    part = {"type": "output_text", "text": f"{opening}. {link} More.", "annotations": [note]}

    outcome = parse(
        "openai-responses",
        {"status": "completed", "output": [{"type": "message", "content": [part]}]},
    )

    assert outcome.content.text == f"{opening}. [cite: 1] More."


def test_perplexitys_markers_are_linked_only_on_an_exact_match():
    results = [
        {"id": 4, "url": "https://a.example/", "title": "A"},
        {"id": 0, "url": "https://b.example/", "title": "B"},
    ]
    part = {"type": "output_text", "text": "Größer.[4][web:0] Unknown.[9] Code `x[4]`."}
    output = [
        {"type": "search_results", "results": results},
        {"type": "message", "content": [part]},
    ]

    content = parse("perplexity-sonar", {"status": "completed", "output": output}).content

    assert content.text == "Größer.[cite: 1, 2] Unknown.[9] Code `x[4]`."
    assert [source.title for source in content.sources] == ["A", "B"]


@pytest.mark.parametrize("provider", ["openai-responses", "perplexity-sonar"])
def test_two_messages_are_two_paragraphs_and_a_cut_gives_its_reason(provider):
    output = [
        {"type": "message", "content": [{"type": "output_text", "text": words}]}
        for words in ("I will look.", "# Findings")
    ]
    cut = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}

    outcome = parse(provider, cut | {"output": output})

    assert outcome.content.text == "I will look.\n\n# Findings"
    assert (outcome.status, outcome.detail) == (Status.CUT_SHORT, "max_output_tokens")


def test_claudes_citation_covers_its_whole_block():
    cited = [{"url": "https://a.example/", "title": "A"}] * 2
    blocks = [
        {"type": "text", "text": "I will look."},
        {"type": "web_search_tool_result", "content": {"type": "web_search_tool_result_error"}},
        {"type": "text", "text": "Der Topf wuchs", "citations": cited},
        {"type": "text", "text": ", wie erwartet.", "citations": None},
    ]

    outcome = parse("claude-web-search", {"stop_reason": "max_tokens", "content": blocks})

    assert outcome.content.text == "I will look.\n\nDer Topf wuchs [cite: 1], wie erwartet."
    assert outcome.status == Status.CUT_SHORT


@needs_samples
@pytest.mark.parametrize(
    "name", ["dr-steps-2charts-derived.json", "dr-legacy-outputs-2charts.json"]
)
def test_the_recorded_report_keeps_all_its_text_both_charts_and_every_source(ada, sim, work, name):
    items = sample("gemini/dr-legacy-outputs-2charts.json")["outputs"]
    texts = [item["text"] for item in items if item["type"] == "text"]
    sim.replay(sample(f"gemini/{name}"))
    job = ada.ask()

    work.until_idle()

    answer = ada.job(job)["result"]["answer"]
    assert answer["answer"].split() == "".join(texts).split()
    assert [chart["data"] for chart in answer["visualizations"]] == [
        i["data"] for i in items if "data" in i
    ]
    page = ada.read(f"/research/{job}/")
    urls = re.findall(r"\]\((https://\S+)\)", texts[-1])
    assert [citation["url"] for citation in answer["citations"]] == urls
    assert all(f'href="{url}"' in page for url in urls)
    assert ("[cite:" in page, page.count("<article")) == (False, 1)
    article = page.split('<div class="report"')[1]
    order = [
        article.index(each)
        for each in ("charts/1", "The Illusion of Broad", "charts/2", "Solving the Integration")
    ]
    assert order == sorted(order)


@needs_samples
def test_recorded_annotations_alone_give_the_same_sources_as_the_list():
    raw = sample("gemini/dr-steps-2charts-derived.json")
    listed = gemini_replies.parse(raw).content.sources
    raw["steps"].pop()

    inferred = gemini_replies.parse(raw).content.sources

    assert {source.url for source in inferred} == {source.url for source in listed}
    assert [source.number for source in inferred] == [source.number for source in listed]


@needs_samples
def test_the_small_recordings_are_understood():
    def read(name):
        return gemini_replies.parse(sample(f"gemini/{name}.json"))

    assert read("dr-vertex-steps-mcp-no-url").content.sources == (
        Source(1, None, "microsoft_docs_search result"),
    )
    assert (read("dr-vertex-cancelled").status, read("dr-vertex-cancelled").content) == (
        Status.CANCELLED,
        None,
    )
    assert "Sagrada" in read("model-steps-followup").content.text
    for name in ("dr-in-progress", "dr-vertex-in-progress", "dr-vertex-in-progress-blank-dates"):
        assert (read(name).status, bool(read(name).id)) == (Status.WORKING, True)


@needs_samples
def test_recorded_quick_answers_cite_each_claim_with_its_own_source():
    def cited_after(content, claim):
        rest = content.text[
            re.search(r"(?: ?\[cite: [\d, ]+\])?".join(map(re.escape, claim)), content.text).end() :
        ]
        numbers = cited_numbers(MARKER.match(rest.lstrip())[0])
        return {source.url for source in content.sources if source.number in numbers}

    raw = sample("gemini/model-steps-google-search.json")
    item, outcome = raw["steps"][1]["content"][0], parse("gemini-grounding", raw)
    for note in item["annotations"]:
        claim = item["text"][note["start_index"] : note["end_index"]].strip()
        assert note["url"] in cited_after(outcome.content, claim[-60:])
    assert outcome.search_suggestions

    raw = sample("anthropic/web-search.json")
    content = parse("claude-web-search", raw).content
    for block in [block for block in raw["content"] if block.get("citations")]:
        assert {each["url"] for each in block["citations"]} == cited_after(
            content, block["text"].strip()
        )

    raw = sample("openai/web-search.json")
    part, content = raw["output"][-1]["content"][0], parse("openai-responses", raw).content
    urls = {source.number: source.url for source in content.sources}
    placed = [urls[int(number)] for number in MARKER.findall(content.text)]
    assert (placed, "](http" in content.text) == (
        [note["url"] for note in part["annotations"]],
        False,
    )
