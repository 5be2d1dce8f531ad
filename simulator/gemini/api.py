"""Google's Interactions API."""

from typing import Any

from simulator.gemini import replies, requests
from simulator.gemini.stream import open_stream
from simulator.runs import Run
from simulator.vendor import Vendor, usual_refusal
from simulator.wire import BAD_KEY, Answer, Json, Refusal, Reply, Request

MODELS = ("gemini-3.8-flash", "gemini-3.5-flash-lite", *requests.AGENTS)
KEY_INVALID = "API_KEY_INVALID"


class Gemini(Vendor):
    name = "gemini"
    prefix = "/v1beta"
    collection = "interactions"

    def check_headers(self, request: Request) -> None:
        key = request.headers.get("x-goog-api-key", "").strip()
        if not key:
            raise usual_refusal(401)
        if key == BAD_KEY:
            raise Refusal(400, KEY_INVALID, "API key not valid.")

    def error(self, refusal: Refusal) -> Any:
        if refusal.code != KEY_INVALID:
            return {"error": {"code": refusal.code, "message": refusal.message}}
        # A bad key is turned away by Google's gateway, which has an older format of its own.
        reason = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": KEY_INVALID}
        error = {"code": 400, "status": "INVALID_ARGUMENT", "message": refusal.message}
        return [{"error": error | {"details": [reason]}}]

    def models(self) -> Json:
        return {"models": [{"name": f"models/{model}", "displayName": model} for model in MODELS]}

    def read(self, body: Json) -> Run:
        return requests.read(body)

    def describe(self, run: Run, status: str) -> Json:
        return replies.interaction(run, status)

    def accept(self, run: Run) -> Answer:
        if run.body.get("stream"):
            return open_stream(self.backend, run, None)
        return Reply(replies.receipt(run)) if run.background else super().accept(run)

    def poll(self, run: Run, request: Request) -> Answer:
        if request.query.get("stream") == "true":
            return open_stream(self.backend, run, request.query.get("last_event_id"))
        return super().poll(run, request)
