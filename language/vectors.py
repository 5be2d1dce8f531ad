"""The meanings of a text's passages, as bytes to store beside it.

A vector reveals much of its passage, so it is sealed and deleted as the text is. What is stored
belongs to one embedding model: a release that changes the model must clear it in a migration.
"""

import heapq
from collections.abc import Hashable, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from language import models
from language.passages import Span

if TYPE_CHECKING:
    import numpy as np

K = TypeVar("K", bound=Hashable)

_ROW = [("span", "<u4", 2), ("scale", "<f4"), ("vector", "i1", models.DIMENSIONS)]
ROW_BYTES = 12 + models.DIMENSIONS
TEXTS_AT_ONCE = 500


def pack(spans: Sequence[Span], vectors: "np.ndarray") -> bytes:
    """Packs can be joined end to end."""
    import numpy as np

    rows = np.zeros(len(spans), _ROW)
    rows["span"], rows["scale"] = spans, abs(vectors).max(axis=1) / 127
    rows["vector"] = (vectors / rows["scale"][:, None]).round()
    return rows.tobytes()


def unpack(packed: bytes) -> "dict[Span, np.ndarray]":
    rows = _rows(packed)
    vectors = rows["vector"] * rows["scale"][:, None]
    return dict(zip(map(tuple, rows["span"].tolist()), vectors, strict=True))


def nearest(texts: Mapping[K, bytes], vector: "np.ndarray", limit: int) -> list[K]:
    """The texts that have the closest passages, the closest first."""
    import numpy as np

    closeness: dict[K, float] = {}
    waiting = (key for key, packed in texts.items() if packed)
    while keys := list(islice(waiting, TEXTS_AT_ONCE)):
        rows = _rows(b"".join(texts[key] for key in keys))
        starts = np.cumsum([0, *(len(texts[key]) // ROW_BYTES for key in keys[:-1])])
        best = np.maximum.reduceat((rows["vector"] @ vector) * rows["scale"], starts)
        closeness.update(zip(keys, best.tolist(), strict=True))
    return heapq.nlargest(limit, closeness, key=closeness.__getitem__)


def _rows(packed: bytes) -> "np.ndarray":
    import numpy as np

    return np.frombuffer(packed, _ROW)
