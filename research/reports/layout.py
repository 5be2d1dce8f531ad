"""Rewrites the loose Markdown that models write into the strict layout Python-Markdown needs.

That is: a blank line around every block, four spaces for each level of a list, and tables whose
rows are all equally long. Left alone it runs most lists into the paragraph above them, and drops
the cells that a table's header has no column for.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from xml.etree.ElementTree import Element

from research.reports.spans import Placeholders, element, hide_spans

MAX_LIST_DEPTH = 6
MAX_QUOTE_DEPTH = 3
MAX_FORMULA_LINES = 40

ITEM = re.compile(r" *+(?:[*+•-]|(?P<number>\d{1,3})[.)]) +(?=\S)")
HEADING = re.compile(r" *+(#{1,6}) +(?=\S)")
FENCE = re.compile(r" *+(`{3,}+(?!.*`)|~{3,}+) *(?P<info>.*)")
RULE = re.compile(r" *+([*_-])(?> *+\1){2,}+ *$")
UNDERLINE = re.compile(r" *+(?:={3,}+|-{3,}+) *$")
QUOTE = re.compile(r" *+> ?")
DIVIDER = re.compile(r" *+\|?+ *+:?-++:? *+(?>\| *+:?-++:? *+)*+\|? *$")
LOOKS_LIKE_A_BLOCK = re.compile(r"[#>+\d-]|\* |[*_ ]*$")


class Layout:
    def __init__(self, lines: list[str], placeholders: Placeholders, quote_depth: int = 0) -> None:
        self.lines = lines
        self.placeholders = placeholders
        self.quote_depth = quote_depth
        self.at = 0
        self.bullets: list[int] = []  # the column of each open list item's bullet

    def tidy(self, chart_lines: Sequence[int] = ()) -> list[str]:
        """The tidy lines. Each chart waits for the first gap between blocks from its line on."""
        charts = sorted(((line, n) for n, line in enumerate(chart_lines)), reverse=True)
        tidy: list[str] = []
        while self.at < len(self.lines):
            line = self.lines[self.at]
            if not line.strip():
                self.at += 1
                continue
            while charts and charts[-1][0] <= self.at and not (self.bullets and _indent(line)):
                tidy += [self._chart(charts.pop()[1]), ""]
            tidy += [*self._nested_block(line), ""]
        for _, n in reversed(charts):
            tidy += [self._chart(n), ""]
        return tidy[:-1]

    def _chart(self, n: int) -> str:
        return self.placeholders.put(element("figure", attributes={"n": str(n)}))

    def _nested_block(self, line: str) -> list[str]:
        item = None if RULE.match(line) else ITEM.match(line)
        indent = _indent(line)
        if indent >= 4 and not self.bullets and not item and not FENCE.match(line):
            return self._indented_code()
        while self.bullets and indent < self.bullets[-1] + 2:
            self.bullets.pop()
        if not item:
            return ["    " * len(self.bullets) + part for part in self._block()]

        del self.bullets[MAX_LIST_DEPTH - 1 :]
        margin = "    " * len(self.bullets)
        bullet = f"{margin}{item['number']}. " if item["number"] else f"{margin}- "
        self.bullets.append(indent)
        self.lines[self.at] = " " * item.end() + line[item.end() :]
        block = self._block()
        if len(block) == 1 and not LOOKS_LIKE_A_BLOCK.match(block[0]):
            return [bullet + block[0]]
        return [bullet + self.placeholders.put(""), "", *(f"{margin}    {part}" for part in block)]

    def _block(self) -> list[str]:
        line = self.lines[self.at]
        if fence := FENCE.match(line):
            return self._fenced_code(fence)
        if heading := HEADING.match(line):
            self.at += 1
            return [self._heading(heading[1], line[heading.end() :])]
        if RULE.match(line):
            self.at += 1
            return ["***"]
        if self._at_quote():
            return self._quote()
        if self._at_table():
            return self._table()
        if UNDERLINE.match(below := self._peek(1)) and line.rstrip()[-1] not in ".:]":
            self.at += 2
            return [self._heading("#" if "=" in below else "##", line)]
        return self._paragraph()

    def _peek(self, ahead: int = 0) -> str:
        return self.lines[self.at + ahead] if self.at + ahead < len(self.lines) else ""

    def _take(self) -> str:
        self.at += 1
        return self.lines[self.at - 1]

    def _at_quote(self) -> bool:
        return self.quote_depth < MAX_QUOTE_DEPTH and bool(QUOTE.match(self._peek()))

    def _at_table(self) -> bool:
        return "|" in self._peek() and "|" in self._peek(1) and bool(DIVIDER.match(self._peek(1)))

    def _at_break(self) -> bool:
        line = self._peek()
        starts = (ITEM, HEADING, FENCE, RULE)
        return not line.strip() or self._at_quote() or any(start.match(line) for start in starts)

    def _heading(self, hashes: str, text: str) -> str:
        words = text.split()
        if len(words) > 1 and not words[-1].strip("#"):
            words.pop()
        # The empty piece keeps Markdown from taking the end of "C#" for a closing hash.
        return (
            f"{hashes} {hide_spans(' '.join(words), self.placeholders)} {self.placeholders.put('')}"
        )

    def _paragraph(self) -> list[str]:
        lines = self._take_line_or_formula()
        while not (self._at_break() or self._at_table()):
            lines += self._take_line_or_formula()
        return [self._text("\n".join(line.lstrip() for line in lines))]

    def _take_line_or_formula(self) -> list[str]:
        """A formula on several lines is taken whole, as its "+ b" would pass for a list item."""
        closer = {"$$": "$$", "\\[": "\\]"}.get(self._peek().strip())
        for ahead in range(1, MAX_FORMULA_LINES if closer else 0):
            if self._peek(ahead).lstrip().startswith(str(closer)):
                return [self._take() for _ in range(ahead + 1)]
        return [self._take()]

    def _text(self, text: str) -> str:
        text = hide_spans(text.strip(), self.placeholders)
        return self.placeholders.put("") + text if LOOKS_LIKE_A_BLOCK.match(text) else text

    def _quote(self) -> list[str]:
        quoted = []
        while quote := QUOTE.match(self._peek()):
            quoted.append(self._take()[quote.end() :])
        inner = Layout(quoted, self.placeholders, self.quote_depth + 1).tidy()
        return [f"> {line}" for line in inner or [self.placeholders.put("")]]

    def _table(self) -> list[str]:
        lines = [self._take(), self._take()]
        while "|" in self._peek() and not HEADING.match(self._peek()):
            lines.append(self._take())
        rows = [self._cells(line) for line in lines]
        width = max(map(len, rows))
        if width * len(rows) > 2 * sum(map(len, lines)):
            # One very long row above many short ones would be padded to a huge, empty grid.
            return [self._text("  \n".join(lines))]
        padded = (row + ["-" if n == 1 else ""] * (width - len(row)) for n, row in enumerate(rows))
        return [f"| {' | '.join(row)} |" for row in padded]

    def _cells(self, line: str) -> list[str]:
        row = hide_spans(line.strip(), self.placeholders, in_table=True)
        # Stray backticks would make Python-Markdown join the cells between them.
        row = row.replace("`", self.placeholders.put("`"))
        return [cell.strip() for cell in row.removeprefix("|").removesuffix("|").split("|")]

    def _fenced_code(self, fence: re.Match[str]) -> list[str]:
        indent = _indent(self._take())
        info = fence["info"].strip()
        language = info if re.fullmatch(r"[\w+#.-]{0,20}", info, re.ASCII) else ""
        code = [] if language == info else [info]
        while self.at < len(self.lines):
            line = self._take()
            if _closes(fence, line):
                break
            code.append(line[min(indent, _indent(line)) :])
        return [self.placeholders.put(_code_block(code, language))]

    def _indented_code(self) -> list[str]:
        code = []
        while self.at < len(self.lines) and not self._peek()[:4].strip(" "):
            code.append(self._take()[4:])
        return [self.placeholders.put(_code_block(code, ""))]


def in_code(lines: Iterable[str]) -> Iterator[bool]:
    """For each line, whether it is a fence or stands between two."""
    fence = None
    for line in lines:
        if fence:
            yield True
            fence = None if _closes(fence, line) else fence
        else:
            yield bool(fence := FENCE.match(line))


def _closes(fence: re.Match[str], line: str) -> bool:
    return line.strip().startswith(fence[1]) and not line.strip().strip(fence[1][0])


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _code_block(lines: list[str], language: str) -> Element:
    attributes = {"data-language": language} if language else {}
    return element("pre", "\n".join(lines).rstrip(), attributes)
