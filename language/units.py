"""Units and currencies: how large each is, and one symbol for all its names in the CLDR.

Symbols are stored with tracked values, so none may be renamed.
"""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from language.lexicon import Lexicon
from language.locales import COMMON, locale_of, locales_of

# For each kind: the symbol, the size and, if it has one, the CLDR's name.
_MEASURES = {
    "concentr": "% 1 percent, ‰ .1 permille",
    "points": "points 1",
    "length": "nm 1e-9 nanometer, µm 1e-6 micrometer, mm .001 millimeter, cm .01 centimeter,"
    "m 1 meter, km 1e3 kilometer, inches .0254 inch, ft .3048 foot, yd .9144 yard,"
    "mi 1609.344 mile",
    "area": "cm² 1e-4 square-centimeter, m² 1 square-meter, km² 1e6 square-kilometer,"
    "ha 1e4 hectare, acres 4046.8564224 acre, ft² .09290304 square-foot,"
    "mi² 2589988.110336 square-mile",
    "volume": "ml .001 milliliter, l 1 liter, m³ 1e3 cubic-meter, gal 3.785411784 gallon",
    "mass": "µg 1e-6 microgram, mg .001 milligram, g 1 gram, kg 1e3 kilogram, t 1e6 tonne,"
    "oz 28.349523125 ounce, lb 453.59237 pound",
    "duration": "ns 1e-9 nanosecond, µs 1e-6 microsecond, ms .001 millisecond, s 1 second,"
    "min 60 minute, h 3600 hour, days 86400 day, weeks 604800 week, months 2629800 month,"
    "years 31557600 year",
    "length/duration": "km/h 5/18 kilometer-per-hour, mph .44704 mile-per-hour",
    "power": "mW .001 milliwatt, W 1 watt, kW 1e3 kilowatt, MW 1e6 megawatt, GW 1e9 gigawatt",
    "energy": "J 1 joule, kJ 1e3 kilojoule, kcal 4184 kilocalorie, Wh 3600,"
    "kWh 36e5 kilowatt-hour, MWh 36e8, GWh 36e11, TWh 36e14",
    "frequency": "Hz 1 hertz, kHz 1e3 kilohertz, MHz 1e6 megahertz, GHz 1e9 gigahertz",
    "digital": "bits 1/8 bit, kbit 125 kilobit, Mbit 125e3 megabit, Gbit 125e6 gigabit,"
    "bytes 1 byte, kB 1e3 kilobyte, MB 1e6 megabyte, GB 1e9 gigabyte, TB 1e12 terabyte,"
    f"PB 1e15 petabyte, KiB {2**10}, MiB {2**20}, GiB {2**30}, TiB {2**40}, PiB {2**50}",
    "digital/duration": "kbps 125, Mbps 125e3, Gbps 125e6",
    "pressure": "Pa 1 pascal, hPa 100 hectopascal, kPa 1e3 kilopascal, bar 1e5 bar",
    "temperature": "°C 1 celsius, °F 5/9 fahrenheit",
    "electric": "V 1 volt, kV 1e3",
    "charge": "mAh 1, Ah 1e3",
    "loudness": "dB 1",
}
_ROWS = [(kind, *row.split()) for kind, rows in _MEASURES.items() for row in rows.split(",")]
# What may stand for any of several.
_SHARED = {
    "$": "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP",
    "¥": "JPY CNY",
    "kr": "DKK SEK NOK ISK",
    "pounds": "GBP lb",
    **{f"{prefix}B": f"{prefix}B {prefix.upper()}iB" for prefix in "kMGTP"},
}
# Common spellings that the CLDR lacks.
_ALSO = {
    "$": "dollar,dollars,dólares,ドル",
    "USD": "US$,usd,U.S. dollars",
    "CAD": "C$",
    "AUD": "AU$",
    "EUR": "eur",
    "GBP": "gbp,pounds sterling",
    "CHF": "chf,Fr.,Franken",
    "JPY": "yen,円",
    "CNY": "yuan,RMB,元",
    "INR": "Rs,Rs.,rupee,rupees",
    "IDR": "Rp",
    "MYR": "RM",
    "RUB": "₽",
    "PLN": "zł",
    "CZK": "Kč",
    "¥": "￥",
    "kr": "kr.",
    "pounds": "pound",
    "%": "％,pct",
    "points": "pp,percentage point,percentage points,Prozentpunkte,Prozentpunkten",
    "°C": "° C,℃",
    "°F": "° F",
    "m²": "m2,sqm",
    "km²": "km2",
    "m³": "m3",
    "km/h": "kph",
    "µg": "μg,mcg",
    "kg": "kilos",
    "t": "ton,tons",
    "l": "L",
    "lb": "lbs",
    "min": "mins",
    "bytes": "B",
    "h": "hr,hrs",
    "months": "mo",
    "years": "yr",
}
# Before a number, these codes are more often words or names.
_ALSO_WORDS = {"ALL", "AMD", "BOB", "BSD", "COP", "CUP", "MAD", "PEN", "PHP", "RON", "TOP", "TRY"}


class Unit(NamedTuple):
    """Each currency is a kind of its own."""

    kind: str
    size: Fraction = Fraction(1)
    zero: Fraction = Fraction(0)


_UNITS = {
    symbol: Unit(kind, Fraction(size), Fraction(32 if symbol == "°F" else 0))
    for kind, symbol, size, *_ in _ROWS
}


def meanings(symbol: str) -> list[Unit]:
    return [_UNITS.get(each, Unit(each)) for each in _SHARED.get(symbol, symbol).split()]


def agree(one: str, other: str) -> bool:
    """Whether they can be the same unit. A figure without one may have any."""
    if one == other or not (one and other):
        return True
    return not set(meanings(one)).isdisjoint(meanings(other))


def is_money(symbol: str) -> bool:
    return bool(symbol) and all(unit not in _UNITS.values() for unit in meanings(symbol))


def is_duration(symbol: str) -> bool:
    return symbol in _UNITS and _UNITS[symbol].kind == "duration"


def named_in(label: str) -> str:
    """The unit that a label such as "Price (EUR)" names. Empty unless there is just one."""
    found, done = set(), 0
    for start in (match.start() for match in re.finditer(r"(?<![^\W\d])\S|[^\w\s]", label)):
        symbol, end = names(None).at(label, start) if start >= done else ("", done)
        # A lone letter is a unit only if it is all that the label or its brackets hold.
        is_letter = end == start + 1 and label[start].isascii() and label[start].isalpha()
        is_alone = label[start - 1 : start] in "([" and label[end : end + 1] in ")]"
        # So is a short name in another language, such as the French "an".
        is_foreign = end - start < 4 and not names("en").at(label, start)[0]
        is_a_word = label[start:end] in _ALSO_WORDS or ((is_letter or is_foreign) and not is_alone)
        if symbol and not is_a_word:
            found.add(symbol)
            done = end
    found = set(filter(is_money, found)) or found  # "EUR a month" is still money
    return found.pop() if len(found) == 1 else ""


@cache
def names(language: str | None) -> Lexicon:
    """All that may follow a number."""
    codes = locale_of("en").currency_symbols
    exact = {str(sign): str(code) for code, sign in codes.items()}
    exact |= {str(code): str(code) for code in codes}
    spelled = dict(reversed(list(_spelled(*([language, "en"] if language else COMMON)))))
    own = {symbol: symbol for symbol in (*_UNITS, *_SHARED) if symbol != "points"}
    own |= {name: symbol for symbol, names in _ALSO.items() for name in names.split(",")}
    return Lexicon(spelled | own, exact=exact)


def may_lead(symbol: str, written: str) -> bool:
    """Whether it can stand before its number, as a currency's sign or code does."""
    return is_money(symbol) and written not in _ALSO_WORDS and len(written) <= 4


def cldr_patterns(*languages: str | None) -> Iterator[tuple[str, str, str, str]]:
    """Each unit's symbol, with the width, the plural form and the words of each of its patterns."""
    for locale in locales_of(*languages):
        # Babel formats with these, but has no call that lists them.
        patterns = locale._data["unit_patterns"]
        for kind, symbol, _, *name in _ROWS:
            key = f"{'speed' if '/' in kind else kind}-{''.join(name)}"
            for width in ("long", "short"):
                for form, pattern in patterns.get(key, {}).get(width, {}).items():
                    if pattern.startswith("{0}"):
                        yield symbol, width, form, " ".join(pattern[3:].split())


def _spelled(*languages: str | None) -> Iterator[tuple[str, str]]:
    for symbol, width, form, name in cldr_patterns(*languages):
        # Short forms such as "in" and "a" are words too.
        is_plain = width == "long" or len(name.rstrip(".")) > 2 or not name.isascii()
        if form != "per" and is_plain:
            yield name, symbol
            if name.istitle() and len(name) > 3:  # a German noun may be in the dative
                yield f"{name}n", symbol
    for locale in locales_of(*languages):
        for code in locale_of("en").currency_symbols:
            plurals = locale._data["currency_names_plural"].get(code, {}).values()
            for name in (locale.currencies.get(code, ""), *plurals):
                if " " in name or "-" in name or code == "EUR" or not name.isascii():
                    yield name, str(code)
