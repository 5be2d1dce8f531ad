"""The figures in a text, as values, so that 1.2 million and 1,200,000 agree."""

import re
from dataclasses import dataclass
from decimal import Decimal

from research.engine import units

_SCALES = {
    **dict.fromkeys(["k", "thousand", "tsd", "tausend"], 3),
    **dict.fromkeys(["m", "mn", "million", "millions", "mio", "millionen"], 6),
    **dict.fromkeys(["b", "bn", "billion", "billions", "mrd", "milliarde", "milliarden"], 9),
    **dict.fromkeys(["tn", "trillion"], 12),
}
_COUNTS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty",
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
    "null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELLED = {word: n for row in _COUNTS for n, word in enumerate(row.split())}
_SPELLED |= {word: n * 10 for n, word in enumerate(_TENS.split(), 2)} | {"dozen": 12}
_MONTHS = "january february march april may june july august september october november december"
_IN_WORDS = re.compile(
    rf"\b(?:(?P<tens>{_TENS.replace(' ', '|')})[ -](?={'|'.join(_COUNTS[0].split()[1:10])}))?"
    rf"(?P<word>{'|'.join(_SPELLED)})\b(?: (?P<scale>{'|'.join(s for s in _SCALES if s[3:])})\b)?",
    re.IGNORECASE,
)
_HEDGE = re.compile(
    r"(?:\b(?:(?P<above>over|more than|at least|above|über|mehr als|mindestens|gut)"
    r"|(?P<below>under|less than|fewer than|nearly|almost|up to|below|unter|fast|knapp|bis zu)"
    r"|(?P<about>about|around|roughly|some|approximately|approx|estimated|circa|ca|rund|etwa))"
    r"\.? |(?P<near>[~≈] ?))$",
    re.IGNORECASE,
)
FIGURE = re.compile(
    r"(?<![^\W_])(?<!\d[.,])(?P<digits>\d{1,3}(?:[ \u00a0\u202f'’]\d{3})+(?![\d.,]\d)(?!\d)"
    r"|\d{1,24}(?:[.,]\d{1,24}){0,6})"
    rf"(?:[ \u00a0\u202f]?(?P<scale>(?i:{'|'.join(sorted(_SCALES, key=len, reverse=True))}))\b)?",
    re.ASCII,
)
_GROUPED = {
    ".": re.compile(r"\d+(?:\.\d+)?|[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?"),
    ",": re.compile(r"\d+(?:,\d+)?|[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?"),
}


@dataclass(frozen=True, slots=True)
class Figure:
    """`values` are its readings, the English one first. A version such as 3.11.2 has none."""

    text: str
    values: tuple[Decimal, ...]
    is_scaled: bool = False
    unit: str = ""
    start: int = 0  # of all that belongs to it, such as its currency
    end: int = 0
    hedge: str = ""  # "above", "below" or "about"
    is_negative: bool = False

    @property
    def is_year(self) -> bool:
        return not self.unit and bool(re.fullmatch(r"1\d{3}|2[01]\d\d", self.text))


def in_text(text: str, language: str = "") -> list[Figure]:
    """`language` settles whether 1,200 is above or below a thousand."""
    return [_figure(found, language) for found in FIGURE.finditer(text)]


def in_words(text: str) -> list[Figure]:
    """Such as "twenty-one" and "two million"."""
    figures = []
    for found in _IN_WORDS.finditer(text):
        tens, word, scale = ((found[name] or "").lower() for name in ("tens", "word", "scale"))
        value = Decimal(_SPELLED.get(tens, 0) + _SPELLED.get(word, 0)).scaleb(_SCALES.get(scale, 0))
        unit, start, end = units.beside(text, *found.span())
        figures.append(Figure(found[0], (value,), bool(scale), unit, start, end))
    return figures


def with_other_readings(figure: Figure) -> list[Figure]:
    """ "5 m" may be metres, and "1 200" two cells of a table."""
    if not (figure.is_scaled or " " in figure.text) or figure.text[-3:].isalpha():
        return [figure]
    parts = re.findall(r"[\d.,]*\d", figure.text)
    unit = "m" if figure.text.endswith("m") and not figure.unit else figure.unit
    bare = (Figure(p, tuple(_readings(p)), False, unit, figure.start, figure.end) for p in parts)
    return [figure, *bare]


def missing(claim: str, evidence: str) -> list[str]:
    """The claim's figures that the evidence has neither exactly nor before rounding."""
    given = [each for figure in in_text(evidence) for each in with_other_readings(figure)]
    named = set(re.findall(r"\w+", evidence.lower()))
    months = (n for n, month in enumerate(_MONTHS.split(), 1) if month in named)
    given += [*in_words(evidence), *(Figure("", (Decimal(n),)) for n in months)]
    lacking = (f.text for f in in_text(claim) if not any(agrees(f, each) for each in given))
    return list(dict.fromkeys(lacking))


def agrees(claimed: Figure, given: Figure) -> bool:
    """Whether `claimed` is `given`, or an honest rounding of it. Signs are not compared."""
    if not units.agree(claimed.unit, given.unit):
        return False
    if not claimed.values:
        return claimed.text == given.text
    spans = [reach(claimed, value) for value in claimed.values]
    return any(low <= value <= high for low, high in spans for value in given.values)


def reach(figure: Figure, value: Decimal) -> tuple[Decimal, Decimal]:
    """The exact values that may be written so. Rounding moves one by a twentieth at most."""
    if figure.is_year:
        return value, value
    written, bare = (int(each.as_tuple().exponent) for each in (value, value.normalize()))
    # The zeros of 22,900 may be exact. Those of 20,000 or "about 500" are not.
    is_round = figure.hedge or (written == 0 and bare >= 3)
    step = Decimal(1).scaleb(bare if is_round else written)
    half, whole = min(step / 2, value / 20), min(step, value / 5)
    if figure.hedge == "above":
        return value, value + whole
    return (value - whole, value) if figure.hedge == "below" else (value - half, value + half)


def _figure(found: re.Match[str], language: str) -> Figure:
    text, power = found.string, _SCALES.get((found["scale"] or "").lower(), 0)
    readings = _readings(found["digits"])
    if len(readings) > 1 and language in ("en", "de"):
        readings = [readings[language == "de"]]
    unit, start, end = units.beside(text, *found.span())
    hedge = _HEDGE.search(text, max(0, start - 16), start)
    return Figure(
        found[0],
        tuple(value.scaleb(power) for value in readings),
        bool(power),
        unit,
        start,
        end,
        hedge=str(hedge.lastgroup).replace("near", "about") if hedge else "",
        is_negative=bool(re.fullmatch(r"[\s(]?[-−]", text[max(0, start - 2) : start])),
    )


def _readings(digits: str) -> list[Decimal]:
    digits = re.sub(r"[^\d.,]", "", digits)
    return list(
        dict.fromkeys(
            Decimal(digits.replace("," if point == "." else ".", "").replace(point, "."))
            for point, pattern in _GROUPED.items()
            if pattern.fullmatch(digits)
        )
    )
