"""Evernote's ENEX export."""

from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, iterparse

from filetext import markup
from filetext.limits import TOO_COMPLEX
from filetext.pages import Unreadable
from language.translation import gettext as _
from language.translation import gettext_noop
from vault.readers import limits
from vault.readers.dates import find_date
from vault.readers.files import File
from vault.readers.outcomes import Note, Skipped
from vault.readers.text import EMPTY, with_fields

_DEEPEST = 50
_MOST_ELEMENTS_IN_A_NOTE = 100_000


def read(file: File) -> Iterator[Note | Skipped]:
    for number, element in enumerate(_note_elements(file.open()), 1):
        if number > limits.MAX_NOTES_IN_A_FILE:
            raise Unreadable(limits.TOO_MANY_NOTES)
        try:
            yield _note(element, file)
        except Unreadable as error:
            name = _text(element, "title") or _("note %(number)s") % {"number": number}
            yield Skipped(f"{file.name}: {name}", str(error))


def _note_elements(stream: IO[bytes]) -> Iterator[Element]:
    """One note at a time, so that attachments do not pile up and damage costs only the rest."""
    depth = elements = 0
    start = stream.read(limits.MB)
    stream.seek(len(start) - len(start.lstrip()))
    try:
        for event, element in iterparse(stream, events=("start", "end")):
            if event == "start":
                if depth == 0 and element.tag != "en-export":
                    raise Unreadable(
                        gettext_noop(
                            "It is not an Evernote export. Export the notebook from Evernote "
                            "again, as ENEX."
                        )
                    )
                depth, elements = depth + 1, elements + 1
                if depth > _DEEPEST or elements > _MOST_ELEMENTS_IN_A_NOTE:
                    raise Unreadable(TOO_COMPLEX)
                continue
            depth -= 1
            if depth == 1 and element.tag == "note":
                yield element
                element.clear()
                elements = 0
    except DefusedXmlException:
        raise Unreadable(
            gettext_noop(
                "It declares XML entities, which are not read. Export the notebook from Evernote "
                "again, as ENEX."
            )
        ) from None
    except (ParseError, LookupError, ValueError) as error:
        line = getattr(error, "position", (1, 0))[0]
        raise Unreadable(
            gettext_noop(
                "It is damaged from line %(line)s on. Export the notebook from Evernote again, as "
                "ENEX."
            ),
            line=line,
        ) from None


def _note(element: Element, file: File) -> Note:
    title, created = _text(element, "title"), _text(element, "created")
    tasks = [
        f"- [{'x' if _text(task, 'taskStatus') == 'completed' else ' '}] {_text(task, 'title')}"
        for task in element.iterfind("task")
    ]
    attachments = [
        _text(resource, "resource-attributes/file-name") or _text(resource, "mime")
        for resource in element.iterfind("resource")
    ]
    text = "\n\n".join([markup.convert(_text(element, "content")).markdown, "\n".join(tasks)])
    body = with_fields(
        text,
        [
            ("tags", ", ".join(_text(tag, ".") for tag in element.iterfind("tag"))),
            ("source", _text(element, "note-attributes/source-url")),
            ("attachments, not imported", ", ".join(attachments)),
        ],
    )
    if not title and not body:
        raise Unreadable(EMPTY)
    # Exports rarely carry an id, and notes that were imported together share a creation time.
    guid = _text(element, "guid")
    key = guid or f"{created or file.identity}:{title}"
    return Note(f"evernote:{key}", title, body, find_date(created), has_id=bool(guid or created))


def _text(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()
