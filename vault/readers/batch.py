"""One import: its files, counted and checked before any is read."""

import hashlib
import re
import stat
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from filetext.limits import TOO_COMPLEX, TOO_MUCH_TEXT
from filetext.pages import Unreadable
from filetext.zips import Content
from language.sentences import clipped
from language.translation import gettext as _
from language.translation import gettext_noop
from vault.readers import archives, companions, folders, formats, limits, pdf
from vault.readers.bibliographies import Bibliographies
from vault.readers.files import File, clean_path, is_clutter, unwrap
from vault.readers.outcomes import ImportRefused, Note, Skipped

# A terminal's colour code goes whole, or "[32m" would be left of it.
_UNSTORABLE = re.compile(r"\x1b\[[\d;]*m|[\0-\x08\x0e-\x1f\x7f\ufeff\ud800-\udfff]")
_OVER_BUDGET = gettext_noop(
    "This import already came to 200 MB of text. Import the rest separately."
)


class Batch:
    """Iterating reads one file at a time, and yields what came of it."""

    def __init__(self, files: list[File], folder: str = "") -> None:
        self.folder = folder  # its whole path, if the files are those of a folder on this machine
        if not files:
            raise ImportRefused(_("There are no files to import. Hidden files are left out."))
        limits.check_totals(files=len(files), size=sum(file.size for file in files))
        # Pictures are slow to read, and take their marks from the notes that show them.
        self.files = sorted(companions.absorbed(files), key=lambda file: file.is_picture)
        self.total = len(self.files)
        self.withheld: list[str] = []  # the texts of earlier notes that are marked "never share"
        self.on_scan: Callable[[], None] | None = None  # as for `ParserPool.parse`
        self.bibliographies: Bibliographies | None = None  # where it is only a part of a folder

    def __iter__(self) -> Iterator[list[Note | Skipped]]:
        reading = _Reading(self.withheld, self.bibliographies or Bibliographies(self.files))
        with closing(pdf.Reader(self.on_scan)) as pdfs:
            yield from (reading.read(file, pdfs) for file in self.files)


def open_path(path: Path) -> Batch:
    """A file, a folder or a zip."""
    try:
        location = path.resolve()
        status = location.stat()
    except (OSError, RuntimeError, ValueError):
        raise ImportRefused(f"{path}: {folders.CANNOT_OPEN}") from None
    if stat.S_ISDIR(status.st_mode):
        name = clean_path(location.name).name
        return Batch([file.inside(name) for file in folders.list_folder(location)], str(location))
    if not stat.S_ISREG(status.st_mode):
        raise ImportRefused(f"{path} is not a file, a folder or a zip.")
    limits.check_totals(files=1, size=status.st_size)
    read = partial(folders.read_file, location, status.st_size)
    file = File.at(clean_path(path.name), status.st_size, read)
    return Batch(
        _unzipped(file, archives.in_memory, alone=True)
        if file.suffix in archives.SUFFIXES
        else [file]
    )


def open_uploads(
    files: Sequence[tuple[str, Content]], spool: archives.Spool = archives.in_memory
) -> Batch:
    """Names with bytes or open files, of which any may be a zip. A name may include its folders."""
    uploads = [File.of(clean_path(name), data) for name, data in files]
    wanted = [file for file in uploads if not is_clutter(file.path)]
    clutter = [file.path for file in uploads if is_clutter(file.path)]
    found: list[File] = []
    size = 0
    for upload in unwrap(sorted(wanted, key=lambda file: file.name), clutter):
        is_zip = upload.suffix in archives.SUFFIXES
        inside = _unzipped(upload, spool, alone=len(wanted) == 1) if is_zip else [upload]
        found += inside
        size += sum(file.size for file in inside)
        limits.check_totals(files=len(found), size=size)
    return Batch(found)


def _unzipped(archive: File, spool: archives.Spool, *, alone: bool) -> list[File]:
    try:
        listed = archives.list_zip(archive.open(), spool)
        files = [file.inside(archive.path.stem) for file in listed]
    except Unreadable as error:
        if alone:
            raise ImportRefused(f"{archive.name}: {error}") from None
        return [File.unreadable(archive.path, str(error))]
    return files if alone else [replace(file, name=f"{archive.name}/{file.name}") for file in files]


class _Reading:
    """What holds for the notes of every format, over one pass through a batch."""

    def __init__(self, withheld: list[str], bibliographies: Bibliographies) -> None:
        self._bibliographies = bibliographies
        self._withheld = list(withheld)
        # PDF and Word files are compressed too, so their size says little about their text.
        self._room = limits.MAX_UNPACKED_BYTES
        self._identities: Counter[tuple[str | None, str]] = Counter()
        self._seen: set[tuple[str, bytes]] = set()

    def read(self, file: File, pdfs: pdf.Reader) -> list[Note | Skipped]:
        outcomes: list[Note | Skipped] = []
        try:
            if self._room < 0:
                raise Unreadable(_OVER_BUDGET)
            found = self._bibliographies.read(file, pdfs)
            for outcome in formats.read(file, pdfs) if found is None else found:
                if isinstance(outcome, Note):
                    outcomes.append(self._accept(outcome, file))
                else:
                    outcomes.append(replace(outcome, name=_line(outcome.name, 1000)))
        except Unreadable as error:
            outcomes.append(Skipped(file.name, str(error)))
        except RecursionError:
            outcomes.append(Skipped(file.name, _(TOO_COMPLEX)))
        if outcomes or self._bibliographies.gives_entries_to_pdfs(file):
            return outcomes
        return [Skipped(file.name, _("It holds no notes. Export it again."))]

    def _accept(self, note: Note, file: File) -> Note | Skipped:
        length = limits.MAX_TYPED_TITLE_LENGTH if note.home else limits.MAX_TITLE_LENGTH
        title = _line(note.title, length) or "Untitled"
        name = file.name if note.identity == file.identity else f"{file.name}: {title}"
        body = _storable(note.body).replace("\r\n", "\n").replace("\r", "\n").strip("\n").rstrip()
        encoded = body.encode()
        if len(encoded) > limits.MAX_RECORD_BYTES:
            return Skipped(name, _(TOO_MUCH_TEXT))
        fingerprint = note.identity, hashlib.sha256(encoded).digest()
        if fingerprint in self._seen:
            return Skipped(name, _("It is in this import twice. The first copy went in."))
        self._seen.add(fingerprint)
        self._room -= len(encoded)
        if note.never_share:
            self._withheld.append(body)
        elif note.scans and any(file.path.name in unquote(each) for each in self._withheld):
            note = replace(note, never_share=True)
        is_named_by_file = file.identity in note.identity and not note.home
        source = "/".join(file.source) if is_named_by_file else ""
        own = f"record:{note.home.record_id}" if note.home else note.identity
        aliases = tuple(
            ("/".join(other.source), _hashed(1, own.replace(file.identity, other.identity)))
            for other in (file.repacked() if source else ())
        )
        return replace(
            note,
            aliases=aliases,
            identity=self._numbered(None, note.identity),
            source=source,
            identity_in_source=self._numbered(source, own),
            title=title,
            body=body,
        )

    def _numbered(self, source: str | None, identity: str) -> str:
        self._identities[source, identity] += 1
        return _hashed(self._identities[source, identity], identity)


def _hashed(number: int, identity: str) -> str:
    return hashlib.sha256(f"{number}:{_storable(identity)}".encode()).hexdigest()


def _storable(text: str) -> str:
    return _UNSTORABLE.sub("", text)


def _line(text: str, length: int) -> str:
    line = " ".join(unicodedata.normalize("NFC", _storable(text[: 10 * length])).split())
    return clipped(line, length)
