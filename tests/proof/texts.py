"""Reports in many scripts, and each vendor's reply for them."""

import json
import re
from dataclasses import dataclass
from itertools import accumulate

from hypothesis import strategies as st

from research.providers import anthropic, gemini_replies, openai, perplexity
from research.providers.description import Connection
from research.providers.http import load_json
from research.reports.content import MARKER
from tests.environment import NOWHERE

WORDS = [
    "Größe",
    "Straße",
    "für",
    "潮汐",
    "調査。",
    "바다",
    "🦀",
    "👩‍🔬",
    "🇩🇪",
    "e\u0301",
    "tide",
    "5 €",
]
URLS = [f"https://{name}.example/" for name in ("a", "küste", "tables.of.the.tides")]
sentences = st.lists(st.sampled_from(WORDS), min_size=1, max_size=6).map(" ".join)


@dataclass(frozen=True)
class Claim:
    text: str
    url: str | None = None


def claims_of(sentences, urls):
    return st.lists(st.builds(Claim, sentences, urls), min_size=1, max_size=5)


claims = claims_of(sentences.map(" {}".format), st.sampled_from([*URLS, None]))


def spans(texts, measure=len):
    ends = list(accumulate(map(measure, texts)))
    return zip([0, *ends], ends, strict=False)


def note(url, start, end):
    return {"type": "url_citation", "url": url, "start_index": start, "end_index": end}


def utf8(text):
    return len(text.encode(errors="replace"))


def utf16(text):
    return len(text.encode("utf-16-le", "replace")) // 2


def gemini_reply(*items):
    steps = [{"type": "model_output", "content": [{"type": "text", **item}]} for item in items]
    return {"id": "run", "status": "completed", "steps": steps, "usage": {"total_input_tokens": 1}}


def responses_reply(text, notes, *more):
    part = {"type": "output_text", "text": text, "annotations": notes}
    output = [*more, {"type": "message", "content": [part]}]
    return {"id": "run", "status": "completed", "output": output, "usage": {"input_tokens": 1}}


def gemini_model(claims):
    texts = [claim.text for claim in claims]
    cited = zip(claims, spans(texts, utf8), strict=True)
    notes = [note(claim.url, *span) for claim, span in cited if claim.url]
    return gemini_reply({"text": "".join(texts), "annotations": notes})


def gemini_model_in_parts(claims):
    return gemini_reply(*(gemini_model([each])["steps"][0]["content"][0] for each in claims))


def gemini_agent(claims):
    """It writes the markers itself, and the annotations say which number is which source."""
    urls = list(dict.fromkeys(claim.url for claim in claims))
    text, notes = "", []
    for claim in claims:
        text += claim.text
        if claim.url:
            start = utf8(text) + 1
            text += f" [cite: {urls.index(claim.url) + 1}]"
            notes.append(note(claim.url, start, utf8(text)))
    return gemini_reply({"text": text, "annotations": notes})


def openai_links(claims, measure=len):
    text, notes = "", []
    for claim in claims:
        text += claim.text
        if claim.url:
            start = measure(text) + 1
            text += f" ([a]({claim.url}))"
            notes.append(note(claim.url, start, measure(text)))
    return responses_reply(text, notes)


def openai_links_in_utf16(claims):
    return openai_links(claims, utf16)


def perplexity_numbers(claims):
    results = [{"id": number, "url": claim.url} for number, claim in enumerate(claims) if claim.url]
    text = "".join(f"{c.text} [{n}]" if c.url else c.text for n, c in enumerate(claims))
    return responses_reply(text, [], {"type": "search_results", "results": results})


def claude_blocks(claims):
    blocks = [
        {"type": "text", "text": claim.text, "citations": [{"url": claim.url}] if claim.url else []}
        for claim in claims
    ]
    return {"stop_reason": "end_turn", "content": blocks, "usage": {"input_tokens": 1}}


_unused = Connection(base_url=NOWHERE, key="test-key")
_openai = openai.Responses(_unused).parse
PARSERS = {
    gemini_model: gemini_replies.parse,
    gemini_model_in_parts: gemini_replies.parse,
    gemini_agent: gemini_replies.parse,
    openai_links: _openai,
    openai_links_in_utf16: _openai,
    perplexity_numbers: perplexity.Perplexity(_unused).parse,
    claude_blocks: anthropic.Claude(_unused).parse,
}


def parse(shape, reply):
    """By way of the wire, as every reply comes."""
    return PARSERS[shape](load_json(json.dumps(reply)))


def as_claims(content):
    """The text, cut at each marker, with the address that the marker leads to."""
    urls = {str(source.number): source.url for source in content.sources}
    *pieces, rest = MARKER.split(content.text)
    pairs = zip(pieces[::2], pieces[1::2], strict=True)
    return [(text.removesuffix(" "), urls[number]) for text, number in pairs], rest


def letters(text):
    return re.sub(r"\s", "", MARKER.sub("", text))
