"""A chat server on loopback whose answers a test scripts. It imports no Django."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler

from research.engine import opinions
from tests.loopback import LoopbackServer

PURPOSES = {
    "Plan research": "plan",
    "Outline a research": "plan",
    "Choose actions": "trial",
    "You lead": "drive",
    "Follow the": "review",
}


@dataclass(frozen=True)
class Call:
    instructions: str
    material: str
    max_tokens: int

    @property
    def purpose(self):
        if opinions.SAMPLE in self.material:
            return "sample"
        return next((v for k, v in PURPOSES.items() if self.instructions.startswith(k)), "write")

    @property
    def passages(self):
        """Their texts, in the order of their numbers, which puts the best first."""
        found = re.findall(r"^\[(\d+)\] .*\n(.+)", self.material, re.MULTILINE)
        return dict(sorted((int(number), text) for number, text in found))

    def number_of(self, words):
        return next(number for number, text in self.passages.items() if words in text)

    def id_of(self, words):
        """That of the result, link or passage with these words, in a prompt for the driver."""
        before = self.material[: self.material.rindex(words)]
        return re.findall(r"\b[rp]\d+\b", before)[-1]


def turn(*actions, notes=""):
    """Each action is a tool, and then its id and its text as far as it has any."""
    listed = [dict(zip(("tool", "id", "text"), each, strict=False)) for each in actions]
    return json.dumps({"notes": notes, "actions": listed})


def diligent(call):
    """Drives a run: it opens each new result, and keeps each passage that it is shown."""
    results = call.material.partition("<results>")[2]
    opens = [("open", id) for id in re.findall(r"^r\d+", results, re.MULTILINE)]
    keeps = [("keep", "s1", id) for id in re.findall(r"^\[(p\d+)\]", results, re.MULTILINE)]
    return turn(*opens, *keeps, *([] if opens else [("finish",)]))


def faithful(call):
    """Plans nothing of its own, and repeats the first sentence of each passage."""
    if call.purpose == "drive":
        return diligent(call)
    if call.purpose == "sample":
        [verdict] = (v for said, v in opinions.SAMPLE_VERDICTS.items() if said in call.material)
        return json.dumps({"verdict": verdict, "passage": 1})
    if call.purpose != "write":
        return "{}"
    if not call.passages:  # the opening, which is shown the sections
        return re.search(r"^[^#<\n].*?\[\d+\]\.", call.material, re.MULTILINE)[0]
    sentences = (f"{text.split('. ')[0].rstrip('.')} [{n}]." for n, text in call.passages.items())
    return " ".join(sentences)


class ModelServer(LoopbackServer):
    """`script` maps a purpose to an answer, or to a function that makes one from the call.

    An answer is the model's text, or an HTTP status with its JSON.
    """

    def __init__(self):
        super().__init__(_Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.calls, self.finish_reason = {}, [], "stop"

    @property
    def received(self):
        return "\n".join(call.material for call in self.calls)

    def asked_to(self, purpose):
        return [call for call in self.calls if call.purpose == purpose]

    def answer(self, body):
        instructions, material = (message["content"] for message in body["messages"])
        self.calls.append(call := Call(instructions, material, body["max_tokens"]))
        answer = self.script.get(call.purpose, faithful)
        answer = answer(call) if callable(answer) else answer
        if isinstance(answer, tuple):
            return answer
        choice = {"message": {"content": answer}, "finish_reason": self.finish_reason}
        usage = {"prompt_tokens": len(instructions + material) // 3, "completion_tokens": 20}
        return 200, {"choices": [choice], "usage": usage}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(404, {})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_chat = self.path == "/v1/chat/completions"
        self._send(*(self.server.answer(body) if is_chat else (404, {})))

    def _send(self, status, body):
        with suppress(OSError):  # the caller may have hung up
            self.send_response(status)
            self.send_header("Content-Length", len(data := json.dumps(body).encode()))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *arguments):
        pass
