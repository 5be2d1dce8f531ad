"""Reading variables. An empty one means its default, and a bad one is named but never quoted."""

import math
import os
from collections.abc import Callable, Collection
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

import environ
from django.core.exceptions import ImproperlyConfigured

T = TypeVar("T")


def read_file() -> Path | None:
    """Add what `.env` holds, where the environment does not set it already. Returns its place."""
    named = os.environ.get("NIGHTBRIEF_ENV_FILE")
    if named == "":
        return None
    file = Path(named or ".env")
    if file.is_file():
        try:
            environ.Env.read_env(file, encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise ImproperlyConfigured(f"{file} must be saved as UTF-8.") from None
    elif named and text("NIGHTBRIEF_PROCESS") != "setup":  # which makes the file
        raise ImproperlyConfigured(f"NIGHTBRIEF_ENV_FILE names {file}, which is not a file.")
    return file.absolute()


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def items(name: str, default: str = "") -> list[str]:
    """Here alone, empty means none."""
    return [item.strip() for item in os.environ.get(name, default).split(",") if item.strip()]


def flag(name: str, default: bool) -> bool:
    word = text(name, str(default)).lower()
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise ImproperlyConfigured(f"{name} must be true or false.")
    return word in ("true", "yes", "on", "1")


def choice(name: str, default: str, among: Collection[str], hint: str = "") -> str:
    """In any letter case."""
    if chosen := {each.lower(): each for each in among}.get(text(name, default).lower()):
        return chosen
    raise ImproperlyConfigured(f"{name} must be {hint or 'one of ' + ', '.join(among)}.")


def choices(name: str, among: Collection[str]) -> list[str]:
    """Some of these, in any letter case. Unset means all of them, and empty none."""
    chosen = " ".join(items(name, ",".join(among))).lower().split()
    if not set(chosen) <= set(among):
        raise ImproperlyConfigured(f"{name} must list some of {', '.join(among)}.")
    return list(dict.fromkeys(chosen))


def number(name: str, default: float, kind: type = int) -> Any:
    with suppress(ValueError):
        if 0 <= (value := kind(text(name) or default)) < math.inf:
            return value
    raise ImproperlyConfigured(f"{name} must be zero or a larger number, such as {default}.")


def address(name: str) -> str:
    value = text(name).rstrip("/")
    if value and not value.startswith(("http://", "https://")):
        raise ImproperlyConfigured(f"{name} must start with http:// or https://.")
    return value


def url(name: str, parse: Callable[[str], T], schemes: Collection[str], example: str) -> T | None:
    """An address that can hold a password, which the parser's own error could quote."""
    if not (value := text(name)):
        return None
    with suppress(ValueError):
        if value.partition("://")[0] in schemes:
            return parse(value)
    raise ImproperlyConfigured(
        f"{name} must look like {example}, with any of / # ? @ in the password percent-encoded."
    )


def require_extra(name: str, extra: str, module: str) -> None:
    if find_spec(module) is None:
        raise ImproperlyConfigured(f'{name} needs an extra: pip install ".[{extra}]"')
