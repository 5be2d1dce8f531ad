"""BibTeX and BibLaTeX, as Zotero, Better BibTeX, JabRef and Mendeley write them."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress

import bibtexparser
from bibtexparser.middlewares.names import (
    parse_single_name_into_parts,
    split_multiple_persons_names,
)
from bibtexparser.model import Entry, ParsingFailedBlock
from pylatexenc import latex2text

from language.translation import gettext as _
from vault.readers.files import File
from vault.readers.outcomes import Skipped
from vault.readers.references import Reference, keywords

# Their warnings quote the file.
for _library in ("bibtexparser", "pylatexenc"):
    logging.getLogger(_library).setLevel(logging.CRITICAL)

_LONGEST_STRING, _MOST_PARTS = 300, 10  # or abbreviations could multiply without end
_LONGEST_LATEX = 20_000
_SYMBOLS = {
    **{"textless": "<", "textgreater": ">", "textbar": "|", "textasciicircum": "^"},
    **{"textbraceleft": "{", "textbraceright": "}", "TeX": "TeX", "LaTeX": "LaTeX", "url": "%s"},
    **{"par": "\n\n", "textquotesingle": "'", "textquotedbl": '"', "textunderscore": "_"},
}
_MACROS = latex2text.get_default_latex_context_db()
_MACROS.add_context_category(
    "references", [latex2text.MacroTextSpec(*each) for each in _SYMBOLS.items()], prepend=True
)
_DECODER = latex2text.LatexNodes2Text(_MACROS)
_ESCAPED = re.compile(r"\\([%&#$_{}])|[{}]")
# In an abstract, "50%", "R&D" and "$5" mean what they say. A formula is as Pandoc knows one.
_MEANT_AS_TEXT = re.compile(r"\\.|\$[^\s$](?:[^$]{0,200}[^\s$\\])?\$(?!\d)|([%&#$])")
_PLAIN_RUN = re.compile(r"(?<=[,.\w] )([^\W_][^\\{}$%&#~`'_^-]{30,})")

Fields = dict[str, str]


def entries(text: str, file: File) -> Iterator[Reference | Skipped]:
    library = bibtexparser.parse_string(re.sub(r"(?m)^[^\S\n]*%.*", _comment, text), parse_stack=[])
    strings: Fields = {}
    for string in library.strings:
        strings[string.key.lower()] = _joined(string.value, strings)[:_LONGEST_STRING]
    found = []
    for block in library.blocks:
        # A key or a field that stands twice is a fault to LaTeX only.
        entry = block.ignore_error_block if isinstance(block, ParsingFailedBlock) else block
        if isinstance(entry, Entry):
            fields = {_name(each.key): _joined(each.value, strings) for each in entry.fields}
            found.append((entry.key, fields))
        elif entry is None:
            cause = _("The entry at line %(line)s is damaged. Check its braces and commas.")
            yield Skipped(file.name, cause % {"line": (block.start_line or 0) + 1})
    by_key = dict(found)
    for key, fields in found:
        yield _reference(key, _inherited(by_key.get(fields.get("crossref", ""), {})) | fields)


def _comment(line: re.Match[str]) -> str:
    """A field or an entry that is commented out. Any other such line may be inside an abstract."""
    return "" if re.match(r"[\s%]*(?:@|[\w-]+\s*=|\}?\s*$)", line[0]) else line[0]


def _name(key: str) -> str:
    """Stray words between two fields arrive as the start of the second's name."""
    return "".join(key.lower().split()[-1:])


def _joined(value: str, strings: Fields) -> str:
    """`jan # " 5"` and the like as one text, without its quotes or braces."""
    parts: list[str] = []
    start, depth, is_quoted = 0, 0, False
    for mark in re.finditer(r'\\.|[{}"#]', value):
        depth += (mark[0] == "{") - (mark[0] == "}")
        is_quoted ^= mark[0] == '"' and not depth
        if mark[0] == "#" and not (depth or is_quoted) and len(parts) < _MOST_PARTS:
            parts.append(value[start : mark.start()].strip())
            start = mark.end()
    parts.append(value[start:].strip())
    return "".join(p[1:-1] if p[:1] in ("{", '"') else strings.get(p.lower(), p) for p in parts)


def _inherited(parent: Fields) -> Fields:
    fields = {"booktitle": parent.get("title", "")} | parent
    names = ("booktitle", "editor", "publisher", "year", "date")
    return {name: fields[name][:_LONGEST_STRING] for name in names if name in fields}


def _reference(key: str, fields: Fields) -> Reference:
    def first(*names: str) -> str:
        return _decoded(next(filter(None, map(fields.get, names)), ""))

    return Reference(
        title=": ".join(filter(None, [first("title"), first("subtitle")])),
        authors=_people(fields.get("author", "")),
        editors=_people(fields.get("editor", "")),
        date=first("year", "date"),
        venue=first("journal", "journaltitle", "booktitle", "howpublished"),
        volume=first("volume"),
        issue=first("number", "issue"),
        pages=first("pages"),
        publisher=first("publisher", "school", "institution", "organization"),
        doi=_ESCAPED.sub(r"\1", fields.get("doi", "")),
        url=_ESCAPED.sub(r"\1", fields.get("url", "")),
        keywords=keywords([first("keywords")]),
        key=key,
        abstract=first("abstract"),
        notes=tuple(map(first, ("note", "annote", "annotation", "comment"))),
        files=tuple(_files(fields.get("file") or fields.get("pdf", ""))),
    )


def _people(names: str) -> tuple[str, ...]:
    people = split_multiple_persons_names(" ".join(names.split()))
    parts = (parse_single_name_into_parts(each, strict=False) for each in people)
    written = (_decoded(each.merge_last_name_first) for each in parts)
    return tuple("et al." if each == "others" else each for each in written if each)


def _files(field: str) -> Iterator[str]:
    """Of `path;path`, or of `title:path:type;…`. A drive's letter is lost, and is not needed."""
    for attachment in re.split(r"(?<!\\);", field.replace(r"$\backslash$", "\\")):
        parts = [each.strip() for each in re.split(r"(?<!\\):", attachment)]
        for path in [each for each in parts if each.lower().endswith(".pdf")][-1:]:
            if not path.startswith("//"):  # what is left of a web address
                yield _decoded(path) if "{\\" in path else re.sub(r"\\([\\:;_&%#$])", r"\1", path)


def _decoded(latex: str) -> str:
    latex = re.sub(r"(?<=[\w.])~", " ", latex)
    plain = _ESCAPED.sub(r"\1", latex).replace("---", "—").replace("--", "–")
    if "\\" in plain and len(latex) <= _LONGEST_LATEX:
        escaped = _MEANT_AS_TEXT.sub(lambda found: f"\\{found[1]}" if found[1] else found[0], latex)
        with suppress(Exception):  # it fails in many ways on a macro that lacks its arguments
            plain = _through_latex(re.sub(r"(?<!\\)~", r"{\\textasciitilde}", escaped))
    return plain.strip()


def _through_latex(latex: str) -> str:
    """The decoder is slow for each character, so runs of plain words go round it."""
    parts = _PLAIN_RUN.split(latex)
    short = "".join(f"\0{n}\0" if n % 2 else part for n, part in enumerate(parts))
    return re.sub(r"\0(\d+)\0", lambda run: parts[int(run[1])], _DECODER.latex_to_text(short))
