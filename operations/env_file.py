"""Changing some settings in `.env`, and nothing else in it."""

import os
import re
import stat
from collections.abc import Mapping
from pathlib import Path

from plumbing.errors import Refusal
from vault.secret_files import replace_file

_ASSIGNMENT = re.compile(r"(\ufeff?(?:export )?(\w+)=)[^\r\n]*")


def require_writable(path: Path) -> None:
    """So that nobody answers the questions, or pays for a try, in vain."""
    path = path.resolve()
    is_readable = not path.exists() or (path.is_file() and os.access(path, os.R_OK))
    if not (is_readable and os.access(path.parent, os.W_OK)):
        raise Refusal(f"{path} cannot be written. Check that its folder exists, and who owns it.")


def update(path: Path, values: Mapping[str, str]) -> bool:
    """Returns whether the text changed. Either way, other users can no longer read it."""
    path = path.resolve()  # a link stays a link
    old = path.stat() if path.exists() else None
    before = path.read_bytes().decode() if old else ""
    after = _with(before, values)
    replace_file(path, after.encode())
    # Whoever opened the file to its group alone did so for a service, which must still read it.
    if old and stat.S_IMODE(old.st_mode) == 0o640 and path.stat().st_gid == old.st_gid:
        path.chmod(0o640)
    return after != before


def _with(text: str, values: Mapping[str, str]) -> str:
    lines = text.splitlines(keepends=True)
    present: set[str] = set()
    for number, line in enumerate(lines):
        if (found := _ASSIGNMENT.match(line)) and found[2] in values:
            lines[number] = found[1] + _quoted(values[found[2]]) + line[found.end() :]
            present.add(found[2])
    ending = "\r\n" if "\r\n" in text else "\n"
    added = [
        f"{name}={_quoted(value)}{ending}"
        for name, value in values.items()
        if value and name not in present
    ]
    if added and text and not text.endswith("\n"):
        lines.append(ending)
    return "".join(lines + added)


def _quoted(value: str) -> str:
    """Bare where it can be, since `docker run --env-file` keeps quotes."""
    if not value.isprintable():
        raise Refusal("A setting cannot hold a line break or a control character.")
    if re.fullmatch(r"[\w@%+=:,./-]*", value):
        return value
    if "'" not in value and not value.startswith('"'):  # django-environ would strip both pairs
        return f"'{value}'"
    return '"' + re.sub(r'([\\"$])', r"\\\1", value) + '"'
