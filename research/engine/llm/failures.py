"""What a model server's error means, in our own words."""

import re

from language.translation import gettext as _
from language.translation import gettext_noop
from research.engine.llm.contract import ModelFailed, PromptTooLong, RateLimited
from research.engine.llm.transport import Reply
from research.providers.http import error_words
from research.providers.replies import count, mapping, objects, text

CHECK_ADDRESS = gettext_noop(
    "Check that LLM_BASE_URL is the chat server's address, up to and including /v1."
)
DAY = 86_400  # in seconds
SEE_LOG = gettext_noop("Look at the model server's log.")

_TOO_LONG = re.compile(
    r"context[ _](?:length|size|window|limit)|maximum model length|max_model_len|n_ctx"
    r"|(?:prompt|input) (?:is )?too long"
)
_LIMIT = re.compile(
    r"(?:context (?:length|size|window)|model length|n_ctx|tokens >)"
    r"(?: is| of| only|[ :(=])*(\d[\d,]{2,10})"
)
_PER_MINUTE = re.compile(r"request too large.*\blimit:? (\d{3,9})\b")
_WAIT = re.compile(r"(?:retry|try again) (?:in|after) ((?:\d{1,9}(?:\.\d+)? ?[a-z]+ ?)+)")
_SPAN = re.compile(r"([\d.]+) ?(ms|milli|s|m|h)")
_SECONDS = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600}


class Error:
    """The error in a reply. Its words are only searched, and never passed on."""

    def __init__(self, status: int, error: object, retry_after: float | None = None) -> None:
        fields = mapping(error)
        self.status = (count(fields.get("code")) or 500) if status == 200 else status
        self.context_tokens = count(fields.get("n_ctx"))
        relayed = mapping(fields.get("metadata")).get("raw")  # OpenRouter's provider said this
        parts = [error, relayed, *(fields.get(name) for name in ("type", "code", "param"))]
        for detail in objects(fields.get("details")):  # Gemini's
            parts += [each.get("quotaId") for each in objects(detail.get("violations"))]
            parts += [f"retry in {delay}"] if (delay := text(detail.get("retryDelay"))) else []
        self.words = " ".join(map(error_words, parts)).lower()
        self.wait = _wait_in(self.words) if retry_after is None else min(max(0, retry_after), DAY)

    def says(self, pattern: str) -> bool:
        return re.search(pattern, self.words) is not None

    def is_about_context(self) -> bool:
        is_other = self.status in (401, 402, 403, 429) or self.says("memory|failed to load")
        return not is_other and (self.status == 413 or _TOO_LONG.search(self.words) is not None)

    def is_exhausted_cap(self) -> bool:
        """OpenAI's way to say that a model thought until it had no room for an answer."""
        return self.status == 400 and self.says("could not finish the message|output limit was")

    def failure(self) -> ModelFailed:
        if allowance := _PER_MINUTE.search(self.words):  # no wait would let this prompt through
            return PromptTooLong(int(allowance[1]))
        if self.is_about_context():
            stated = _LIMIT.search(self.words)
            limit = self.context_tokens or (int(stated[1].replace(",", "")) if stated else 0)
            return PromptTooLong(limit or None)
        if self.status == 401 or self.says("api key not valid|invalid_api_key"):
            return ModelFailed(
                _("The model server did not accept the key."), _("Check LLM_API_KEY.")
            )
        if self.status == 402 or self.says("insufficient_quota|credit balance"):
            return ModelFailed(
                _("The account at the model server has run out of credit."),
                _("Add credit to the account that LLM_API_KEY belongs to."),
            )
        if self.status == 403:
            return ModelFailed(
                _("The model server did not allow the request."),
                _(
                    "Check that LLM_API_KEY may use this model, and that the server accepts "
                    "requests from this machine."
                ),
            )
        if self.status == 429 and self.says("per-?day"):  # Gemini names a short wait even then
            return ModelFailed(
                _("The account's daily allowance at the model server is used up."),
                _("Try again tomorrow, or raise the account's limit."),
            )
        if self.status == 429 or (self.status in (503, 529) and self.wait is not None):
            return RateLimited(self.wait or 0)
        if self.says("data policy"):
            return ModelFailed(
                _("No host of this model promises not to keep what it is sent."),
                _("Set LLM_MODEL to a model with a host that does not collect data."),
            )
        if self.says("more system memory|out of memory|insufficient system resources"):
            return ModelFailed(
                _("The model server has too little memory for the model."),
                _("Choose a smaller model, or give the server a shorter context length."),
            )
        if self.status >= 500 or self.status in (408, 409):
            cause = _("The model server failed.")
            if self.says(r"\bloading model"):
                cause = _("The model server is still loading the model.")
            return ModelFailed(cause, _(SEE_LOG), may_pass=True)
        if self.says("not a valid model|invalid model|no models? loaded|model_not_found") or (
            self.status == 404 and self.says("model|no endpoints")
        ):
            return ModelFailed(
                _("The model server does not have the model."),
                _(
                    "Set LLM_MODEL to a model that the server lists. With Ollama, fetch it "
                    "first with `ollama pull`."
                ),
            )
        if self.status < 400 or self.status in (404, 405):
            cure = " ".join([_(CHECK_ADDRESS), _("Check LLM_MODEL too.")])
            return ModelFailed(_("No chat server answered at the model's address."), cure)
        return ModelFailed(
            _("The model server refused the request (HTTP %(status)s).") % {"status": self.status},
            _(SEE_LOG),
        )


def error_in(reply: Reply) -> Error | None:
    """OpenRouter sends its status before the model starts, so its errors can come with 200."""
    data = mapping(reply.data[0] if isinstance(reply.data, list) and reply.data else reply.data)
    choice = next(iter(objects(data.get("choices"))), {})
    error = data.get("error") or choice.get("error")
    if reply.status == 200 and not error and choice.get("finish_reason") != "error":
        return None
    if "unexpected endpoint" in text(error).lower():  # LM Studio's 404, which it sends with 200
        return Error(404, "")
    error = error or (str(data["detail"]) if "detail" in data else data)
    return Error(reply.status, error, reply.retry_after)


def _wait_in(words: str) -> float | None:
    """Such as "retry in 18.9s" or "try again in 1m30s"."""
    spans = _SPAN.findall(said[1]) if (said := _WAIT.search(words)) else []
    return sum(float(number) * _SECONDS[unit] for number, unit in spans) if spans else None
