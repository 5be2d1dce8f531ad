"""The words of a text that are worth searching for, its names, and its language."""

import re
from collections import Counter

from vault.search import keywords, spelling
from vault.search.stopwords import BY_LANGUAGE, STOP_WORDS

MAX_QUERY_WORDS = 12
ADDRESS = re.compile(
    r"(?:(?:\b[a-z][a-z0-9]{1,9}|https?)://|\bwww\.)[^\s<>\"`\]|]*[^\s<>\"`\]|.,;:!?)'*]", re.I
)

_TOKEN = re.compile(r"\w+(?:[.'’&-]\w+)*(?:\+\+|#)?")
_POSSESSIVE = re.compile(r"['’]s$")
_OPENS_A_SENTENCE = re.compile(r"(?:^|[.!?:\n|])[\s\"“(*-]*$")
_NATIONALITY = re.compile(r"(?:\w{2,}(?:ish|ian|can|ese)|French|German|Dutch|Greek|Swiss) [a-z]")
# Questions are full of these, and their answers seldom use them.
_FILLER = re.compile(
    r"(?<![\w-])(?:happens?|happened|one|ones|things?|ways?|kinds?|means?|gets?|got|makes?|works?"
    r"|use|uses|used|using|needs?|many|exactly|actually|really|called|known|like|best|good"
    r"|passiert|man|(?<=[Hh]ow )(?:long|often|far|big|large)"
    r"|(?<=[Ww]ie )(?:lange|oft|viele?|groß|hoch))(?![\w-])"
)
_IN_BOTH_LANGUAGES = {"also", "am", "an", "in", "so", "was", "will"}
_JOINS_A_NAME = {"of", "the", "de", "la", "du", "del", "da", "di", "van", "von", "for"}
_MONTHS_AND_DAYS = re.compile(
    r"(?:January|February|March|April|May|June|July|August|September|October|November|December"
    r"|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)"
)


def without_addresses(text: str) -> str:
    return " ".join(ADDRESS.sub(" ", text).split())


def is_stop_word(word: str) -> bool:
    return all(part in STOP_WORDS for part in spelling.split(word))


def without_filler(text: str) -> str:
    return _FILLER.sub(" ", text)


def search_words(text: str, limit: int = MAX_QUERY_WORDS) -> str:
    """Its most telling words, names first, in the order in which they were typed."""
    text = without_addresses(text)
    named = {word for name in names(text) for word in name.split()}
    typed = (_POSSESSIVE.sub("", token) for token in _TOKEN.findall(text))
    words = list(dict.fromkeys(w[:64] for w in typed if w in named or not is_stop_word(w)))
    rank = {word: place for place, word in enumerate(keywords(text, 4 * limit))}
    best = sorted(words, key=lambda w: (w not in named, w.isalpha() and rank.get(w, len(rank))))
    return " ".join(sorted(best[:limit], key=words.index))


def fewer_words(words: str) -> str:
    """For a source that wants every word to match, or stumbles over punctuation."""
    plain = spelling.WORD.findall(words)
    return search_words(" ".join(plain), max(2, min(4, len(plain) // 2 + 1)))


def names(text: str) -> list[str]:
    """Runs of capitalised words. One word that only opens a sentence is no name."""
    runs: list[list[re.Match[str]]] = []
    joiners: list[re.Match[str]] = []
    end = -2
    for token in _TOKEN.finditer(text):
        word = token[0]
        follows = text[end : token.start()] == " " or (
            text[end : token.start()] == ". " and len(runs[-1][-1][0]) == 1  # after an initial
        )
        if word[0].isupper() or (follows and not joiners and word.isdigit() and len(word) < 4):
            if follows:
                runs[-1] += [*joiners, token]
            else:
                runs.append([token])
            joiners, end = [], token.end()
        elif follows and word in _JOINS_A_NAME and len(joiners) < 2:
            joiners, end = [*joiners, token], token.end()
        else:
            joiners, end = [], -2
    return list(dict.fromkeys(filter(None, (_name(run, text) for run in runs))))


def _name(run: list[re.Match[str]], text: str) -> str:
    opens = _OPENS_A_SENTENCE.search(text[max(0, run[0].start() - 8) : run[0].start()])
    words = [token[0] for token in run]
    is_one_word = not any(word[0].isupper() for word in words[1:]) and words[0][1:].islower()
    if is_one_word and (opens or _NATIONALITY.match(text, run[0].start())):
        return ""
    while opens and words and is_stop_word(words[0]) and not words[0][1:].isupper():
        del words[0]
    name = _POSSESSIVE.sub("", " ".join(words))
    is_date = _MONTHS_AND_DAYS.fullmatch(name.rstrip("0123456789 "))
    return "" if len(name) < 2 or len(words) > 8 or is_date else name


def language_of(text: str) -> str:
    """English or German, told by their stop words. Empty for any other, or for too few words."""
    words = spelling.split(text[:5000])
    counts = Counter(
        code
        for word in words
        for code, stop in BY_LANGUAGE.items()
        if word[1:] and (word in stop or word in _IN_BOTH_LANGUAGES)
    )
    code, count = counts.most_common(1)[0] if counts else ("", 0)
    return code if count >= 0.12 * len(words) else ""
