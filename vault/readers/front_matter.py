"""Takes the fields off the top of a Markdown note, however carelessly they were typed."""

import re
from typing import Any

import yaml

Fields = list[tuple[str, str]]

_LONGEST = 64_000
_DEEPEST = 20
# The base loader builds only strings, so `title: No` and `date: 2024-02-30` stay as typed.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_RULE = re.compile(r"^(?:-{3,}|\+\+\+|\.\.\.)[^\S\n]*$", re.MULTILINE)
_FIELD = re.compile(r"(\w[\w -]{0,40}?)\s*+[:=](?!//)(.*)")
_BEFORE_COMMENT = re.compile(r"""("[^"]*"|'[^']*')\s+#""")
_NEVER_SHARE = re.compile(r"""never[ _-]?share["']?\s*+[:=]([^\n#]*)""")


def split(text: str) -> tuple[Fields, str]:
    """(name, value) pairs and the rest. A line that is not a field has an empty name."""
    above, *parts = _RULE.split(text.lstrip(), maxsplit=2)
    if above or len(parts) < 2 or text.lstrip().startswith("...") or len(parts[0]) > _LONGEST:
        return [], text
    block, body = parts
    fields = _parsed(block) or _line_by_line(block)
    if block.strip() and not any(name for name, _ in fields):
        return [], text  # prose between two rules
    return fields, body


def says_never_share(text: str) -> bool:
    """A misread must not make a note shareable, so any value but a plain no counts.

    So does front matter that `split` leaves as text: never closed, or below a title.
    """
    above, *blocks = _RULE.split(text.lstrip(), maxsplit=3)
    block = "" if "\n" in above.strip() else next(filter(str.strip, blocks), "")
    answers = map(_unquoted, _NEVER_SHARE.findall(block.lower()))
    return any(answer not in ("no", "false", "nein", "0") for answer in answers)


def _parsed(block: str) -> Fields:
    try:
        mapping = yaml.load(block, _LOADER) if _is_tame(block) else None
    except yaml.YAMLError:
        return []
    if not isinstance(mapping, dict):
        return []
    return [(name, _flat(value)) for name, value in mapping.items()]


def _is_tame(block: str) -> bool:
    """Aliases can multiply without end, and deep nesting overflows the C loader's stack."""
    depth = 0
    for event in yaml.parse(block, Loader=_LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _DEEPEST or isinstance(event, yaml.AliasEvent):
            return False
    return True


def _flat(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name}: {_flat(inner)}" for name, inner in value.items())
    if isinstance(value, list):
        return ", ".join(filter(None, map(_flat, value)))
    return value.strip()


def _line_by_line(block: str) -> Fields:
    """For what is not YAML: an unquoted colon, a tab, a missing quote, Hugo's TOML."""
    fields: list[tuple[str, list[str]]] = []
    for line in filter(str.strip, block.split("\n")):
        if match := _FIELD.fullmatch(line):
            fields.append((match[1], [match[2]]))
        elif fields and line.lstrip().startswith("- "):
            fields[-1][1].append(line.lstrip()[2:])
        else:
            fields.append(("", [line]))
    return [(name, _flat([_unquoted(value) for value in values])) for name, values in fields]


def _unquoted(value: str) -> str:
    value = value.strip()
    if quoted := _BEFORE_COMMENT.match(value):
        value = quoted[1]
    if value[:1] in {'"', "'"} and value[0] not in value[1:-1]:
        return value.strip(value[0])
    return value
