"""Which parts of a page are its frame, or noise, by their markup and their shape."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

from lxml.html import HtmlElement

from filetext.views import Role
from filetext.web.blocks import HEADINGS
from language.cues import Cue

SMALL = 600  # characters, of a card
NOISE = re.compile(
    r"\b(?:ads?|adslot|adsbygoogle|advert\w*|sponsor\w*|related|recommendations?|recs|reco|upsells?"
    r"|cross sells?|crosssells?|similar|suggestions|also (?:like|bought|viewed)|recently viewed"
    r"|cookies? (?:banner|bar|notice|consent)|consent|gdpr|onetrust|countdown|timer|clock"
    r"|(?:review|rating|view|comment|like|share|visitor)s? count\w*|newsletter)\b"
)
# On another page than a product's, these may be what it is about.
NOISE_BESIDE_A_PRODUCT = (
    "carousel", "slider", "swiper", "recommended", "review", "reviews", "rating", "ratings",
    "comment", "comments", "social", "share",
)  # fmt: skip
MENU = (
    "nav", "navbar", "navigation", "menu", "breadcrumb", "breadcrumbs", "sidebar", "header",
    "footer",
)  # fmt: skip
PRICE_NAME = re.compile(r"price|amount|money|preis|prix|precio|prezzo|preco|prijs|\bcena")
FRAME_NAMES = {"footer", "site-footer", "page-footer", "site-header"}
FRAME_ROLES = {"navigation", "banner", "contentinfo", "search", "dialog", "alertdialog"}


def names_of(element: HtmlElement, *attributes: str) -> str:
    """Its id, classes and these attributes as words: "product price promo"."""
    return _words(" ".join(element.get(each, "") for each in ("id", "class", *attributes)))


@lru_cache(maxsize=4096)
def has_name(names: str, wanted: tuple[str, ...]) -> bool:
    return any(f" {each} " in f" {names} " for each in wanted)


@lru_cache(maxsize=4096)
def _words(names: str) -> str:
    return " ".join(re.findall("[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", names).lower()))


def size(element: HtmlElement) -> int:
    return int(element.xpath("string-length(normalize-space())"))


class Roles:
    """`of` has each element that starts a part. Those `beside` count only on a product's page."""

    def __init__(self, tree: HtmlElement, headline: HtmlElement | None) -> None:
        cores = [*tree.xpath("//main | //body"), *([] if headline is None else [headline])]
        self.core = {each for core in cores for each in (core, *core.iterancestors())}
        self.half = max(size(tree) / 2, SMALL)
        # On a site of small ads, the page's own parts are named so.
        named = [] if headline is None else [headline, *headline.iterancestors()][:3]
        self.own_words = {word for each in named for word in NOISE.findall(names_of(each))}
        self.of: dict[HtmlElement, Role] = {}
        self.beside: dict[HtmlElement, Role] = {}
        for element in tree.iter("*"):
            self.beside |= dict.fromkeys(self._cards(element), Role.CARD)
            if element in self.core:
                continue
            if (role := self._role(element)) and (
                element.tag == "nav" or size(element) < self.half
            ):
                self.of.setdefault(element, role)
            elif has_name(names_of(element), NOISE_BESIDE_A_PRODUCT):
                self.beside[element] = Role.NOISE
            self.of |= dict.fromkeys(self._labelled(element), Role.NOISE)

    def _role(self, element: HtmlElement) -> Role:
        names, tag = names_of(element), element.tag
        is_an_advert = Cue.ADVERT.is_all_of(element.get("aria-label", ""))
        if (
            {*NOISE.findall(names)} - self.own_words
            or is_an_advert
            or element.get("role") == "timer"
        ):
            return Role.NOISE
        is_outer = tag in ("header", "footer") and not element.xpath(
            "ancestor::main | ancestor::article | ancestor::section | ancestor::li"
        )
        is_named = not FRAME_NAMES.isdisjoint([element.get("id"), *element.classes])
        if is_outer or is_named or tag in ("nav", "dialog") or element.get("role") in FRAME_ROLES:
            return Role.FRAME
        if tag == "aside" or has_name(names, MENU):
            linked = sum(map(size, element.iter("a")))
            return Role.FRAME if 2 * linked > size(element) else Role.CONTENT
        return Role.CONTENT

    def _labelled(self, element: HtmlElement) -> Iterator[HtmlElement]:
        """What this marks as an advert or as suggestions: its card, or what follows its heading."""
        words = (element.text or "").strip()
        if not 1 < len(words) < 200 and element.tag != "a":
            return
        is_an_advert = "sponsored" in element.get("rel", "") or (
            element.tag not in ("a", "td", "th", "option")
            and Cue.ADVERT.is_all_of(words.partition(":")[0])
        )
        if not (is_an_advert or (len(words) < 60 and Cue.SUGGESTIONS.is_in(words))):
            return
        part, own = element, size(element)
        while (parent := part.getparent()) not in self.core and size(parent) == own:
            part = parent
        yield part
        heading = next(part.iter(*HEADINGS), None)
        # An editor's own review may end in a paid link.
        most = SMALL // 3 if element.tag == "a" else SMALL
        if is_an_advert and parent not in self.core and size(parent) < most:
            yield parent
        elif not is_an_advert and element.tag != "a":
            is_first = part.getprevious() is None and parent not in self.core
            ends = [tag for tag in HEADINGS if heading is None or tag <= heading.tag]
            later = takewhile(
                lambda e: e.tag not in ends and e not in self.core, part.itersiblings()
            )
            # Without a box of their own, they end where something of another kind begins.
            kind = getattr(part.getnext(), "tag", "")
            yield from later if is_first else takewhile(lambda e: e.tag == kind, later)

    def _cards(self, parent: HtmlElement) -> Iterator[HtmlElement]:
        """Like siblings, each of which leads to another page."""
        groups = defaultdict(list)
        for child in parent if len(parent) > 1 else ():
            if child.tag in ("li", "div", "article", "a") and child not in self.core:
                groups[child.tag, next(iter(child.classes), "")].append(child)
        for group in groups.values():
            links = [_link(each) for each in group] if len(group) > 1 else []
            if all(links) and len(set(links)) > 1 and all(size(e) < SMALL for e in group):
                first, second = ({(e.tag, e.get("class")) for e in c.iter()} for c in group[:2])
                if 2 * len(first & second) >= len(first | second):
                    yield from group


def _link(element: HtmlElement) -> str:
    targets = (each.get("href", "") for each in element.iter("a"))
    return next((each for each in targets if not each.startswith(("#", "javascript:"))), "")
