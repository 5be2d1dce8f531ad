"""The files that an Obsidian vault's settings exclude."""

import json
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from plumbing.errors import Refusal

SETTINGS = ".obsidian/app.json"


@dataclass(frozen=True)
class Ignored:
    """As in Obsidian, a filter is the start of a path or a /pattern/, in either case."""

    starts: tuple[str, ...] = ()
    patterns: tuple[re.Pattern[str], ...] = ()
    inside: str = ""  # the synced folder's path in its vault

    def has(self, name: str) -> bool:
        """A folder's name ends in a slash. A pattern could spare some of its files."""
        path = unicodedata.normalize("NFC", self.inside + name)
        patterns = () if name.endswith("/") else self.patterns
        return path.lower().startswith(self.starts) or any(each.search(path) for each in patterns)


def ignored_in(root: Path) -> Ignored:
    """Settings that cannot be read stop the sync, since they may keep something private out."""
    vault = next((each for each in (root, *root.parents) if (each / SETTINGS).is_file()), None)
    if vault is None:
        return Ignored()
    try:
        listed = json.loads((vault / SETTINGS).read_bytes()).get("userIgnoreFilters") or []
        if not isinstance(listed, list):
            raise TypeError
        filters = [unicodedata.normalize("NFC", each).strip() for each in listed]
        patterns = {each: each[1:-1] for each in filters if re.fullmatch("/.+/", each)}
        return Ignored(
            tuple(each.lower() for each in filters if each and each not in patterns),
            tuple(re.compile(each, re.IGNORECASE) for each in patterns.values()),
            "".join(f"{part}/" for part in root.relative_to(vault).parts),
        )
    except re.error as error:
        cause = f"has the pattern /{error.pattern!s}/, which cannot be read"
    except (OSError, ValueError, AttributeError, TypeError):
        cause = "cannot be read"
    raise Refusal(
        f"The list of excluded files in {vault / SETTINGS} {cause}. Nothing was changed. "
        "Correct it under “Files and links” in Obsidian's settings."
    )
