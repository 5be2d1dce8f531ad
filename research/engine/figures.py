"""The figures in a text, as values, so that 1.2 million and 1,200,000 agree."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

_SCALES = {
    **dict.fromkeys(["k", "thousand", "tsd", "tausend"], 3),
    **dict.fromkeys(["m", "mn", "million", "millions", "mio", "millionen"], 6),
    **dict.fromkeys(["b", "bn", "billion", "billions", "mrd", "milliarde", "milliarden"], 9),
    **dict.fromkeys(["tn", "trillion"], 12),
}
_COUNTS = (
    "one two three four five six seven eight nine ten eleven twelve",
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
    "eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
    "january february march april may june july august september october november december",
)
_SPELLED = {word: n for row in _COUNTS for n, word in enumerate(row.split(), 1)} | {"zero": 0}
FIGURE = re.compile(
    r"(?<![^\W_])(?<!\d[.,])(?P<digits>\d{1,3}(?:[ \u00a0\u202f'’]\d{3})+(?![\d.,]\d)(?!\d)"
    r"|\d{1,24}(?:[.,]\d{1,24}){0,6})"
    rf"(?: ?(?P<scale>(?i:{'|'.join(sorted(_SCALES, key=len, reverse=True))}))\b)?",
    re.ASCII,
)
_GROUPED = {
    ".": re.compile(r"\d+(?:\.\d+)?|[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?"),
    ",": re.compile(r"\d+(?:,\d+)?|[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?"),
}


@dataclass(frozen=True)
class Figure:
    """`values` are its readings, the English one first. A version such as 3.11.2 has none."""

    text: str
    values: tuple[Decimal, ...]
    is_scaled: bool = False


def in_text(text: str) -> list[Figure]:
    return [_figure(found) for found in FIGURE.finditer(text)]


def missing(claim: str, evidence: str) -> list[str]:
    """The claim's figures that the evidence has neither exactly nor before rounding."""
    given = in_text(evidence)
    texts = {figure.text for figure in given}
    values = [value for figure in given for value in figure.values]
    # "5 m" may be metres, and "1 200" two cells of a table.
    for figure in given:
        if figure.is_scaled or " " in figure.text:
            values += [v for part in re.findall(r"[\d.,]*\d", figure.text) for v in _readings(part)]
    spelled = (_SPELLED.get(word) for word in re.findall(r"\w+", evidence.lower()))
    values += [Decimal(n) for n in spelled if n is not None]
    lacking = (f.text for f in in_text(claim) if f.text not in texts and not _is_among(f, values))
    return list(dict.fromkeys(lacking))


def _figure(found: re.Match[str]) -> Figure:
    power = _SCALES.get((found["scale"] or "").lower(), 0)
    values = tuple(value.scaleb(power) for value in _readings(found["digits"]))
    return Figure(found[0], values, bool(power))


def _readings(digits: str) -> list[Decimal]:
    digits = re.sub(r"[^\d.,]", "", digits)
    return list(
        dict.fromkeys(
            Decimal(digits.replace("," if point == "." else ".", "").replace(point, "."))
            for point, pattern in _GROUPED.items()
            if pattern.fullmatch(digits)
        )
    )


def _is_among(figure: Figure, values: Sequence[Decimal]) -> bool:
    """Rounding may drop digits, but not move a figure by more than a twentieth."""
    for claimed in figure.values:
        half_step = Decimal("0.5").scaleb(int(claimed.as_tuple().exponent))
        if any(abs(value - claimed) <= min(half_step, value / 20) for value in values):
            return True
    return False
