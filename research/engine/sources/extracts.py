"""Turns the plain text of a Wikipedia article into the blocks of a `Page`."""

import re
from collections.abc import Iterator

from filetext.text import one_line, paragraph

# These sections list other works, and say nothing themselves.
_BACK_MATTER_BY_LANGUAGE = {
    "en": "see also|references|notes|footnotes|citations|sources|bibliography|further reading|"
    "external links|works cited|notes and references|references and notes|explanatory notes",
    "da": "se også|referencer|noter|kilder|litteratur|eksterne henvisninger",
    "de": "siehe auch|literatur|weblinks|einzelnachweise|anmerkungen|quellen",
    "es": "véase también|referencias|notas|bibliografía|enlaces externos",
    "fr": "voir aussi|notes et références|références|bibliographie|liens externes|annexes",
    "it": "note|bibliografia|voci correlate|altri progetti|collegamenti esterni",
    "ja": "脚注|出典|参考文献|関連項目|外部リンク",
    "nl": "zie ook|referenties|bronnen|noten|literatuur|externe links",
    "no": "referanser|eksterne lenker",
    "pl": "zobacz też|przypisy|linki zewnętrzne",
    "pt": "ver também|referências|ligações externas",
    "ru": "см. также|примечания|литература|ссылки",
    "sv": "se även|referenser|källor|externa länkar",
    "zh": "参见|參見|參考文獻|参考资料|參考資料|外部链接|外部連結",
}
BACK_MATTER = {name for names in _BACK_MATTER_BY_LANGUAGE.values() for name in names.split("|")}
_HEADING = re.compile(r"(={2,6}) (.+) \1")
# A formula comes as one indented line for each symbol, and then once more as TeX.
_FORMULA = re.compile(r"\n  \n((?: {4}.*\n)+)(?:  \n)?")


def blocks(extract: str) -> Iterator[str]:
    """A heading is kept only if text follows it, since an extract leaves out tables."""
    waiting: list[tuple[int, str]] = []
    is_back_matter = False
    for raw in _FORMULA.sub(_as_tex, extract).splitlines():
        line = one_line(raw)
        if heading := _HEADING.fullmatch(line):
            level, title = len(heading[1]), heading[2]
            if level == 2:
                is_back_matter = title.lower() in BACK_MATTER
            waiting = [*(each for each in waiting if each[0] < level), (level, title)]
        elif line and not is_back_matter:
            yield from (f"{'#' * level} {title}" for level, title in waiting)
            yield paragraph(line)
            waiting = []


def _as_tex(formula: re.Match[str]) -> str:
    style, __, tex = formula[1].strip().rpartition("\n")[2].strip().partition(" ")
    is_tex = style in (r"{\displaystyle", r"{\textstyle") and tex.endswith("}")
    return tex[:-1] if is_tex else " ".join(formula[1].split())
