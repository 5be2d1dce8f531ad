"""Prepares a feed's XML for the parser, without needing it to be well-formed."""

import re

# Of an archive, this many items are read from each end, since the newest may be at either.
ITEMS_AT_EACH_END = 1000

_TAG = re.compile(
    rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<(/?)([\w:.-]+)[^<>]*+>", re.DOTALL
)
_ITEMS = (b"item", b"entry")
_FIELDS = {b"title", b"link", b"description", b"summary", b"guid", b"id", b"pubDate", b"published"}
_FIELDS |= {b"updated", b"dc:title"}
_HOLDING_TEXT = {b"title", b"description", b"summary", b"content", b"content:encoded", b"source"}
_DEEPEST = 50


def trimmed(xml: bytes) -> bytes:
    """Without an archive's middle, and with the fields of an item's parts renamed.

    feedparser would take the <title> of an item's <author> or <image> for the item's own.
    """
    pieces: list[bytes] = []
    starts: list[int] = []  # of the items, among the pieces
    inside: list[bytes] = []
    copied = 0
    for tag in _TAG.finditer(xml):
        is_end, name = tag[1], tag[2]
        if name in _ITEMS and not _HOLDING_TEXT.intersection(inside):
            inside = [] if is_end else [name]
            if not is_end:
                pieces.append(xml[copied : tag.start()])
                starts.append(len(pieces))
                copied = tag.start()
        elif name and inside:
            if is_end and name in inside:
                del inside[len(inside) - 1 - inside[::-1].index(name) :]
            if name in _FIELDS and len(inside) > 1 and _HOLDING_TEXT.isdisjoint(inside):
                pieces += [xml[copied : tag.start(2)], b"nested-"]
                copied = tag.start(2)
            if not is_end and not tag[0].endswith(b"/>") and len(inside) < _DEEPEST:
                inside.append(name)
    pieces.append(xml[copied:])
    if len(starts) > 2 * ITEMS_AT_EACH_END:
        del pieces[starts[ITEMS_AT_EACH_END] : starts[-ITEMS_AT_EACH_END]]
    return b"".join(pieces)
