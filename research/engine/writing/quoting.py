"""The evidence brief: passages word for word, under the questions that they bear on."""

import re
from collections.abc import Container, Mapping, Sequence
from itertools import pairwise

from language.passages import BLOCK
from research.engine.passages import Passage
from research.engine.questions import Question
from research.reports.content import marker
from research.reports.escaping import escape
from research.reports.links import host_of
from research.reports.remarks import Phrases

OPENING = 3  # the best passages, which come first and in that order


def brief(
    questions: Sequence[Question],
    chosen: Sequence[Sequence[Passage]],
    numbers: Mapping[Passage, int],
    phrases: Phrases,
    unanswered: Container[Question],
) -> str:
    blocks = []
    for question, passages in zip(questions, chosen, strict=True):
        if len(questions) > 1:
            blocks.append(f"## {escape(question.text)}")
        if passages and question in unanswered:
            blocks.append(f"**{phrases.no_clear_answer}**")
        opening = [quotes([each], numbers, phrases) for each in passages[:OPENING]]
        blocks += opening or [f"*{phrases.nothing_found}*"]
        if rest := passages[OPENING:]:
            blocks.append(quotes(rest, numbers, phrases))
    return "\n\n".join(blocks)


def quotes(passages: Sequence[Passage], numbers: Mapping[Passage, int], phrases: Phrases) -> str:
    """The best page first. Within a page, its passages keep their own order."""
    pages = list(dict.fromkeys(id(passage.document) for passage in passages))
    ordered = sorted(passages, key=lambda each: (pages.index(id(each.document)), each.start))
    blocks = []
    for together in _runs(ordered):
        parts = [_quote(passage, marker([numbers[passage]])) for passage in together]
        gaps = (a.end + 2 < b.start for a, b in pairwise(together))
        text = parts[0] + "".join(
            ("\n\n…" if gap else "") + f"\n\n{part}"
            for gap, part in zip(gaps, parts[1:], strict=True)
        )
        lines = f"{text}\n\n*{escape(_byline(together[0], phrases))}*".split("\n")
        blocks.append("\n".join(f"> {line}".rstrip() for line in lines))
    return "\n\n".join(blocks)


def _runs(ordered: list[Passage]) -> list[list[Passage]]:
    """Passages that one line of attribution is true of."""
    runs: list[list[Passage]] = []
    for passage in ordered:
        last = runs[-1][-1] if runs else None
        if last and _place(last) == _place(passage) and passage.label in last.label + last.text:
            runs[-1].append(passage)
        else:
            runs.append([passage])
    return runs


def _place(passage: Passage) -> object:
    return id(passage.document), passage.heading, passage.page_number


def _quote(passage: Passage, cite: str) -> str:
    blocks = [block[0] for block in BLOCK.finditer(passage.text)] or [""]
    shown = [_block(block, cite) for block in blocks]
    if blocks[-1].startswith("```"):
        prose = [n for n, block in enumerate(blocks) if not block.startswith(("```", "| "))]
        if not prose:
            return "\n\n".join([*shown, cite])
        shown[prose[-1]] += f" {cite}"
    elif not _is_table(blocks[-1]):
        shown[-1] += f" {cite}"
    return "\n\n".join(shown)


def _is_table(block: str) -> bool:
    return block.startswith("| ") and block.endswith(" |") and "\n" in block


def _block(block: str, cite: str) -> str:
    lines = block.split("\n")
    if block.startswith("```") and block.endswith("\n```"):
        code = "\n".join(lines[1:-1]).replace("[cite:", "[cite :")
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", code)))
        return f"{fence}\n{code}\n{fence}"
    if _is_table(block):
        rows = [[escape(cell.strip()) for cell in line[1:-1].split("|")] for line in lines]
        rows[-1][-1] += f" {cite}"
        rows.insert(1, ["---"] * len(rows[0]))
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)
    prose = map(str.lstrip, lines)  # indented, it would be code, in which no citation opens
    return "\n".join(f"- {escape(x[2:])}" if x.startswith("- ") else escape(x) for x in prose)


def _byline(passage: Passage, phrases: Phrases) -> str:
    document, page = passage.document, passage.document.page
    section = passage.heading if passage.heading not in page.title else ""
    return " · ".join(
        filter(
            None,
            [
                " › ".join(filter(None, [page.title, section])),
                phrases.below.format(label=passage.label) if passage.label else "",
                phrases.page.format(number=passage.page_number) if passage.page_number else "",
                phrases.own_note if document.record_id else host_of(page.url),
                str(page.published or phrases.undated),
                *document.remarks,
            ],
        )
    )
