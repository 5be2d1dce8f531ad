"""A report's sources for a reference manager: BibTeX, RIS and CSL-JSON."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from datetime import date
from typing import NamedTuple

from research.reports.content import Source
from research.reports.links import is_web_url, name_of
from research.reports.names import Name, split_name

_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEX |= {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"}


class _Kind(NamedTuple):
    bibtex: str
    ris: str
    csl: str


_ARTICLE = _Kind("article", "JOUR", "article-journal")
_PREPRINT = _Kind("misc", "UNPB", "article")
_PAGE = _Kind("misc", "ELEC", "webpage")


def as_bibtex(sources: Sequence[Source]) -> str:
    entries = []
    for source in sources:
        kind, issued = _kind(source), _issued(source)
        fields = {
            "title": f"{{{_tex(name_of(source))}}}",
            "author": " and ".join(map(_in_bibtex, _names(source))),
            "journal" if kind == _ARTICLE else "howpublished": _tex(source.venue),
            "volume": _tex(source.volume),
            "number": _tex(source.issue),
            "pages": _tex("--".join(_pages(source))),
            "year": str(issued[0]) if issued else "",
            "date": "-".join(f"{part:02}" for part in issued),
            "doi": re.sub(r"[{}\\\s]", "", source.doi),
            "eprint": source.arxiv_id,
            "archiveprefix": "arXiv" if source.arxiv_id else "",
            "url": re.sub(r"[{}]", lambda found: f"%{ord(found[0]):X}", _address(source)),
            "urldate": f"{source.retrieved_at:%Y-%m-%d}" if source.retrieved_at else "",
            "note": _tex(", ".join(source.remarks)),
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        entries.append(f"@{kind.bibtex}{{source{source.number},\n{lines}}}\n")
    return "\n".join(entries)


def as_ris(sources: Sequence[Source]) -> str:
    lines = []
    for source in sources:
        issued = _issued(source)
        fields = [
            ("TY", _kind(source).ris),
            ("TI", name_of(source)),
            *(("AU", _in_ris(name)) for name in _names(source)),
            ("T2", source.venue),
            ("VL", source.volume),
            ("IS", source.issue),
            *zip(("SP", "EP"), _pages(source), strict=False),
            ("PY", str(issued[0]) if issued else ""),
            ("DA", "/".join(f"{part:02}" for part in issued)),
            ("DO", source.doi),
            ("UR", _address(source)),
            ("Y2", f"{source.retrieved_at:%Y/%m/%d}" if source.retrieved_at else ""),
            ("N1", ", ".join(source.remarks)),
        ]
        lines += [f"{tag}  - {' '.join(value.split())}" for tag, value in fields if value]
        lines += ["ER  - ", ""]
    return "\r\n".join(lines)


def as_csl(sources: Sequence[Source]) -> str:
    items = []
    for source in sources:
        issued, read = _issued(source), source.retrieved_at
        item = {
            "id": f"source{source.number}",
            "type": _kind(source).csl,
            "title": name_of(source),
            "author": [_in_csl(name) for name in _names(source)],
            "container-title": source.venue,
            "volume": source.volume,
            "issue": source.issue,
            "page": source.pages,
            "issued": {"date-parts": [issued]} if issued else None,
            "DOI": source.doi,
            "URL": _address(source),
            "accessed": {"date-parts": [_parts(read)]} if read else None,
            "note": ", ".join(source.remarks),
        }
        items.append({name: value for name, value in item.items() if value})
    return json.dumps(items, ensure_ascii=False, indent=2) + "\n"


def _kind(source: Source) -> _Kind:
    if "preprint" in source.remarks:
        return _PREPRINT
    return _ARTICLE if source.doi or source.venue else _PAGE


def _issued(source: Source) -> list[int]:
    """An article is cited by its issue's year, although it may have been online before."""
    if source.published and source.year in (None, source.published.year):
        return _parts(source.published)
    return [source.year] if source.year else []


def _parts(day: date) -> list[int]:
    return [day.year, day.month, day.day]


def _pages(source: Source) -> list[str]:
    return re.split(r"[-–]+", source.pages, maxsplit=1)


def _names(source: Source) -> Sequence[Name]:
    """On a web page, three words with no initial or comma are as likely an institution's name."""
    is_a_paper = _kind(source) != _PAGE
    return source.names or [
        split_name(each)
        if is_a_paper or len(each.split()) < 3 or re.search(r",|\b\w\.", each)
        else Name(each)
        for each in source.authors
    ]


def _in_bibtex(name: Name) -> str:
    if not name.given:
        return f"{{{_tex(name.family)}}}"
    parts = map(_tex, filter(None, [name.family, name.suffix, name.given]))
    return ", ".join(f"{{{p}}}" if re.search(r"(?i),|\band\b", p) else p for p in parts)


def _in_ris(name: Name) -> str:
    """Only a person's name has a comma."""
    parts = filter(None, [name.family, name.given, name.suffix])
    return ", ".join(part.replace(",", " ") for part in parts)


def _in_csl(name: Name) -> dict[str, str]:
    parts = {part: value for part, value in asdict(name).items() if value}
    return parts if name.given else {"literal": name.family}


def _address(source: Source) -> str:
    return (source.url or "") if is_web_url(source.url) else ""


def _tex(text: str) -> str:
    return re.sub(r"[\\{}~^&%$#_]", lambda found: _TEX.get(found[0], f"\\{found[0]}"), text)
