"""What is known about a source beyond its name, in words and for reference managers."""

import re
from collections.abc import Sequence

from research.reports.content import Source
from research.reports.links import is_web_url, name_of
from research.reports.wording import Wording, for_reader

NAMED_AUTHORS = 3

_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEX |= {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"}


def details(source: Source, wording: Wording | None = None) -> str:
    """Empty for a vendor's source, of which we know no more."""
    wording = wording or for_reader()
    if source.is_note:
        return " · ".join(filter(None, [wording.own_note, str(source.published or "")]))
    if source.retrieved_at is None:
        return ""
    more = " et al." if source.authors[NAMED_AUTHORS:] else ""
    facts = [
        ", ".join(source.authors[:NAMED_AUTHORS]) + more,
        wording.published.format(source.published) if source.published else wording.undated,
        f"doi:{source.doi}" if source.doi else "",
        *map(wording.remark, source.remarks),
        wording.read.format(f"{source.retrieved_at:%Y-%m-%d}"),
    ]
    return " · ".join(filter(None, facts))


def as_bibtex(sources: Sequence[Source]) -> str:
    entries = []
    for source in sources:
        fields = {
            "title": f"{{{_tex(name_of(source))}}}",
            "author": " and ".join(
                _tex(name).replace(" and ", " {and} ") for name in source.authors
            ),
            "year": f"{source.published:%Y}" if source.published else "",
            "date": str(source.published or ""),
            "doi": re.sub(r"[{}\\\s]", "", source.doi),
            "url": re.sub(r"[{}]", lambda found: f"%{ord(found[0]):X}", _address(source)),
            "urldate": f"{source.retrieved_at:%Y-%m-%d}" if source.retrieved_at else "",
            "note": _tex(", ".join(source.remarks)),
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        entries.append(
            f"@{'article' if source.doi else 'misc'}{{source{source.number},\n{lines}}}\n"
        )
    return "\n".join(entries)


def as_ris(sources: Sequence[Source]) -> str:
    lines = []
    for source in sources:
        fields = [
            ("TY", "JOUR" if source.doi else "ELEC"),
            ("TI", name_of(source)),
            *(("AU", name) for name in source.authors),
            ("PY", f"{source.published:%Y}" if source.published else ""),
            ("DA", f"{source.published:%Y/%m/%d}" if source.published else ""),
            ("DO", source.doi),
            ("UR", _address(source)),
            ("Y2", f"{source.retrieved_at:%Y/%m/%d}" if source.retrieved_at else ""),
            ("N1", ", ".join(source.remarks)),
        ]
        lines += [f"{tag}  - {' '.join(value.split())}" for tag, value in fields if value]
        lines += ["ER  - ", ""]
    return "\r\n".join(lines)


def _address(source: Source) -> str:
    return (source.url or "") if is_web_url(source.url) else ""


def _tex(text: str) -> str:
    return re.sub(r"[\\{}~^&%$#_]", lambda found: _TEX.get(found[0], f"\\{found[0]}"), text)
