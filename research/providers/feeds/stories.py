"""Groups the items that tell one story, and recognises a story from an earlier scan."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode, urlsplit

from language import spelling
from language.words import terms
from research.providers.feeds.documents import DAY, Item

TRACKING = re.compile(
    r"(?:utm|mc|pk|mtm|at|ns|wt|_hs)[_.].*|(?:fb|g|d|ms|y|tw)cli?k?id|ref(?:_src)?|rss|cmp(?:id)?"
    r"|ocid|oc|igshid|mkt_tok|xtor|smid|_hsenc|_hsmi",
    re.IGNORECASE,
)
# Shorter titles, like "Release notes", are the same by chance.
TELLING_TITLE = 3
NEAR = 0.7
SAME_STORY_SECONDS = 14 * DAY


@dataclass
class Story:
    items: list[Item]

    @property
    def lead(self) -> Item:
        return self.items[0]

    def retellings(self) -> list[Item]:
        """The items after the lead, without those that are only another link to the same page."""
        seen, found = set(_identity(self.lead)), []
        for item in self.items[1:]:
            if seen.isdisjoint(_identity(item)):
                found.append(item)
            seen.update(_identity(item))
        return found

    def fingerprints(self) -> set[str]:
        """With its text, by which it is known once a later item has taken its link or id too."""
        found = set()
        for item in self.items:
            found |= {*_identity(item), *_title_keys(item)[1:], _text_key(item)}
            found.update(each for key in _identity(item) for each in _titled(key, item))
        return found

    def was_told(self, reported: frozenset[str]) -> bool:
        """By another publisher, under the same headline. One that reuses its own has a column."""
        known = ([key in reported for key in _title_keys(item)] for item in self.items)
        return all(any(each[:2]) and not each[2] for each in known)


def sift(items: list[Item], reported: frozenset[str]) -> tuple[list[Item], list[Item]]:
    """Those that were reported, and the rest. A link that has got another headline is news."""
    known = set()
    for item in items:
        for key in reported.intersection(_identity(item)):
            has_a_title, this_title = _titled(key, item)
            if this_title in reported or has_a_title not in reported:
                known.add(key)
    repeats = dict.fromkeys(item for item in items if not known.isdisjoint(_identity(item)))
    return list(repeats), [item for item in items if item not in repeats]


def group(items: Iterable[Item]) -> list[Story]:
    """The first item of each story leads it."""
    stories: list[Story] = []
    titles: list[frozenset[str]] = []
    by_key: dict[str, int] = {}
    by_term: dict[str, list[int]] = defaultdict(list)
    for item in items:
        title, identity = frozenset(terms(item.title)), list(_identity(item))
        found = next((by_key[key] for key in identity if key in by_key), None)
        if found is None:
            shared = Counter(n for term in title for n in by_term[term][-300:])
            alike = (
                n
                for n, count in shared.items()
                if count >= TELLING_TITLE and _near(title, titles[n])
            )
            found = min((n for n in alike if _may_join(item, stories[n])), default=None)
        if found is None:
            found = len(stories)
            stories.append(Story([]))
            titles.append(title)
            for term in title:
                by_term[term].append(found)
        stories[found].items.append(item)
        by_key.update(dict.fromkeys(identity, found))
    return stories


def _near(one: frozenset[str], other: frozenset[str]) -> bool:
    """One title adds a little to the other. A swapped word or a new number is another story."""
    short, long = sorted((one, other), key=len)
    if not short <= long or len(short) < NEAR * len(long):
        return False
    return not any(term.isdigit() for term in long - short)


def _may_join(item: Item, story: Story) -> bool:
    dates = (item.published, story.lead.published)
    if dates[0] and dates[1] and abs(dates[0] - dates[1]) > SAME_STORY_SECONDS:
        return False
    return all(
        (item.feed, item.publisher) != (other.feed, other.publisher)
        or (item.title, item.published) == (other.title, other.published)
        for other in story.items
    )


def _identity(item: Item) -> Iterator[str]:
    """Some feeds give all items one id, so an id alone counts only where no link does."""
    has_own_link = bool(item.url) and not item.shares_url
    if item.url and has_own_link:
        yield _key("link", _canonical(item.url))
    if item.id:
        yield _key("id", item.feed, item.id, *[item.title] * has_own_link)
    elif not has_own_link:
        yield _text_key(item)


def _text_key(item: Item) -> str:
    return _key("text", item.publisher, item.title, str(item.published))


def _titled(key: str, item: Item) -> tuple[str, str]:
    """The first says that the second was stored, which releases up to 0.2.0 did not do."""
    return _key("titled", key), _key("titled", key, *spelling.split(item.title))


def _title_keys(item: Item) -> list[str]:
    """The first is blind to order and to "not". Releases up to 0.2.0 stored it for the second."""
    title = sorted(set(terms(item.title)))
    if len(title) < TELLING_TITLE:
        return []
    headline = _key("headline", *spelling.split(item.title))
    return [_key("title", *title), headline, _key("column", item.publisher, *title)]


def _canonical(url: str) -> str:
    parts = urlsplit(url)
    pairs = parse_qsl(parts.query, keep_blank_values=True)
    query = urlencode(sorted(pair for pair in pairs if not TRACKING.fullmatch(pair[0])))
    # A changelog tells its entries apart by fragment, and trackers write `#name=value`.
    fragment = "" if "=" in parts.fragment else parts.fragment
    host = parts.netloc.lower().removeprefix("www.")
    return f"{host}{parts.path.rstrip('/')}?{query}#{fragment}"


def _key(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:16]
