"""A note as its page shows it: as typed, but for headings and tables, and with a passage marked."""

import re
from collections.abc import Iterator, Sequence
from html import escape

from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from language.markdown import CELL
from language.passages import LINE, Span

MOST_CELLS = 100_000  # a browser takes too long over more
_BLOCK = re.compile(
    r"^(?P<fence>```|~~~).*(?>\n(?!(?P=fence)).*)*+(?:\n.*)?"
    r"|^(?P<level>#{1,6}) ++(?P<heading>\S.*)"
    r"|^(?P<head>\|.*)\n\|[ :|]*+-[ :|-]*+\r?$(?P<rows>(?>\n\|.*)*+)",
    re.MULTILINE,
)


def as_html(body: str, spans: Sequence[Span] = ()) -> SafeString:
    html = "".join(_blocks(body, spans)).replace("<mark>", '<mark id="place">', 1)
    return mark_safe(html)


def _blocks(body: str, spans: Sequence[Span]) -> Iterator[str]:
    done, has_tables = 0, body.count("|") <= MOST_CELLS
    above: list[int] = []  # the levels of the open headings, so that none is skipped
    for block in _BLOCK.finditer(body):
        if block["fence"] or (block["head"] and not has_tables):
            continue
        yield _as_typed(body, done, block.start(), spans)
        done = block.end()
        if block["head"]:
            yield _table(block, spans)
        else:
            above = [*(n for n in above if n < len(block["level"])), len(block["level"])]
            tag = f"h{min(len(above) + 1, 6)}"
            yield f"<{tag}>{_marked(body, *block.span('heading'), spans)}</{tag}>"
    yield _as_typed(body, done, len(body), spans)


def _as_typed(body: str, start: int, end: int, spans: Sequence[Span]) -> str:
    text = body[start:end]
    if not text.strip():
        return ""
    start, end = end - len(text.lstrip("\r\n")), start + len(text.rstrip())
    return f'<p class="as-typed">{_marked(body, start, end, spans)}</p>'


def _table(block: re.Match[str], spans: Sequence[Span]) -> str:
    body = block.string

    def row(line: Span, tag: str) -> str:
        cells = (_marked(body, *cell.span(1), spans) for cell in CELL.finditer(body, *line))
        texts = (each.strip().replace("\\|", "|").replace("&lt;br&gt;", "<br>") for each in cells)
        return f"<tr>{''.join(f'<{tag}>{each}</{tag}>' for each in texts)}</tr>"

    rows = "".join(row(line.span(), "td") for line in LINE.finditer(body, *block.span("rows")))
    return (
        f'<div class="scroll" tabindex="0" role="group" aria-label="{escape(_("Table"))}">'
        f'<table class="data"><thead>{row(block.span("head"), "th")}</thead>'
        f"<tbody>{rows}</tbody></table></div>"
    )


def _marked(body: str, start: int, end: int, spans: Sequence[Span]) -> str:
    html = ""
    for first, last in spans:
        first, last = max(first, start), min(last, end)
        if first < last:
            html += f"{escape(body[start:first])}<mark>{escape(body[first:last])}</mark>"
            start = last
    return html + escape(body[start:end])
