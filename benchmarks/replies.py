"""Generated reports, and Gemini replies that carry them.

The usual report has 40,000 characters, 24 headings, 96 markers, 56 sources and two charts.
"""

import base64
from typing import Any

from benchmarks.prose import Writer
from research.reports.content import MARKER, Content, Source, marker
from simulator.writing.chart import draw_base64

SECTIONS = 24
SOURCES = 56
CHART_BYTES = 218_000


def report(writer: Writer, times: int = 1) -> Content:
    sources = tuple(
        Source(number, f"https://example.com/{number}/{writer.randbytes(110).hex()}", "example.com")
        for number in range(1, SOURCES * times + 1)
    )

    def claim() -> str:
        cited = writer.sample(range(1, len(sources) + 1), writer.randint(1, 2))
        return f"**{writer.words(2)}** {writer.paragraph(365)} {marker(sorted(cited))}"

    blocks = [f"# {writer.words(6)}"]
    for section in range(SECTIONS * times):
        blocks += [f"## {writer.words(4)}", f"{claim()} {claim()}", f"- {claim()}\n- {claim()}"]
        if section % 8 == 0:
            rows = [f"| {' | '.join(writer.words(3) for _ in range(4))} |" for _ in range(7)]
            blocks.append("\n".join([rows[0], "|---|---|---|---|", *rows[1:]]))
    return Content("\n\n".join(blocks), sources)


def gemini_reply(times: int = 1) -> dict[str, Any]:
    writer = Writer(times)
    content = report(writer, times)
    annotations = [
        {
            "type": "url_citation",
            "start_index": found.start(),  # the text is ASCII, so characters are bytes
            "end_index": found.end(),
            "url": content.sources[int(number) - 1].url,
        }
        for found in MARKER.finditer(content.text)
        for number in found[1].split(",")
    ]
    items: list[dict[str, Any]] = []
    for index, section in enumerate(content.text.split("\n\n## ")):
        items.append({"type": "text", "text": f"\n\n## {section}" if index else section})
        if index % (SECTIONS // 2) == 4:
            items.append({"type": "image", "mime_type": "image/png", "data": _chart(writer)})
    items[0]["annotations"] = annotations
    listed = "".join(f"{each.number}. [{each.title}]({each.url})\n" for each in content.sources)
    items.append({"type": "text", "text": f"\n\n**Sources:**\n{listed}"})
    thoughts = [{"type": "text", "text": writer.paragraph(450)} for _ in range(22 * times)]
    steps = [{"type": "model_output", "content": [item]} for item in items]
    return {
        "id": "generated",
        "status": "completed",
        "steps": [{"type": "thought", "summary": thoughts}, *steps],
        "usage": {"total_input_tokens": 600_000, "total_output_tokens": 30_000},
    }


def _chart(writer: Writer) -> str:
    """Padded to the size of a real one. Viewers ignore what follows a PNG's last chunk."""
    png = base64.b64decode(draw_base64((40, 75, 60)))
    return base64.b64encode(png + writer.randbytes(CHART_BYTES - len(png))).decode()
