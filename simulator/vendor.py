"""Create, poll, cancel and delete, which differ between vendors only in their wording."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any

from simulator.backend import Backend
from simulator.faults import Fault
from simulator.runs import Run
from simulator.wire import BAD_KEY, Answer, Json, NoAnswer, Refusal, Reply, Request

GARBAGE = Reply("<html><body><h1>Please try again later</h1></body></html>")
ERRORS = {
    400: ("invalid_request", "The request was not accepted."),
    401: ("authentication", "The API key is missing or not valid."),
    402: ("payment_required", "The account has no balance left."),
    403: ("permission_denied", "The caller may not do this."),
    404: ("not_found", "There is nothing at this address."),
    429: ("rate_limit_exceeded", "Too many requests. Slow down."),
    500: ("api_error", "Something went wrong on the server."),
    501: ("unimplemented", "This method is not implemented."),
    503: ("service_unavailable", "The service is unavailable."),
    504: ("deadline_exceeded", "The server ran out of time."),
}
POLL_ERRORS = {Fault.POLL_500: 500, Fault.POLL_403: 403, Fault.POLL_429: 429}
POLL_FAULTS = (*POLL_ERRORS, Fault.POLL_GARBAGE, Fault.POLL_HANGS, Fault.UNKNOWN_STATUS)
LOST_REPLIES = (
    Fault.CREATE_HANGS,
    Fault.CREATE_RESETS,
    Fault.CREATE_500,
    Fault.CREATE_NO_ID,
    Fault.CREATE_GARBAGE,
)


def usual_refusal(status: int) -> Refusal:
    return Refusal(status, *ERRORS.get(status, ERRORS[400 if status < 500 else 500]))


class Vendor(ABC):
    name: str
    prefix: str
    collection: str

    def __init__(self, backend: Backend) -> None:
        self.backend = backend

    @abstractmethod
    def read(self, body: Json) -> Run:
        """The run that this create request asks for. Raises `Refusal` as the vendor would."""

    @abstractmethod
    def describe(self, run: Run, status: str) -> Json: ...

    @abstractmethod
    def error(self, refusal: Refusal) -> Any: ...

    @abstractmethod
    def models(self) -> Json: ...

    def check_headers(self, request: Request) -> None:
        if request.bearer in ("", BAD_KEY):
            raise usual_refusal(401)

    def answer(self, request: Request) -> Answer:
        try:
            return self.route(request, request.path.removeprefix(self.prefix).split("/")[1:])
        except Refusal as refusal:
            return Reply(self.error(refusal), refusal.status)

    def route(self, request: Request, path: list[str]) -> Answer:
        if (request.method, path) == ("POST", [self.collection]):
            return self.create(request)
        self.check_headers(request)
        match request.method, path:
            case "GET", ["models"]:
                return Reply(self.models())
            case "GET", [self.collection, run_id]:
                return self.poll(self.backend.find(self.name, run_id), request)
            case "POST", [self.collection, run_id, "cancel"]:
                return self.cancel(self.backend.find(self.name, run_id))
            case "DELETE", [self.collection, run_id]:
                return self.delete(self.backend.find(self.name, run_id))
        raise usual_refusal(404)

    def create(self, request: Request) -> Answer:
        body = request.json()
        with self.backend.lock:
            self.backend.creates.append(body)
        if ordered := self.backend.refusals.take(self.name):
            usual = self.error(usual_refusal(ordered.status))
            return replace(ordered, body=usual) if ordered.body is None else ordered
        self.check_headers(request)
        run = self.read(body)
        if self.backend.take(self.name, Fault.RATE_LIMITED):
            raise usual_refusal(429)
        run = self.start(run)
        match self.backend.take(self.name, *LOST_REPLIES):
            case Fault.CREATE_HANGS:
                return NoAnswer(self.backend.ticks())
            case Fault.CREATE_RESETS:
                return NoAnswer()
            case Fault.CREATE_500:
                raise usual_refusal(500)
            case Fault.CREATE_NO_ID:
                return Reply({"status": "in_progress"})
            case Fault.CREATE_GARBAGE:
                return GARBAGE
        return self.accept(run)

    def start(self, run: Run) -> Run:
        self.backend.start(run)
        return run

    def accept(self, run: Run) -> Answer:
        return Reply(self.show(run, "queued" if run.background else run.status))

    def show(self, run: Run, status: str) -> Json:
        over = status not in ("queued", "in_progress")
        run.shown_over |= over
        if over and isinstance(run.script, dict) and not run.cancelled:
            return run.script | {"id": run.id}
        return self.describe(run, status)

    def poll(self, run: Run, request: Request) -> Answer:
        fault = self.backend.take(self.name, *POLL_FAULTS)
        with self.backend.lock:
            status = run.status
            run.polls += 1
            if fault is None and status != "in_progress":
                run.polls_since_end += 1
        match fault:
            case None:
                return Reply(self.show(run, status))
            case Fault.POLL_GARBAGE:
                return GARBAGE
            case Fault.POLL_HANGS:
                return NoAnswer(self.backend.ticks())
            case Fault.UNKNOWN_STATUS:
                return Reply(self.describe(run, "in_progress") | {"status": "pondering"})
        raise usual_refusal(POLL_ERRORS[fault])

    def cancel(self, run: Run) -> Answer:
        if run.status not in ("in_progress", "cancelled"):
            raise Refusal(400, "failed_precondition", "Only a running job can be cancelled.")
        fault = self.backend.take(self.name, Fault.CANCEL_500, Fault.CANCEL_IGNORED)
        if fault is not Fault.CANCEL_IGNORED:
            self.backend.end(run, cancelled=True)
        if fault is Fault.CANCEL_500:
            raise usual_refusal(500)
        return Reply(self.show(run, run.status))

    def delete(self, run: Run) -> Answer:
        if self.backend.take(self.name, Fault.DELETE_501):
            raise usual_refusal(501)
        # Deleting does not cancel: the run goes on, out of reach.
        run.deleted = True
        return Reply({"id": run.id, "deleted": True})
