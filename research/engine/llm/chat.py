"""A model behind any server that speaks OpenAI's chat completions."""

import threading
from contextlib import suppress
from dataclasses import replace

from language.translation import gettext as _
from research.engine.llm import answers, discovery, request, tokens, truncation
from research.engine.llm.answers import Answer
from research.engine.llm.contract import Completion, ModelFailed, Prompt, PromptTooLong
from research.engine.llm.discovery import Software
from research.engine.llm.failures import error_in
from research.engine.llm.transport import Client, Server

__all__ = ["Chat", "Server"]

THINKING_TOKENS = 8192  # the most that is added to `max_tokens` for a model that thinks


class Chat:
    """Keep one for each server, since it remembers what it learns.

    Threads may share it. Each thing that it remembers is replaced whole, so a race costs at most
    one repeated question, and no thread waits for another's request.
    """

    def __init__(self, server: Server) -> None:
        self.server = server
        self._name = server.model
        self._software: Software | None = None
        self._context: int | None = None
        self._has_no_context = False
        self._quirks = request.Quirks()
        self._thinks = False
        self._assumed = server.context_tokens or discovery.assumed_context(server.base_url)

    def name(self) -> str:
        return self._find_name(Client(self.server))

    def knock(self) -> None:
        discovery.knock(Client(self.server))

    def context_tokens(self) -> int:
        return self.server.context_tokens or self.stated_context() or self._assumed

    def stated_context(self) -> int | None:
        """What the server says, whatever the setting. Never raises."""
        return self._find_context(Client(self.server))

    def complete(self, prompt: Prompt, stop: threading.Event | None = None) -> Completion:
        client = Client(self.server, stop)
        try:
            return self._complete(client, prompt)
        except ModelFailed as failure:
            failure.never_left = not client.prompt_may_have_left
            failure.billed_tokens = 0 if failure.never_left else client.billed_tokens
            raise

    def _complete(self, client: Client, prompt: Prompt) -> Completion:
        ask = self._ask_a_thinker if (thinks := self._thinks) else self._ask
        replies = [ask(client, prompt)]
        if not thinks and self._lacked_room(prompt, replies[0]):
            self._thinks = True
            replies.append(self._ask_a_thinker(client, prompt))
        answer = replies[-1] if replies[-1].text else replies[0]
        if not answer.text and answer.has_thought:
            raise ModelFailed(
                _("The model used all of its room for thinking, and gave no answer."),
                _(
                    "Give the server a longer context, or set LLM_MODEL to a model that "
                    "thinks less."
                ),
            )
        if not answer.text:
            cure = _("If this goes on, set LLM_MODEL to another model.")
            raise ModelFailed(_("The model gave an empty answer."), cure, may_pass=True)
        return Completion(
            answer.text,
            sum(each.input_tokens for each in replies),
            sum(each.output_tokens for each in replies),
            answer.is_cut,
        )

    def _lacked_room(self, prompt: Prompt, answer: Answer) -> bool:
        """Half of a JSON object is of no use, and an unknown server may hide all thinking."""
        if answer.is_cut and prompt.schema and self._software == Software.OTHER:
            return True
        return answer.has_thought and (answer.is_cut or not answer.text)

    def _ask_a_thinker(self, client: Client, prompt: Prompt) -> Answer:
        """Thinking counts against the cap, and not every model lets it be turned off.

        Only the server's own word limits the room at first, since most have more than we assume.
        """
        stated = self._find_context(client)
        try:
            return self._ask(client, _with_room_to_think(prompt, stated), thinks=True)
        except PromptTooLong:
            if stated:
                raise
        roomy = _with_room_to_think(prompt, self._context or self._assumed)
        return self._ask(client, roomy, thinks=True)

    def _ask(self, client: Client, prompt: Prompt, *, thinks: bool = False) -> Answer:
        """It sends again only after a refusal, which no server charges for."""
        name, software = self._find_name(client), self._identify(client, prompt)
        quirks = known = self._quirks
        billed = client.billed_tokens
        while True:
            body = request.build(prompt, name, software, quirks, thinking_off=thinks)
            client.billed_tokens = None
            reply = client.send_prompt(body)
            if not (error := error_in(reply)) or error.is_exhausted_cap():
                break
            if 400 <= reply.status < 500:
                client.billed_tokens = billed
            if not (adapted := request.adapt(quirks, body, error)):
                failure = error.failure()
                if isinstance(failure, PromptTooLong):
                    self._context = failure.context_tokens or self._context
                raise failure
            quirks = adapted
        if quirks != known:  # only an answer proves that the right field was blamed
            self._quirks = quirks
        if error:  # the work was done, though the reply does not count it
            answer = Answer("", tokens.size(prompt), request.cap(body), True, True)
        else:
            answer = answers.read(reply.data)
        if billed is not None and answer.input_tokens:
            client.billed_tokens = billed + answer.input_tokens + answer.output_tokens
        if not error:
            self._raise_if_cut(client, prompt, answer.input_tokens)
        return answer

    def _raise_if_cut(self, client: Client, prompt: Prompt, counted: int) -> None:
        if counted < truncation.MIN_COUNT:
            return
        remembered = self._context
        stated = self._find_context(client)
        if not truncation.is_suspect(prompt, counted, stated):
            return
        if remembered:  # the server may have been restarted with another length
            stated = self._find_context(client, afresh=True)
        if truncation.was_cut(prompt, counted, stated, self._assumed):
            raise PromptTooLong(stated or counted)

    def _find_name(self, client: Client) -> str:
        if not self._name:
            listed = discovery.list_models(client)
            if len(listed) != 1:
                raise ModelFailed(
                    _("No model has been chosen."),
                    _("Set LLM_MODEL, since the server lists %(count)s models.")
                    % {"count": len(listed)}
                    + (
                        ""
                        if listed
                        else " " + _("With Ollama, fetch one first with `ollama pull`.")
                    ),
                )
            self._name = listed[0]
        return self._name

    def _identify(self, client: Client, prompt: Prompt | None = None) -> Software:
        """A public prompt goes ahead even if the server's other routes fail.

        A private one does not, since the server might be a relay to OpenRouter, which would then
        not be told to keep it from hosts that collect data.
        """
        try:
            self._software = self._software or discovery.identify(client)
        except ModelFailed:
            if prompt is None or prompt.is_private:
                raise
        return self._software or Software.OTHER

    def _find_context(self, client: Client, *, afresh: bool = False) -> int | None:
        if afresh or not (self._context or self._has_no_context):
            with suppress(ModelFailed):
                software = self._identify(client)
                found = discovery.find_context(client, software, self._find_name(client))
                self._context = found or self._context
                self._has_no_context = software == Software.OTHER and not found
        return self._context


def _with_room_to_think(prompt: Prompt, context: int | None) -> Prompt:
    spare = context - tokens.size(prompt) - prompt.max_tokens if context else THINKING_TOKENS
    return replace(prompt, max_tokens=prompt.max_tokens + max(0, min(spare, THINKING_TOKENS)))
