"""Before 3.11.5, Python keeps what a failed round of `(?:…)*+` has read: "49" matches as "49,".

Debian 12 comes with 3.11.2. `(?>…)*+` means the same, and is right in every version.
"""

import importlib
import re
import tomllib
from pathlib import Path
from re import _parser

import pytest

from research.reports import remarks

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
ONE_STEP = (_parser.ATOMIC_GROUP, _parser.IN, _parser.ANY, _parser.LITERAL, _parser.NOT_LITERAL)


def is_misread(part):
    if not isinstance(part, (_parser.SubPattern, list, tuple)):
        return False
    if len(part) == 2 and part[0] is _parser.POSSESSIVE_REPEAT:
        *_, repeated = part[1]
        if len(repeated) > 1 or repeated[0][0] not in ONE_STEP:
            return True
    return any(map(is_misread, part))


def patterns():
    yield "remarks._pattern", remarks._pattern()
    for package in PROJECT["tool"]["importlinter"]["root_packages"]:
        for path in (ROOT / package).rglob("*.py"):
            if "re.compile(" in path.read_text():
                module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
                for name, value in vars(importlib.import_module(module)).items():
                    if type(value) is re.Pattern:
                        yield f"{module}.{name}", value


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [(r"a|(b(?:,\d)*+)", True), (r"(?:a|bc)++", True), (r"(?>,\d)*+", False), (r"\d++", False)],
)
def test_a_possessive_group_is_told_from_an_atomic_one(pattern, expected):
    assert is_misread(_parser.parse(pattern)) == expected


def test_every_pattern_matches_alike_in_each_python_that_we_support():
    parsed = {name: _parser.parse(each.pattern, each.flags) for name, each in patterns()}
    assert "language.numerals.DIGITS" in parsed
    assert [name for name, each in parsed.items() if is_misread(each)] == []
