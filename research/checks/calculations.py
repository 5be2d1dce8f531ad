"""Redoing the sums that a sentence writes out, such as 200 EUR * 12 = 2,400 EUR."""

import ast
import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import combinations

from language import quantities
from language.figures import Figure
from language.quantities import Quantity
from language.support import Sentence

# Inputs that need no source: those of the calendar and the clock, of shares, and of unit prefixes.
CONSTANTS = frozenset({7, 12, 24, 52, 60, 100, 365, 3600}).union(
    base**power for base in (1000, 1024) for power in range(4)
)

_SIGNS = str.maketrans("×x÷−–", "**/--")
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
# In a sentence whose quantities are blanked with NUL. Up to three words may follow each.
_TERM = r"\(*\0+(?:[ /](?!x )[^\W\d]+){0,3}\)*"
_SIGN = r" ?[-+*/×x÷−–] ?"
_SUM = re.compile(rf"(?<!\0)({_TERM}(?:{_SIGN}{_TERM}){{1,20}}) ?[=≈] ?(\0++)(?!{_SIGN}\(*\0)")


@dataclass(frozen=True)
class Calculation:
    written: str  # its left side
    inputs: tuple[Figure, ...]
    result: Figure
    value: Decimal  # what it comes to
    is_right: bool
    may_convert: bool  # between units, so that the bare numbers need not add up


def find(sentence: Sentence) -> Iterator[Calculation]:
    text = sentence.text
    amounts = [(each, each.quantity) for each in sentence.figures if each.quantity]
    letters = list(text)
    for each, _ in amounts:
        start = each.start + text.startswith("≈", each.start)
        letters[start : each.end] = "\0" * (each.end - start)
    for found in _SUM.finditer(blanked := "".join(letters)):
        inside = [pair for pair in amounts if found.start() < pair[0].end <= found.end()]
        bare = re.sub(r"(?<![^\W\d])x(?![^\W\d])", "*", blanked[slice(*found.span(1))])
        formula = re.sub(r"\0+", "n", re.sub(r"/?[^\W\d]+", "", bare)).translate(_SIGNS)
        if len(inside) != formula.count("n") + 1:
            continue
        *inputs, (result, stated) = inside
        formula = formula.removeprefix("(" * (formula.count("(") - formula.count(")")))
        try:
            values = (q.readings[-1] / (100 if q.unit == "%" else 1) for _, q in inputs)
            value = _value(ast.parse(formula, mode="eval").body, values)
        except (SyntaxError, ArithmeticError, KeyError):
            continue
        readings = (value * 100, value) if stated.unit == "%" else (value,)
        is_right = quantities.agrees(stated, replace(stated, readings=readings, bound=""))
        written = text[slice(*found.span(1))]
        converts = _may_convert([each for _, each in inputs], stated, formula)
        figures = tuple(each for each, _ in inputs)
        yield Calculation(written, figures, result, readings[0], is_right, converts)


def evaluate(formula: str) -> Decimal | None:
    """For plain numbers, brackets and the four signs. Anything else gives None."""
    number = r"[0-9]+(?:\.[0-9]+)?"
    shape = re.sub(number, "n", formula.translate(_SIGNS)).strip()
    if "n" in formula or not set(shape) <= set("n+-*/() "):
        return None
    try:
        values = map(Decimal, re.findall(number, formula))
        return _value(ast.parse(shape, mode="eval").body, values)
    except (SyntaxError, ArithmeticError, KeyError):
        return None


def is_constant(figure: Figure) -> bool:
    return bool((each := figure.quantity) and not each.currency and each.value in CONSTANTS)


def from_two(figure: Figure, given: Sequence[Figure]) -> tuple[Figure, Figure] | None:
    """Two figures in its unit whose sum or difference it is."""
    if not ((wanted := figure.quantity) and wanted.unit):
        return None
    like = [(f, q.value) for f in given if (q := f.quantity) and q.unit == wanted.unit and q.value]
    for (one, a), (other, b) in combinations(like, 2):
        if a != b and wanted.value in {a + b, abs(a - b)} - {a, b}:
            return one, other
    return None


def _value(node: ast.expr, values: Iterator[Decimal]) -> Decimal:
    if isinstance(node, ast.Name):
        return next(values)
    if not isinstance(node, ast.BinOp):
        raise SyntaxError
    left, right = _value(node.left, values), _value(node.right, values)
    return Decimal(_OPERATORS[type(node.op)](left, right))


def _may_convert(inputs: Sequence[Quantity], result: Quantity, formula: str) -> bool:
    """As in 500 W * 4 h = 2 kWh, 2 GB + 500 MB = 2.5 GB and 100 EUR + 20% = 120 EUR."""
    units = {each.unit for each in inputs} - {""}
    if "+" in formula or "-" in formula:
        return len((units | {result.unit}) - {""}) > 1 or "%" in units
    is_new = bool(units) and result.unit not in {*units, "", "%"}
    pairs = combinations([each for each in inputs if each.unit], 2)
    mixed = any(a.unit != b.unit and quantities.same_kind(a, b) for a, b in pairs)
    has_other_period = len(units) > 1 and any(each.per not in {*units, ""} for each in inputs)
    return is_new or mixed or has_other_period
