"""Numbers in digits or in words, and the words that scale, bound or divide them."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache

from language import units
from language.lexicon import Lexicon
from language.locales import COMMON, locale_of, locales_of

DIGITS = re.compile(
    r"(?<!\d)(?<!\d[.,:])(?:[1-9]\d{0,2}(?:[ '’]\d{3}){1,7}(?:[.,]\d{1,6})?(?![.,]?\d)"
    r"|\d{1,24}+(?>[.,]\d{1,24}+){0,6}+|(?<![^\s($])\.\d{1,24}+)(?!:?\d)"
)
SPELLED_IN = ("en", "de", "fr", "es", "it", "pt", "nl", "da")

_GROUPED = {
    ".": r"\d*\.?\d+|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?",
    ",": r"\d+(?:,\d+)?|[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?",
}
# The CLDR has none of the following. A bound that is not here is not told.
_SHORT_SCALES = {"3": "k,K,Tsd,Tsd.", "6": "m,M,mn,millions", "9": "b,B,bn,billions", "12": "tn"}
_BOUNDS = {
    "above": ">,≥,>=,over,above,more than,at least,no less than,not less than,no fewer than,min.,"
    "starting at,über,mehr als,mindestens,plus de,au moins,à partir de,más de,al menos,"
    "a partir de,più di,almeno,mais de,meer dan,超过,至少",
    "below": "<,≤,<=,under,below,less than,fewer than,at most,no more than,not more than,up to,"
    "nearly,almost,max.,unter,weniger als,höchstens,bis zu,knapp,moins de,jusqu'à,jusqu’à,"
    "menos de,hasta,meno di,fino a,minder dan,最大,最多",
    "about": "~,≈,about,around,roughly,approximately,approx.,approx,estimated,est.,circa,ca.,ca,"
    "rund,etwa,environ,près de,cerca de,alrededor de,ongeveer,約,约",
    "from": "from,ab,dès,desde,vanaf",
}
BOUNDS = Lexicon({word: bound for bound, words in _BOUNDS.items() for word in words.split(",")})
BOUNDS_AFTER = Lexicon(
    {"+": "above", "or more": "above", "以上": "above", "or less": "below", "以下": "below"}
)
JOINS_A_RANGE = re.compile(r" ?(?:[-–—〜~]|to|bis|à|a|al|tot) ?")
_PERIODS = {"days": "daily", "weeks": "weekly", "months": "monthly,monatlich,mtl."}
_PERIODS |= {"h": "hourly", "years": "yearly,annually,per annum,p.a.,jährlich"}
_EACH = ("a", "an", "each", "every", "im", "am", "je", "al")


def readings(digits: str) -> dict[str, Decimal]:
    """Its value for each decimal sign that it could have. A version such as 3.11.2 has none."""
    digits = re.sub(r"[^\d.,]", "", digits)
    return {
        point: Decimal(digits.replace("," if point == "." else ".", "").replace(point, "."))
        for point, pattern in _GROUPED.items()
        if re.fullmatch(pattern, digits)
    }


def decimal_sign(language: str | None) -> str | None:
    return locale_of(language).number_symbols["latn"]["decimal"] if language else None


def scale_in(label: str) -> Decimal | None:
    """For a column that counts in millions, say. A lone letter is too unsure."""
    powers = (scales(None).at(word, 0)[0] for word in re.findall(r"[^\W\d]{2,}", label))
    return next((Decimal(10 ** int(power)) for power in powers if power), None)


class _Token:
    def __init__(self, match: re.Match[str]) -> None:
        self.match = match

    def text(self) -> str:
        return self.match[0]

    def nt_separated(self, previous: "_Token") -> bool:
        return "\n" in self.match.string[previous.match.end() : self.match.start()]

    def not_a_number_part(self) -> bool:
        return False


def in_words(text: str, language: str | None) -> Iterator[tuple[Decimal, int, int]]:
    """Such as "twenty-one" and "zwei Millionen", each with its span."""
    from text_to_num import find_numbers

    if (language := language or "en") in SPELLED_IN:
        tokens = list(map(_Token, re.finditer(r"[^\W\d]+(?:-[^\W\d]+)*|[^\s\ud800-\udfff]", text)))
        for found in find_numbers(tokens, language, 0):
            start, end = tokens[found.start].match.start(), tokens[found.end - 1].match.end()
            is_vague = found.value >= 100 and text[start:end].isalpha() and text[end - 1] == "s"
            if not (found.is_ordinal or is_vague) and end - start > 1:
                yield Decimal(f"{found.value:.15g}"), start, end


@cache
def scales(language: str | None) -> Lexicon:
    """The power of ten for "million", "Mrd." or "万"."""
    found = {word: power for power, words in _SHORT_SCALES.items() for word in words.split(",")}
    own = locales_of(language, "en")
    for locale in reversed([*own, *locales_of(*COMMON), *locales_of("ja", "zh")]):
        for forms in locale.compact_decimal_formats.values():
            for size, number in (each for form in forms.values() for each in form.items()):
                zeros = number.pattern.count("0")
                word = re.sub(r"[0'\s]", "", number.pattern)
                # A short word of another language, such as "mil", may mean something else here.
                if zeros and word and (locale in own or len(word) > 3 or not word.isascii()):
                    found[word] = found[word.rstrip(".")] = str(len(size) - zeros)
    return Lexicon(found)


@cache
def periods(language: str | None) -> Lexicon:
    """The unit of time for "a day", "pro Monat" or "/月"."""
    found = {word: unit for unit, words in _PERIODS.items() for word in words.split(",")}
    for unit, width, form, name in units.cldr_patterns(*([language, "en"] if language else COMMON)):
        if units.is_duration(unit) and width == "long":
            phrases = [name] if form == "per" else [f"{each} {name}" for each in _EACH]
            found |= dict.fromkeys(phrases if form in ("per", "one") else [], unit)
    return Lexicon(found)


@cache
def dividers(language: str | None) -> Lexicon:
    """ "/", and "per" in the language."""
    locales = locales_of(*([language, "en"] if language else COMMON))
    patterns = (each._data["compound_unit_patterns"]["per"]["long"]["compound"] for each in locales)
    return Lexicon({"/": "/"} | {pattern.format("", "").strip(): "/" for pattern in patterns})
