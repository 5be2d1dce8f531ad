"""A watched page's copy, drawn as boxes to click. It is made of text alone, so nothing loads."""

from collections import defaultdict
from collections.abc import Sequence

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from filetext.views import STRUCK, View
from research.tracking.parts import Choices, Part

DEEPEST = 5  # boxes within boxes
LONGEST_NAME = 80


def with_struck(text: str) -> SafeString:
    runs = enumerate(STRUCK.split(text))
    return SafeString("".join(format_html("<s>{}</s>" if n % 2 else "{}", run) for n, run in runs))


def part_at(view: View, page: str, box: int, *, is_told: bool) -> Part:
    own = (view.words(n) for n, line in enumerate(view.lines) if box in view.lineage(line.box))
    return Part(page, view.place(box), is_told, " · ".join(own)[:LONGEST_NAME], view.peers(box))


def drawn(view: View, parts: Sequence[Part]) -> SafeString:
    """Each line and each group of lines is a button whose value is its box."""
    choices, own = Choices(view, parts), defaultdict(list)
    for number, line in enumerate(view.lines):
        own[line.box].append(number)

    def line_button(number: int) -> str:
        line, is_told = view.lines[number], choices.is_told(number)
        return format_html(
            '<button name="box" value="{}" class="{}{}">{}{}</button>',
            *(line.box, "told" if is_told else "ignored", " headline" * (line.text[0] == "#")),
            with_struck(view.words(number).strip("| ")),
            "" if is_told else format_html('<span class="unseen"> {}</span>', _("(ignored)")),
        )

    def contents(box: int, depth: int) -> SafeString:
        inner = [each for each in view.children[box] if choices.lines_in[each]]
        is_a_group = bool(box) and len(inner) + len(own[box]) > 1 and depth < DEEPEST
        items = [(n, line_button(n)) for n in own[box]]
        items += [(choices.lines_in[e][0], contents(e, depth + is_a_group)) for e in inner]
        written = format_html_join("", "{}", ((html,) for __, html in sorted(items)))
        if not is_a_group:
            return written
        count, first = len(choices.lines_in[box]), view.words(choices.lines_in[box][0])
        name = _("The %(count)s lines from %(words)s")
        return format_html(
            '<div><button name="box" value="{}" class="group" aria-label="{}">'
            "</button><div>{}</div></div>",
            *(box, name % {"count": count, "words": first[:LONGEST_NAME]}, written),
        )

    return contents(0, 0)
