"""Anthropic's Messages API. A citation has no offsets: it covers its whole text block."""

import secrets

from simulator.faults import Fault
from simulator.runs import Run, RunKind
from simulator.turns import texts_in
from simulator.vendor import Vendor, usual_refusal
from simulator.wire import (
    BAD_KEY,
    Answer,
    Json,
    Refusal,
    Reply,
    Request,
    invalid,
    objects,
    require,
    require_known,
    string,
    strings,
)
from simulator.writing.compose import compose
from simulator.writing.draft import Claim, claims_of, sources_of

MODELS = ("claude-sonnet-5-6", "claude-opus-5-6")
VERSIONS = ("2023-06-01", "2026-10-21")
PARAMETERS = {
    *("model", "max_tokens", "messages", "system", "tools", "tool_choice", "thinking", "stream"),
    *("metadata", "output_config", "service_tier", "stop_sequences", "cache_control"),
}
BLOCKS = ("document", "image", "thinking", "server_tool_use", "web_search_tool_result")
SEARCH_TOOLS = ("web_search_20250305", "web_search_20260209", "web_search_20260318")
DOMAIN_LISTS = ("allowed_domains", "blocked_domains")
STOP_REASONS = {"completed": "end_turn", "failed": "refusal", "requires_action": "tool_use"}
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}


class Anthropic(Vendor):
    name = "anthropic"
    prefix = "/anthropic/v1"
    collection = "messages"

    def check_headers(self, request: Request) -> None:
        if (request.headers.get("x-api-key") or request.bearer) in ("", BAD_KEY):
            raise usual_refusal(401)
        version = request.headers.get("anthropic-version")
        require(version in VERSIONS, "The anthropic-version header is missing or not valid.")

    def error(self, refusal: Refusal) -> Json:
        kind = ERROR_TYPES.get(refusal.status, "api_error")
        return {"type": "error", "error": {"type": kind, "message": refusal.message}}

    def models(self) -> Json:
        common = {"type": "model", "created_at": "2026-01-01T00:00:00Z"}
        listed = [{"id": model, "display_name": model, **common} for model in MODELS]
        return {"data": listed, "has_more": False, "first_id": MODELS[0], "last_id": MODELS[-1]}

    def read(self, body: Json) -> Run:
        require_known(body, PARAMETERS)
        require(not body.get("stream"), "The simulator does not stream this API.")
        require(isinstance(body.get("max_tokens"), int), "'max_tokens' is required.")
        model = string(body, "model")
        if not model.startswith("claude-"):
            raise Refusal(404, "model_not_found", f"model: {model}")
        messages = objects(body.get("messages"), "messages")
        require(messages, "'messages' must not be empty.")
        for message in messages:
            require(message.get("role") in ("user", "assistant"), "A role is not valid.")
        tools = objects(body.get("tools"), "tools")
        for tool in tools:
            known = tool.get("type") in SEARCH_TOOLS and tool.get("name") == "web_search"
            require(known, f"The tool '{tool.get('type')}' is not supported.")
            lists = [name for name in DOMAIN_LISTS if tool.get(name) is not None]
            require(len(lists) < 2, "Give 'allowed_domains' or 'blocked_domains', not both.")
            for name in lists:
                strings(tool[name], name)
        texts = texts_in(messages, "messages", BLOCKS) + texts_in(body.get("system"), "system", ())
        return Run(
            vendor=self.name,
            kind=RunKind.SEARCH if tools else RunKind.ANSWER,
            model=model,
            body=body,
            text="\n".join(texts),
            stored=False,
            web_enabled=bool(tools),
        )

    def start(self, run: Run) -> Run:
        if run.body["messages"][-1]["role"] == "user":
            return super().start(run)
        return self._paused_run(run.body)

    def accept(self, run: Run) -> Answer:
        if not (run.web_enabled and self.backend.take(self.name, Fault.PAUSE_TURN)):
            return super().accept(run)
        blocks = _search(run, [])
        run.paused_turns += blocks
        return Reply(_message(run, "pause_turn") | {"content": blocks})

    def describe(self, run: Run, status: str) -> Json:
        reply = _message(run, STOP_REASONS.get(status, "max_tokens"))
        if not run.shows_text(status):
            return reply | {"content": []}
        claims = claims_of(compose(run))
        if Fault.UNKNOWN_SHAPE in run.faults:
            return reply | {"result": {"document": "".join(claim.text for claim in claims)}}
        search = _search(run, claims) if run.web_enabled else []
        return reply | {"content": search + [_text_block(claim) for claim in claims]}

    def _paused_run(self, body: Json) -> Run:
        """The run that this request continues. Any other closing assistant turn is a prefill."""
        returned: list[Json] = []
        for message in reversed(body["messages"]):
            if message["role"] == "user" or not isinstance(message.get("content"), list):
                break
            returned = message["content"] + returned
        with self.backend.lock:
            for run in reversed(self.backend.runs):
                if returned and run.paused_turns == returned:
                    same_tools = body.get("tools") == run.body["tools"]
                    require(same_tools, "A paused turn must be continued with the same tools.")
                    return run
        raise invalid("End with a user message, or with the paused content unchanged.")


def _message(run: Run, stop_reason: str) -> Json:
    read, written = run.tokens
    searches = {"web_search_requests": int(run.web_enabled), "web_fetch_requests": 0}
    return {
        "id": run.id,
        "type": "message",
        "role": "assistant",
        "model": run.model,
        "stop_reason": stop_reason,
        "stop_sequence": None,
        "usage": {"input_tokens": read, "output_tokens": written, "server_tool_use": searches},
    }


def _search(run: Run, claims: list[Claim]) -> list[Json]:
    use_id = f"srvtoolu_{secrets.token_hex(12)}"
    found: Json | list[Json] = [
        {"type": "web_search_result", "url": s.url, "title": s.title, "encrypted_content": "c2lt"}
        for s in sources_of(claims)
    ]
    if Fault.SEARCH_ERROR in run.faults:
        found = {"type": "web_search_tool_result_error", "error_code": "unavailable"}
    query = {"query": run.topic}
    return [
        {"type": "server_tool_use", "id": use_id, "name": "web_search", "input": query},
        {"type": "web_search_tool_result", "tool_use_id": use_id, "content": found},
    ]


def _text_block(claim: Claim) -> Json:
    citations = [
        {
            "type": "web_search_result_location",
            "url": source.url,
            "title": source.title,
            "cited_text": "A simulated passage.",
            "encrypted_index": "c2lt",
        }
        for source in claim.sources
    ]
    return {"type": "text", "text": claim.text, "citations": citations or None}
