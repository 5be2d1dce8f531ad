"""Authors and DOIs, picked out of metadata fields that often hold something else."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from filetext.text import one_line

MAX_AUTHORS = 50
DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"]{1,200}")
NOT_A_NAME = re.compile(
    r"[@/{}<>\d]|\.(?:com|org|net)\b|^(?:admin\w*|author|editor\w*|staff.*|unknown|anonymous|user"
    r"|webmaster|guest|root|owner|null|none|redaktion)$|^microsoft|^adobe",
    re.IGNORECASE,
)


def real_names(names: Iterable[str]) -> tuple[str, ...]:
    distinct = dict.fromkeys(map(one_line, names))
    real = [name for name in distinct if 1 < len(name) <= 80 and not NOT_A_NAME.search(name)]
    return tuple(real[:MAX_AUTHORS])


def find_doi(values: Iterable[str]) -> str:
    match = DOI.search(one_line(unquote(" ".join(values))))
    return match[0].rstrip(".,;").lower() if match else ""
