"""A note's title, from its file's name or its text."""

import re

from language.sentences import shortened
from vault.readers.companions import bundle_name
from vault.readers.files import File

_TITLE_LENGTH = 80
_NOTION_ID = re.compile(r" [0-9a-f]{32}(?:_all)?$")


def name_of(file: File) -> str:
    stem = file.path.stem
    return (bundle_name(file) if stem == "text" else "") or _NOTION_ID.sub("", stem)


def first_line(text: str) -> str:
    return shortened(text.partition("\n")[0].lstrip("#> ").strip(), _TITLE_LENGTH)
