"""What the engine may ask of a language model."""

import threading
from dataclasses import dataclass, field
from typing import Any, Protocol

from language.translation import gettext as _


@dataclass(frozen=True)
class Prompt:
    """`max_tokens` bounds the answer, and a model that thinks first may be given more."""

    instructions: str
    material: str = field(repr=False)
    max_tokens: int
    schema: dict[str, Any] | None = None  # a server may ignore it, so the answer is validated too
    is_private: bool = False


@dataclass(frozen=True)
class Completion:
    """`text` is never empty, and holds none of the model's thinking."""

    text: str = field(repr=False)
    input_tokens: int = 0
    output_tokens: int = 0
    is_cut: bool = False  # it stopped at `max_tokens`


class ModelFailed(Exception):
    """The cause as a sentence for a report's reader, and the `cure` as one for an operator.

    Neither quotes the server, whose errors can hold the prompt or an account's id.
    """

    never_left = False  # it is certain that no server got the prompt
    billed_tokens: int | None = None  # None where that is not known

    def __init__(self, cause: str, cure: str = "", *, may_pass: bool = False) -> None:
        super().__init__(cause)
        self.cure = cure
        self.may_pass = may_pass  # whether asking again could work

    @property
    def with_cure(self) -> str:
        return (
            f"{self} " + _("For an operator: %(cure)s") % {"cure": self.cure}
            if self.cure
            else str(self)
        )


class NoConnection(ModelFailed):
    """Nothing of this request was sent."""


class RateLimited(ModelFailed):
    """The server asks for patience: for `seconds`, or 0 if it named no time."""

    def __init__(self, seconds: float) -> None:
        super().__init__(
            _("The model server is getting too many requests."),
            _("Raise the account's rate limit, or lower LLM_CONCURRENCY."),
            may_pass=True,
        )
        self.seconds = seconds


class PromptTooLong(ModelFailed):
    """The server refused the prompt or cut it. `context_tokens` is its limit, where it gave one."""

    def __init__(self, context_tokens: int | None = None) -> None:
        super().__init__(
            _("The prompt was longer than the model's context."),
            _("Set LLM_CONTEXT_TOKENS to the context length that the server really has."),
        )
        self.context_tokens = context_tokens


class Model(Protocol):
    def name(self) -> str:
        """The model's id. Raises only `ModelFailed`."""

    def context_tokens(self) -> int:
        """How many tokens a prompt and its answer may have together. Never raises."""

    def complete(self, prompt: Prompt, stop: threading.Event | None = None) -> Completion:
        """One request, which is dropped as soon as `stop` is set. Raises only `ModelFailed`."""
