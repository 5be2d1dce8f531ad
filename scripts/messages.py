"""Update and compile the translations, or with --check, say what is wrong with them.

Babel does the work of GNU gettext, which therefore need not be installed.
"""

import ast
import re
import sys
import tomllib
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

import django
from babel.messages import Catalog, Message, mofile, pofile
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from django.conf import settings
from django.utils.translation import templatize, to_locale

ROOT = Path(__file__).resolve().parent.parent
KEYWORDS = DEFAULT_KEYWORDS | {
    "gettext_noop": None,
    "gettext_lazy": None,
    "ngettext_lazy": DEFAULT_KEYWORDS["ngettext"],
    "pgettext_lazy": DEFAULT_KEYWORDS["pgettext"],
}
PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-.\d]*[%a-z]|\{\w*(?::[^{}]*)?\}|</?[a-z][^<>]*>")


def sources() -> Iterator[Path]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    for folder in project["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]:
        yield from (ROOT / folder).rglob("*.html" if folder == "templates" else "*.py")


def with_f_strings_opened(code: str) -> str:
    """Before Python 3.12, Babel overlooks a call inside an f-string."""
    inside = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.FormattedValue))
    return "\n".join([code, *(ast.unparse(node.value) for node in inside)])


def marked() -> Catalog:
    found = Catalog()
    for path in sorted(sources()):
        code = path.read_text(encoding="utf-8")
        if path.suffix == ".html":  # without indentation, which Python's tokenizer would mind
            code = re.sub(r"(?m)^[ \t]+", "", templatize(code, origin=str(path)))
        if "gettext" not in code and "_(" not in code:
            continue
        if path.suffix == ".py":
            code = with_f_strings_opened(code)
        for _line, text, comments, context in extract(
            "python", BytesIO(code.encode()), KEYWORDS, ["Translators:"]
        ):
            known = found.get(_forms(text)[0], context)
            if known and known.pluralizable == isinstance(text, str):
                # The catalogue would hold only the plural, which gettext does not find.
                raise ValueError(f"{text!r} is marked both with and without a plural")
            found.add(text, auto_comments=comments, context=context)
    return found


def updated(path: Path, locale: str, template: Catalog) -> Catalog:
    catalogue = Catalog(locale, project="Nightbrief", fuzzy=False)
    if path.exists():
        with path.open("rb") as file:
            catalogue = pofile.read_po(file, locale, abort_invalid=True)
    catalogue.update(template, no_fuzzy_matching=True, update_creation_date=False)
    return catalogue


def as_po(catalogue: Catalog) -> bytes:
    """Sorted, and without locations, so that moving code changes nothing here."""
    pofile.write_po(out := BytesIO(), catalogue, 0, sort_output=True, ignore_obsolete=True)
    return out.getvalue().rstrip() + b"\n"


def as_mo(catalogue: Catalog) -> bytes:
    mofile.write_mo(out := BytesIO(), catalogue)
    return out.getvalue()


def fault(message: Message) -> str:
    originals, translations = _forms(message.id), _forms(message.string)
    if not all(translations):
        return "untranslated"
    if message.fuzzy:
        return "fuzzy"
    singular, plural = _placeholders(originals[0]), _placeholders(originals[-1])
    first, *others = map(_placeholders, translations)
    if first not in (singular, plural) or any(each != plural for each in others):
        return "other placeholders"
    return ""


def _forms(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    return [text or ""] if isinstance(text, str | None) else list(text)


def _placeholders(text: str) -> list[str]:
    """A stray percent sign beside a placeholder would break the formatting, so it counts too."""
    found = PLACEHOLDER.findall(text)
    stray = PLACEHOLDER.sub("", text).count("%") if any("%" in each for each in found) else 0
    return sorted(found) + ["%"] * stray


def faults(path: Path, catalogue: Catalog) -> Iterator[str]:
    for message in catalogue:
        if message.id and (what := fault(message)):
            yield f"{what}: {message.id!r}"
    for message in catalogue.obsolete.values():
        yield f"obsolete: {message.id!r}"
    compiled = path.with_suffix(".mo")
    if not compiled.exists() or compiled.read_bytes() != as_mo(catalogue):
        yield f"stale: {compiled.name}"


def main(*, only_check: bool) -> int:
    django.setup()
    template, status = marked(), 0
    for code, _name in settings.LANGUAGES:
        if code == settings.LANGUAGE_CODE:
            continue
        path = Path(settings.LOCALE_PATHS[0], to_locale(code), "LC_MESSAGES", "django.po")
        if not only_check:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(as_po(updated(path, to_locale(code), template)))
        catalogue = updated(path, to_locale(code), template)
        if not only_check:
            path.with_suffix(".mo").write_bytes(as_mo(catalogue))
        if found := list(faults(path, catalogue)):
            print(*found, f"Mend these in {path}, and run `make messages`.", sep="\n")
            status = int(only_check)
    return status


if __name__ == "__main__":
    sys.exit(main(only_check="--check" in sys.argv[1:]))
