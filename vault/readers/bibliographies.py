"""An import's .bib and .ris files, and the PDFs that their entries name.

An entry's note comes with its first PDF, so that a large library is read a file at a time. A name
is only looked up among the import's own files, so nothing else can be opened.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from itertools import islice

from filetext.decoding import decode
from filetext.pages import Unreadable
from language.translation import gettext as _
from language.translation import ngettext
from vault.readers import limits, pdf, references
from vault.readers.files import File, clean_path
from vault.readers.outcomes import Note, Skipped
from vault.readers.references import Reference

# Each has an `entries(text, file)`. Their libraries load slowly.
PARSERS = {".bib": "bibtex", ".bibtex": "bibtex", ".ris": "ris"}


class Bibliographies:
    def __init__(self, files: Sequence[File]) -> None:
        self._left: dict[str, list[Note | Skipped]] = {}  # what each one yields itself
        self._entries: dict[str, Note] = {}  # by the name of their first PDF
        self._further: dict[str, str] = {}  # the titles for their other PDFs
        self._lenders: set[str] = set()
        readable = [file for file in files if not file.problem]
        lists = [(file, list(_entries(file))) for file in readable if file.suffix in PARSERS]
        named = (
            p for __, found in lists for e in found if isinstance(e, Reference) for p in e.files
        )
        pdfs = _Pdfs([file for file in readable if file.suffix == ".pdf"], named)
        for file, found in lists:
            self._left.setdefault(file.name, []).extend(self._share_out(file, found, pdfs))

    def read(self, file: File, reader: pdf.Reader) -> Iterable[Note | Skipped] | None:
        """None if no bibliography has a say in this file."""
        if entry := self._entries.get(file.name):
            return _with_pdf(entry, file, reader)
        if title := self._further.get(file.name):
            found = reader.read(file)
            return (replace(e, title=title) if isinstance(e, Note) else e for e in found)
        return self._left.get(file.name)

    def gives_entries_to_pdfs(self, file: File) -> bool:
        return file.name in self._lenders

    def bearing_on(self, file: File) -> list[tuple[str, str]]:
        """What decides the file's notes, beside its own bytes."""
        if title := self._further.get(file.name):
            return [(title, "")]
        found = [self._entries.get(file.name), *self._left.get(file.name, ())]
        return [(each.title, each.body) for each in found if isinstance(each, Note)]

    def _share_out(
        self, file: File, found: list[Reference | Skipped], pdfs: "_Pdfs"
    ) -> Iterator[Note | Skipped]:
        missing: list[str] = []
        for entry in found:
            note = references.as_note(entry, file) if isinstance(entry, Reference) else entry
            if isinstance(entry, Skipped) or isinstance(note, Skipped):
                yield note
                continue
            names = {path: pdfs.find(path, beside=file) for path in entry.files}
            absent = [clean_path(path).name for path, name in names.items() if not name]
            missing += absent
            free = [n for n in dict.fromkeys(names.values()) if n and n not in self._entries]
            if free:
                self._entries[free[0]] = note
                self._further |= {n: f"{note.title} ({clean_path(n).name})" for n in free[1:]}
                self._lenders.add(file.name)
            else:
                yield replace(note, lacks_its_pdf=bool(absent))
        if missing:
            cause = ngettext(
                "Its entries went in, but %(count)s PDF that they name is not among these files: "
                "%(names)s. Import the folder or zip that holds both.",
                "Its entries went in, but %(count)s PDFs that they name are not among these files, "
                "such as %(names)s. Import the folder or zip that holds them all.",
                len(missing),
            )
            examples = ", ".join(f"“{name[:100]}”" for name in missing[:3])
            yield Skipped(file.name, cause % {"count": len(missing), "names": examples})


class _Pdfs:
    """Finds a PDF by a path that may be another computer's. In doubt it finds none."""

    def __init__(self, files: Sequence[File], named: Iterable[str]) -> None:
        self._by_path = {file.name.casefold(): file.name for file in files}
        self._by_end: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._wanted: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        for file in files:
            parts = _parts(file.name)
            self._by_end[parts[-1:]].add(file.name)
            self._by_end[parts[-2:]].add(file.name)
        for parts in map(_parts, named):
            self._wanted[parts[-1]].add(parts[-2:])

    def find(self, path: str, *, beside: File) -> str:
        whole = posixpath.join(posixpath.dirname(beside.name), path.replace("\\", "/"))
        if exact := self._by_path.get("/".join(_parts(posixpath.normpath(whole)))):
            return exact
        parts = _parts(path)
        found = self._by_end[parts[-2:]]
        # A browser sends chosen files without their folders.
        if not found and len(self._wanted[parts[-1]]) == 1:
            namesakes = self._by_end[parts[-1:]]
            is_beside = posixpath.dirname(next(iter(namesakes), "")) == posixpath.dirname(
                beside.name
            )
            found = namesakes if is_beside else found
        return next(iter(found)) if len(found) == 1 else ""


def _parts(path: str) -> tuple[str, ...]:
    return clean_path(path.casefold()).parts


def _entries(file: File) -> Iterator[Reference | Skipped]:
    try:
        if file.size > limits.MAX_BIBLIOGRAPHY_BYTES:
            cause = _("It is larger than %(size)s MB. Export it in smaller parts.")
            raise Unreadable(cause % {"size": limits.MAX_BIBLIOGRAPHY_BYTES // limits.MB})
        text, remarks = decode(file.read())
        parser = import_module(f"{__package__}.{PARSERS[file.suffix]}")
        found = list(islice(parser.entries(text, file), limits.MAX_NOTES_IN_A_FILE + 1))
        if len(found) > limits.MAX_NOTES_IN_A_FILE:
            raise Unreadable(limits.TOO_MANY_NOTES)
        if not found:
            raise Unreadable(_("It holds no entries. Export it again, as BibTeX or RIS."))
    except Unreadable as error:
        yield Skipped(file.name, str(error))
    else:
        yield from found
        yield from (Skipped(file.name, remark) for remark in remarks)


def _with_pdf(entry: Note, file: File, reader: pdf.Reader) -> Iterator[Note | Skipped]:
    try:
        for each in reader.read(file):
            if isinstance(each, Note):
                yield replace(entry, body=f"{entry.body}\n\n{each.body}", scans=each.scans)
            else:
                yield each
    except Unreadable as error:
        yield replace(entry, lacks_its_pdf=True)
        cause = _("Its entry went in without its text. %(cause)s")
        yield Skipped(file.name, cause % {"cause": error})
