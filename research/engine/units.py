"""The unit that stands beside a figure, under one name for all of its spellings."""

import re

_CURRENCIES = {
    "EUR": "€ eur euro euros",
    "USD": "us$ usd",
    "$": "$ dollar dollars",
    "CAD": "c$ ca$ cad",
    "AUD": "a$ au$ aud",
    "GBP": "£ gbp",
    "JPY": "jpy yen",
    "CNY": "cny rmb yuan",
    "INR": "₹ inr rs rupee rupees",
    "CHF": "chf franken",
    **{code: code.lower() for code in ("DKK", "SEK", "NOK", "PLN", "CZK", "BRL")},
}
_MEASURES = {
    "%": "% ％ percent per_cent pct prozent",
    "points": "percentage_points percentage_point prozentpunkte prozentpunkten pp",
    "°C": "°c °_c degrees_celsius grad_celsius",
    "°F": "°f °_f degrees_fahrenheit",
    "mm": "mm millimetres millimeters millimeter",
    "cm": "cm centimetres centimeters zentimeter",
    "m": "metre metres meter meters metern",
    "km": "km kilometre kilometres kilometer kilometers kilometern",
    "km/h": "km/h kph",
    "mph": "mph",
    "mi": "mi mile miles meilen",
    "ft": "ft foot feet",
    "m²": "m² m2 square_metres square_meters quadratmeter",
    "km²": "km² km2 square_kilometres square_kilometers quadratkilometer",
    "ha": "ha hectare hectares hektar",
    "acres": "acre acres",
    "mg": "mg milligram milligrams milligramm",
    "µg": "µg μg mcg microgram micrograms",
    "g": "gram grams gramm",
    "kg": "kg kilogram kilograms kilogramm kilos",
    "t": "tonne tonnes ton tons tonnen",
    "lb": "lb lbs",
    "ml": "ml millilitres milliliters",
    "l": "litre litres liter liters litern",
    "ms": "ms millisecond milliseconds millisekunden",
    "s": "sec second seconds sekunde sekunden",
    "min": "min mins minute minutes minuten",
    "h": "hr hrs hour hours stunde stunden",
    "days": "day days tag tage tagen",
    "weeks": "week weeks woche wochen",
    "months": "month months monat monate monaten",
    "years": "year years jahr jahre jahren",
    "W": "watt watts",
    "kW": "kw kilowatt kilowatts",
    "MW": "mw megawatt megawatts",
    "GW": "gw gigawatt gigawatts",
    "kWh": "kwh kilowatt-hours kilowatt_hours kilowattstunden",
    "kB": "kb kib kilobyte kilobytes",
    "MB": "mb mib megabyte megabytes",
    "GB": "gb gib gigabyte gigabytes",
    "TB": "tb tib terabyte terabytes",
    **{name: name.lower() for name in ("MWh", "GWh", "TWh", "MHz", "GHz", "dB")},
}
_NAMES = {
    spelling.replace("_", " "): name
    for name, spellings in (_CURRENCIES | _MEASURES).items()
    for spelling in spellings.split()
}
_DOLLARS = ("USD", "CAD", "AUD")


def _any_of(names: set[str]) -> str:
    spellings = sorted((each for each in _NAMES if _NAMES[each] in names), key=len, reverse=True)
    return "|".join(map(re.escape, spellings))


_BEFORE = re.compile(rf"(?<![^\W_])({_any_of(set(_CURRENCIES))})\.?\s?$", re.IGNORECASE)
_AFTER = re.compile(rf"(?:,-)?[\s-]?({_any_of(set(_NAMES.values()))})(?!\w)", re.IGNORECASE)
_ANYWHERE = re.compile(rf"(?<![^\W\d])({_any_of(set(_NAMES.values()))})(?![^\W\d])", re.IGNORECASE)


def beside(text: str, start: int, end: int) -> tuple[str, int, int]:
    """The unit of the number at `start:end`, or "", and the span that takes it in."""
    before, after = _BEFORE.search(text, max(0, start - 8), start), _AFTER.match(text, end)
    # In "5 EUR 7 USD" a code belongs to the number before it.
    if before and not (after and text[: before.start()][-2:].strip().isdigit()):
        unit = _name(before[1])
        if unit == "$" and after and _name(after[1]) in _DOLLARS:
            return _name(after[1]), before.start(), after.end()
        return unit, before.start(), end
    return (_name(after[1]), start, after.end()) if after else ("", start, end)


def named_in(text: str) -> str:
    """The unit of a column, from a header such as "Price (EUR)". Empty unless there is just one."""
    found = {_name(each) for each in _ANYWHERE.findall(text)}
    found = found & _CURRENCIES.keys() or found  # "EUR a month" is still money
    return found.pop() if len(found) == 1 else ""


def agree(one: str, other: str) -> bool:
    """A figure without a unit may have any, and a bare dollar sign is any dollar."""
    if not (one and other) or one == other:
        return True
    return "$" in (one, other) and bool({one, other} & set(_DOLLARS))


def is_money(unit: str) -> bool:
    return unit in _CURRENCIES


def _name(spelling: str) -> str:
    return _NAMES.get(spelling.lower(), "")
