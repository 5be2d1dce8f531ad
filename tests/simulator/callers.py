"""Plain HTTP callers, for tests that look at the wire."""

import json
import ssl
import time
from contextlib import contextmanager

import httpx

AGENT = "deep-research-preview-04-2026"
MODEL = "gemini-3.8-flash"
BRIEF = "Tide mills near Århus, 潮力 🌊"
THINKING = {"type": "deep-research", "thinking_summaries": "auto"}
PLANNING = {"type": "deep-research", "collaborative_planning": True}
# Loading the trusted certificates for each client would take longer than the tests do.
NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def connect(url):
    return httpx.Client(base_url=url, verify=NO_CERTIFICATES, trust_env=False)


class Caller(httpx.Client):
    def __init__(self, url, headers):
        super().__init__(base_url=url, headers=headers, verify=NO_CERTIFICATES, trust_env=False)

    def create(self, timeout=5, **changes):
        """A change to None leaves the parameter out."""
        body = {name: value for name, value in (self.usual | changes).items() if value is not None}
        return self.post(self.path, json=body, timeout=timeout)

    def start(self, **changes):
        return self.create(**changes).raise_for_status().json()["id"]

    def poll(self, run_id, **options):
        return self.get(f"{self.path}/{run_id}", **options)

    def status(self, run_id):
        return self.poll(run_id).json()["status"]

    def result(self, **changes):
        return self.poll(self.start(**changes)).json()

    def cancel(self, run_id):
        return self.post(f"{self.path}/{run_id}/cancel")

    def erase(self, run_id):
        return self.delete(f"{self.path}/{run_id}")


class Gemini(Caller):
    path = "/interactions"
    usual = {"agent": AGENT, "background": True, "input": BRIEF, "agent_config": THINKING}

    def __init__(self, sim, key="key"):
        super().__init__(sim.gemini_url, {"x-goog-api-key": key})

    def ask(self, **changes):
        plain = {"model": MODEL, "agent": None, "agent_config": None, "background": None}
        return self.create(**plain | changes)

    def parts(self, reply):
        outputs = [step for step in reply.get("steps", []) if step["type"] == "model_output"]
        return [part for step in outputs for part in step.get("content", [])]

    def text(self, reply):
        return "".join(part.get("text", "") for part in self.parts(reply))

    @contextmanager
    def lines(self, run_id, timeout=5, **query):
        url, query = f"{self.path}/{run_id}", {"stream": "true", **query}
        with self.stream("GET", url, params=query, timeout=timeout) as response:
            yield response.raise_for_status().iter_lines()

    def events(self, run_id, **query):
        with self.lines(run_id, **query) as lines:
            return list(events_in(lines))


class OpenAI(Caller):
    path = "/responses"
    usual = {
        "model": "gpt-6.2-sol",
        "background": True,
        "input": BRIEF,
        "tools": [{"type": "web_search"}],
    }

    def __init__(self, sim, key="key"):
        super().__init__(sim.openai_url, {"authorization": f"Bearer {key}"})

    def text(self, reply):
        messages = [item for item in reply.get("output", []) if item["type"] == "message"]
        return "".join(part["text"] for message in messages for part in message["content"])


def events_in(lines):
    return (json.loads(line[5:]) for line in lines if line.startswith("data: {"))


def wait_until(condition):
    deadline = time.monotonic() + 10
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.005)
