"""The language that a person has named."""

import re

from django.conf.locale import LANG_INFO


def language_named(typed: str) -> tuple[str, str]:
    """Its code, and its name for the model, from "de", "de-AT", "German" or "Deutsch"."""
    wanted = typed.strip().casefold()
    is_code = re.fullmatch(r"[a-z]{2}(?:[-_]\w{2,4})?", wanted)
    for code, known in LANG_INFO.items():
        names = (known.get("name", ""), known.get("name_local", ""))
        if is_code and code[:2] == wanted[:2] and names[0]:
            return code[:2], names[0]
        if wanted and wanted in (name.casefold() for name in names):
            return code[:2], typed
    return "", typed
