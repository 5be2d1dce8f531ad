"""Two small local models: one gives a text's meaning as a vector, one judges a sentence.

Importing this package loads no numerical library. The models run in a child process.
"""

from language.models.calls import Entailment, Unavailable, embed, entail, stop
from language.models.catalogue import DIMENSIONS, EMBEDDING_ID
from language.models.fetching import NotFetched, State, fetch, keep_fetching, state
from language.models.place import configure, ready

__all__ = [
    "DIMENSIONS",
    "EMBEDDING_ID",
    "Entailment",
    "NotFetched",
    "State",
    "Unavailable",
    "configure",
    "embed",
    "entail",
    "fetch",
    "keep_fetching",
    "ready",
    "state",
    "stop",
]
