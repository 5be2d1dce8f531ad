"""Makes a query plain, so that no service can read an operator in it."""

import unicodedata

MAX_CHARACTERS = 300  # Wikipedia's limit, which is the lowest
OPERATORS = {"and", "or", "not", "andnot", "near"}
# These mean nothing to any service inside a word, and keep "3.11", "COVID-19" and "C++" whole.
_JOINERS = ".'-+#"


def plain(words: str) -> list[str]:
    """Each starts with a letter or digit. Most services take an operator only in capitals."""
    spaced = "".join(
        each if each in _JOINERS or unicodedata.category(each)[0] in "LMN" else " "
        for each in unicodedata.normalize("NFKC", words).replace("’", "'")
    )
    if len(spaced := " ".join(spaced.split())) > MAX_CHARACTERS:
        spaced = spaced[: MAX_CHARACTERS + 1].rsplit(" ", 1)[0][:MAX_CHARACTERS]
    bare = (word.lstrip(_JOINERS).rstrip(".'-") for word in spaced.split())
    return [word.lower() if word.lower() in OPERATORS else word for word in bare if word]


def terms(words: str) -> list[str]:
    """For services whose queries are formulas, in which a bare hyphen or "or" has a meaning."""
    kept = (word for word in plain(words) if word not in OPERATORS)
    return [word if word.isalnum() else f'"{word}"' for word in kept]


def language_code(language: str) -> str:
    """It may become part of a host name, so anything but a code becomes English."""
    code = language.lower().replace("_", "-").partition("-")[0]
    return code if code.isascii() and code.isalpha() and len(code) in (2, 3) else "en"
