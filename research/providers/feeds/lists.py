"""Reads lists of feeds, as typed or as OPML."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import urlsplit

from filetext.decoding import as_text
from filetext.text import INVISIBLE
from language.markdown import BULLET, LINK
from language.translation import gettext as _
from language.translation import gettext_noop
from plumbing.errors import Refusal
from research.reports.links import HOST

NO_FEED = gettext_noop(
    "It is not an RSS, Atom or JSON feed, and points to none that could be read."
)
MAX_FEEDS = 500
MAX_ADDRESS_LENGTH = 2000

OPML_STARTS = ("<?xml", "<opml", "<outline")
BARE_AMPERSAND = re.compile(r"&(?!(?:amp|apos|gt|lt|quot|#\w+);)")
# Commas and semicolons are legal in a path or query, so there they separate only before an address.
SEPARATOR = re.compile(r"""[,;]+(?=["'<]?(?:(?:https?|feed)://|www\.))""", re.IGNORECASE)
BEFORE_DOMAIN = re.compile(
    r"[,;]+(?=(?:[\w-]+\.)+(?!xml|rss|rdf|atom|html?|php|aspx?)[a-z]{2,}(?:[/,;]|$))", re.IGNORECASE
)
SECRET_NAME = re.compile(r"key|tok|pass|pw|pin|sig|auth|sec|code|sid|sess|user", re.IGNORECASE)
WRAPPING = "\"'<>“”„‘’«»`,;"
SCHEME = re.compile(r"[a-z][a-z0-9+-]*:(?!\d+(?:/|$))", re.IGNORECASE)
SITE = re.compile(r".+\.[^\W\d_][\w-]+\.?|(?:\d+\.){3}\d+|localhost|.*:.*")
SCHEME_AND_LOGIN = re.compile(r"^(?:\w+://)?(?:[^/?]*@|[^/:]*:(?!\d+/).*@)?")


class FeedListError(Refusal):
    pass


class Opml(NamedTuple):
    feeds: dict[str, str]  # each address with its title, which may be empty
    unusable: list[str]  # entries that are no web address, such as a newsletter's


class _Typed(NamedTuple):
    line: int
    address: str
    title: str = ""


def read_feed_list(text: str) -> list[str]:
    text = INVISIBLE.sub("", text)
    is_opml = any(start in text.lower() for start in OPML_STARTS)
    return list(_addresses(_outlines(text) if is_opml else _words(text)))


def read_opml(data: bytes) -> Opml:
    document, __, is_guessed = as_text(data, is_html=True)
    outlines = _outlines(document)
    if is_guessed:  # a guess will do for a title, but `normalise` must refuse one in an address
        outlines = [
            each._replace(address=each.address.encode().decode("ascii", "replace"))
            for each in outlines
        ]
    usable = [each for each in outlines if _is_address(each.address)]
    unusable = [each.address for each in outlines if not _is_address(each.address)]
    return Opml(_addresses(usable or outlines), unusable)


def _is_address(typed: str) -> bool:
    """One that was saved in another encoding counts, so that it is refused with its line."""
    try:
        return bool(normalise(typed.replace("\N{REPLACEMENT CHARACTER}", "x")))
    except ValueError:
        return False


def normalise(typed: str, example: str = "example.com/feed") -> str:
    """A full http(s) address. The `ValueError` completes a sentence about what was typed."""
    address = re.sub(r"^(?:feed|rss):(?://)?", "", typed.strip(), flags=re.IGNORECASE)
    bare = not SCHEME.match(address)
    if bare:
        address = f"https://{address.removeprefix('//')}"
    if len(address) > MAX_ADDRESS_LENGTH:
        raise ValueError(_("is longer than %(most)s characters") % {"most": MAX_ADDRESS_LENGTH})
    if "\N{REPLACEMENT CHARACTER}" in address:
        raise ValueError(_("has a letter that was not saved as UTF-8"))
    try:
        parts = urlsplit(address)
        host, __ = parts.hostname or "", parts.port
    except ValueError:
        raise ValueError(_("has a mistyped host or port")) from None
    if parts.scheme not in ("http", "https"):
        raise ValueError(_("must start with http:// or https://"))
    if not HOST.fullmatch(host) or (bare and (parts.username or not SITE.fullmatch(host))):
        raise ValueError(_("is not a web address like %(example)s") % {"example": example})
    return parts._replace(fragment="").geturl()


def label(address: str) -> str:
    """An address that is fit to show: no credentials, no query, no token in the path."""
    shown = re.sub(r"[?#].*", "", SCHEME_AND_LOGIN.sub("", address[:MAX_ADDRESS_LENGTH]))
    host, slash, path = shown.partition("/")
    path = re.sub(r"(?=[\w-]*\d)[\w-]{16,}|[^\W_]{20,}", "…", path[:200])
    return f"{host}{slash}{path}".rstrip("/")[:100]


def labels(addresses: Iterable[str]) -> dict[str, str]:
    """Those with one label are told apart by a short id in their query, or else by a number."""
    alike = defaultdict(list)
    for address in dict.fromkeys(addresses):
        alike[label(address)].append(address)
    found = {}
    for name, group in alike.items():
        ids = [re.findall(r"(?i)[?&]([a-z_]{1,12}=[\w-]{1,8})(?=&|$)", each) for each in group]
        own = ["&".join(p for p in each if not SECRET_NAME.search(p)) for each in ids]
        is_telling = all(own) and len(set(own)) == len(group)
        for number, (address, query) in enumerate(zip(group, own, strict=True), 1):
            ending = f"?{query}" if is_telling else f" ({number})"
            found[address] = name + ending if len(group) > 1 else name
    return found


def _words(text: str) -> Iterator[_Typed]:
    for number, line in enumerate(text.splitlines(), 1):
        line = re.split(r"(?:^|\s)#", BULLET.sub("", line).lstrip("-*+–— "))[0]
        for word in LINK.sub(r" \g<target> ", line).replace('"', " ").split():
            for part in SEPARATOR.split(word):
                for piece in [part] if "?" in part else BEFORE_DOMAIN.split(part):
                    if address := piece.strip(WRAPPING):
                        yield _Typed(number, address)


def _outlines(document: str) -> list[_Typed]:
    from bs4 import BeautifulSoup, XMLParsedAsHTMLWarning

    # Exports are often not well-formed. The HTML parser forgives that, and expands no entities.
    warnings.filterwarnings("ignore", category=XMLParsedAsHTMLWarning)
    # It would also read the bare ampersand of "&region=" as the start of "&reg;".
    stream = io.StringIO(BARE_AMPERSAND.sub("&amp;", document))
    found = [
        _Typed(each.sourceline or 0, str(address), str(each.get("title") or each.get("text") or ""))
        for each in BeautifulSoup(stream, "html.parser").find_all("outline")
        if (address := each.get("xmlurl") or each.get("url") or each.get("htmlurl"))
    ]
    if not found:
        raise FeedListError(
            _(
                "No feeds were found: this is not OPML, or no <outline> has an xmlUrl. Export "
                "the subscriptions from your feed reader as OPML."
            )
        )
    return found


def _addresses(typed: Iterable[_Typed]) -> dict[str, str]:
    addresses: dict[str, str] = {}
    for line, word, title in typed:
        try:
            addresses[normalise(word)] = " ".join(title.split())[:100]
        except ValueError as error:
            raise FeedListError(
                _("Line %(line)s: “%(word)s” %(error)s.")
                % {"line": line, "word": label(word), "error": error}
            ) from None
        if len(addresses) > MAX_FEEDS:
            raise FeedListError(
                _(
                    "Line %(line)s: a mission takes at most %(most)s feeds. Remove some, "
                    "or split them between missions."
                )
                % {"line": line, "most": MAX_FEEDS}
            )
    return addresses
