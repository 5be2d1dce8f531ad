"""What we send fits each vendor's own SDK types, and each refusal is sorted by its cost."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from google.genai._gaos.types.interactions import CreateAgentInteraction, CreateModelInteraction
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
from perplexity.generated.api import ResponsesRequestInput
from pydantic import BaseModel, TypeAdapter

from research.providers.contract import (
    NO_TOOLS,
    ContextServer,
    File,
    MaybeStarted,
    NotStarted,
    Refused,
    Request,
    Task,
    Tools,
)
from research.providers.description import Connection, Feature
from research.providers.registry import PROVIDERS

PAID = [each for each in PROVIDERS.values() if each.vendor.key_names]
FILES = (File("a.pdf", "application/pdf", b"%PDF-1.7"), File("b.png", "image/png", b"\x89PNG"))
SERVER = ContextServer("https://notes.example/mcp/context", "secret", ("search_notes",))


def requests_for(provider):
    model = provider.model
    yield Request(Task.RESEARCH, model, "A brief")
    yield Request(Task.ANSWER, provider.vendor.answer_model, "A question", NO_TOOLS)
    if Feature.ATTACHMENTS in provider.features:
        yield Request(Task.RESEARCH, model, "With files", files=FILES)
    if provider.is_background:
        yield Request(Task.RESEARCH, model, "Notes only", NO_TOOLS, SERVER)
        yield Request(
            Task.RESEARCH, model, "Together", Tools(file_stores=("fileSearchStores/a",)), SERVER
        )
        yield Request(Task.ANSWER, provider.vendor.answer_model, "Why?", NO_TOOLS, previous_id="x")
    if Feature.PLANS in provider.features:
        yield Request(Task.PLAN, model, "Refine", Tools(charts=False), previous_id="x")


def fits_the_sdk(vendor, body):
    typed_dicts = {
        "openai": ResponseCreateParamsNonStreaming,
        "anthropic": MessageCreateParamsNonStreaming,
    }
    if vendor in typed_dicts:  # their validation drops unknown keys
        adapter = TypeAdapter(typed_dicts[vendor])
        return json.loads(json.dumps(adapter.validate_python(body), default=list)) == body
    gemini = CreateAgentInteraction if "agent" in body else CreateModelInteraction
    return all_declared(
        (gemini if vendor == "gemini" else ResponsesRequestInput).model_validate(body)
    )


def all_declared(value):
    """These models keep unknown keys as extras, and wrap unknown variants."""
    if isinstance(value, BaseModel):
        is_known = not value.model_extra and "Unknown" not in type(value).__name__
        return is_known and all(all_declared(field) for _, field in value)
    return all(map(all_declared, value)) if isinstance(value, list) else True


@pytest.mark.parametrize("provider", PAID, ids=lambda provider: provider.id)
def test_every_request_validates_against_the_vendors_types(provider):
    for request in requests_for(provider):
        body = provider.connect(Connection(key="k")).body(request)

        assert fits_the_sdk(provider.vendor.id, body)
        assert not fits_the_sdk(provider.vendor.id, body | {"misspelt": 1})


def test_the_deep_agent_is_never_sent_an_empty_tool_list():
    client = PROVIDERS["gemini-deep-research"].connect(Connection(key="k"))

    assert len(client.body(Request(Task.RESEARCH, "a", "text"))["tools"]) == 3
    with pytest.raises(Refused):
        client.body(Request(Task.RESEARCH, "a", "text", NO_TOOLS))


@pytest.mark.parametrize(
    ("status", "body", "error", "code"),
    [
        (400, [{"error": {"code": 400, "message": "API key not valid."}}], Refused, "bad_key"),
        (
            400,
            {"error": {"code": 400, "details": [{"reason": "API_KEY_INVALID"}]}},
            Refused,
            "bad_key",
        ),
        (
            400,
            {"error": {"code": "failed_precondition", "message": "No billing."}},
            Refused,
            "billing",
        ),
        (400, {"error": {"code": "parameter_unknown", "message": "What?"}}, Refused, "refused"),
        (402, {"error": {"code": "payment_required"}}, Refused, "billing"),
        (403, "<html>Forbidden</html>", Refused, "forbidden"),
        (429, {"error": {"code": "insufficient_quota"}}, Refused, "billing"),
        (429, {"error": {"code": "quota_exceeded"}}, NotStarted, "rate_limited"),
        (409, {"error": {"code": "aborted"}}, MaybeStarted, "http_409"),
        (503, "upstream connect error", MaybeStarted, "http_503"),
        (307, "", MaybeStarted, "http_307"),
    ],
)
def test_each_error_shape_is_sorted_by_whether_a_run_may_have_started(
    sim, status, body, error, code
):
    sim.refuse(status, body, headers={"Location": sim.gemini_url + "/interactions"})
    client = PROVIDERS["gemini-deep-research"].connect(Connection(sim.gemini_url, "k"))

    with pytest.raises(error) as raised:
        client.create(Request(Task.RESEARCH, "deep-research-preview-04-2026", "A brief"))

    assert (raised.value.code, len(sim.creates)) == (code, 1)


def test_the_key_travels_in_a_header_and_a_lone_surrogate_cannot_spoil_a_report():
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append((self.path, self.headers["x-goog-api-key"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(
                rb'{"status": "completed", "outputs": [{"type": "text", "text": "a\ud83db"}]}'
            )

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request).start()
        connection = Connection(f"http://127.0.0.1:{server.server_port}/v1beta", "k3y")
        outcome = PROVIDERS["gemini-deep-research"].connect(connection).poll("a/b?c")

    assert (seen, outcome.content.text) == ([("/v1beta/interactions/a%2Fb%3Fc", "k3y")], "a?b")
