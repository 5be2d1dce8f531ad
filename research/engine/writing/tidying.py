"""Taking out of a model's draft whatever only code may put into a report."""

import re
from collections.abc import Callable

from research.reports.content import marker
from research.reports.links import ADDRESS

# Code spans come first in each pattern that must leave them alone.
_CODE = r"(?P<code>`[^`\n]*`)"
_NUMBER = r"(?:(?i:cite|passages?|sources?|quellen?|p|s):? ?|\^)?\d{1,3}"
_NUMBERS = rf"{_NUMBER}(?: ?(?:[,;–-]|and|, and) ?{_NUMBER})*"
_CITATIONS = re.compile(
    rf"{_CODE}|(?: ?(?:\[{_NUMBERS}\]|【{_NUMBERS}[^】\n]{{0,30}}】"
    rf"|\((?i:passages?|sources?) {_NUMBERS}\))(?:,(?= ?\[))?)+"
)
_LINK = re.compile(
    rf"{_CODE}|!?(?:(?P<number>\[\^?\d{{1,3}}\])|\[(?P<label>[^\[\]\n]*)\])"
    r"\((?:[^()\n]|\([^()\n]*\))*\)"
)
_TAG = re.compile(rf"{_CODE}|</?(?:a|cite|img|passages|brief|sections|earlier)\b[^<>\n]*>")
_PLACEHOLDER = re.compile(rf"{_CODE}|^ *<[^<>\n]{{1,60}}> *$", re.MULTILINE)
_SOURCE_LIST = re.compile(
    r"^[#* ]*(?:sources?|references?|bibliography|citations|works cited|quellen|literatur)[*: ]*$"
    r"(?:\n(?!#).*)*|^ *\[\^?\d+\]:.*",
    re.IGNORECASE | re.MULTILINE,
)
_EMPTY_HEADING = re.compile(r"^(#{2,6}) .*\n*(?=^(?!\1#)#|\Z)", re.MULTILINE)


def tidy(draft: str, evidence: str, *, is_cut: bool = False) -> str:
    """Without a title, links or a source list, and citing in one way: `[cite: 2, 5]`.

    An address stays only if the `evidence` has it, and then as code, which is never a link.
    """
    text = draft.replace("\r", "").strip()
    opening, __, rest = text.partition("\n")
    if opening in ("```", "```markdown", "```md") and rest.endswith("\n```"):
        text = rest.removesuffix("\n```")
    if is_cut:
        text = text[: max(text.rfind("\n"), text.rfind(". ") + 1, text.rfind("]. ") + 2, 0)]
    text = re.sub(r"\A# .*\n*", "", _SOURCE_LIST.sub("", text))
    text = _outside_code(_PLACEHOLDER, lambda line: "", text)
    text = re.sub(r"^[ \t]*(?:> ?)+", "", text, flags=re.MULTILINE)
    text = _outside_code(_TAG, lambda tag: "", text)
    text = _outside_code(_LINK, lambda link: link["number"] or link["label"], text)
    text = without_addresses(text, evidence)
    return _outside_code(_CITATIONS, lambda run: f" {marker(_numbers(run[0]))}", text)


def without_addresses(text: str, evidence: str = "") -> str:
    def replace(found: re.Match[str]) -> str:
        is_in_code = text.count("`", text.rfind("\n", 0, found.start()) + 1, found.start()) % 2
        is_in_code |= text.count("```", 0, found.start()) % 2
        if found[0] not in evidence:
            return "…" if is_in_code else ""
        return found[0] if is_in_code else f"`{found[0]}`"

    return re.sub(r" ?(?:\(\)|<>)(?<![\w`]\(\))(?![^`\n]*`)", "", ADDRESS.sub(replace, text))


def without_empty_sections(text: str) -> str:
    text = re.sub(r"\n{3,}", "\n\n", text)
    return _EMPTY_HEADING.sub("", _EMPTY_HEADING.sub("", f"{text.strip()}\n")).strip()


def _outside_code(pattern: re.Pattern[str], new: Callable[[re.Match[str]], str], text: str) -> str:
    parts = re.split(r"(^ *```.*?^ *```)", text, flags=re.MULTILINE | re.DOTALL)
    parts[::2] = [pattern.sub(lambda m: m["code"] or new(m), part) for part in parts[::2]]
    return "".join(parts)


def _numbers(run: str) -> list[int]:
    found: list[int] = []
    for first, last in re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", re.sub(r"†[^】]*", "", run)):
        found += range(int(first), int(last or first) + 1)[:10] or [int(first)]
    return list(dict.fromkeys(found))[:20]
