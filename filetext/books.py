"""EPUB books, with their chapters in reading order."""

import posixpath
from collections import Counter
from urllib.parse import unquote

from defusedxml.ElementTree import ParseError, fromstring

from filetext import limits, markup, zips
from filetext.converters import Converted, left_out
from filetext.decoding import decode
from filetext.pages import Unreadable
from language.translation import gettext_noop

MOST_TAGS = 1_000_000
DAMAGED = gettext_noop("It is damaged or not an EPUB book. Download it again.")


def read(data: bytes) -> Converted:
    parts = zips.text_parts(data, (".xml", ".opf", "html", ".htm"), DAMAGED)
    if sum(part.count(b"<") for part in parts.values()) > MOST_TAGS:
        raise Unreadable(limits.TOO_COMPLEX)
    try:
        title, names = _contents(parts)
    except (KeyError, IndexError, ParseError, ValueError):
        raise Unreadable(DAMAGED) from None
    if any(name.encode() in parts.get("META-INF/encryption.xml", b"") for name in names):
        raise Unreadable(gettext_noop("It is copy-protected. Import a copy without DRM."))
    unread = Counter({"missing chapter": sum(not parts.get(name) for name in names)})
    chapters = [
        markup.convert(decode(parts[name], is_html=True)[0], unread).markdown
        for name in names
        if parts.get(name)
    ]
    return Converted(title, "\n\n".join(filter(None, chapters)), left_out(unread))


def _contents(parts: dict[str, bytes]) -> tuple[str, list[str]]:
    container = fromstring(parts["META-INF/container.xml"])
    path = container.findall(".//{*}rootfile")[0].attrib["full-path"]
    package = fromstring(parts[path])
    places = {item.get("id"): item.attrib["href"] for item in package.iterfind(".//{*}item")}
    order = (unquote(places[ref.get("idref")]) for ref in package.iterfind(".//{*}itemref"))
    names = (posixpath.normpath(posixpath.join(posixpath.dirname(path), each)) for each in order)
    return (package.findtext(".//{*}title") or "").strip(), list(dict.fromkeys(names))
