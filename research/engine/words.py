"""The words of a text that are worth searching for."""

import re

from language import spelling
from language.detection import language_of
from language.stopwords import ONLY_IN_GERMAN
from language.words import TOKEN, is_stop_word, keywords, names
from research.reports.links import ADDRESS

MAX_QUERY_WORDS = 12

# Questions are full of these, and their answers seldom use them.
_FILLER = re.compile(
    r"(?<![\w-])(?:happens?|happened|one|ones|things?|ways?|kinds?|means?|gets?|got|makes?|works?"
    r"|use|uses|used|using|needs?|many|exactly|actually|really|called|known?|like|best|good"
    r"|passiert|wissen|man|(?<=[Hh]ow )(?:long|often|far|big|large|well)"
    r"|(?<=[Ww]ie )(?:lange|oft|viele?|groß|hoch|gut))(?![\w-])"
)


def without_addresses(text: str) -> str:
    return " ".join(ADDRESS.sub(" ", text).split())


def without_filler(text: str) -> str:
    rest = _FILLER.sub(" ", text)
    german = " ".join(word for word in rest.split(" ") if word.lower() not in ONLY_IN_GERMAN)
    return german if german != rest and language_of(text) == "de" else rest


def search_words(text: str, limit: int = MAX_QUERY_WORDS) -> str:
    """Its most telling words, names first, in the order in which they were typed."""
    text = without_addresses(text)
    named = {word for name in names(text) for word in name.split()}
    typed = (token.removesuffix("'s").removesuffix("’s") for token in TOKEN.findall(text))
    words = list(dict.fromkeys(w[:64] for w in typed if w in named or not is_stop_word(w)))
    rank = {word: place for place, word in enumerate(keywords(text, 4 * limit))}
    best = sorted(words, key=lambda w: (w not in named, w.isalpha() and rank.get(w, len(rank))))
    return " ".join(sorted(best[:limit], key=words.index))


def named(text: str) -> list[str]:
    """The words of its names, and those with a capital inside, such as "iPhone"."""
    in_names = {word for name in names(text) for word in name.split()}
    found = (w for w in search_words(text).split() if w in in_names or w[1:] != w[1:].lower())
    return [word for word in found if not is_stop_word(word)]


def fewer_words(words: str) -> str:
    """For a source that wants every word to match, or stumbles over punctuation."""
    plain = spelling.WORD.findall(words)
    return search_words(" ".join(plain), max(2, min(4, len(plain) // 2 + 1)))
