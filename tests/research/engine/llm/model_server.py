"""A chat server on loopback that says what a test tells it to."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from research.engine.llm.chat import Chat, Server
from research.engine.llm.contract import Prompt

PROMPT = Prompt("Answer briefly.", "What is the capital of Denmark?", 100)
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}


def completion(content="Copenhagen", ending="stop", tokens=(20, 5), **message):
    choice = {"message": {"role": "assistant", "content": content, **message}}
    usage = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]}
    return {"choices": [choice | {"finish_reason": ending}], "usage": usage}


def error(status, message, **fields):
    return status, {"error": {"message": message, **fields}}


class ModelServer(ThreadingHTTPServer):
    """A reply is a body, a status with a body, or a function that is given the handler.

    `replies` answer the completions in turn, and the last one repeats. `routes` answer the rest.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.root = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.routes = [completion()], {}
        self.bodies, self.paths, self.keys = [], [], set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def chat(self, **settings):
        return Chat(Server(**{"base_url": f"{self.root}/v1", "model": "small"} | settings))

    def act_as(self, software, context=8192):
        """Each also states the length that the model was trained for, where the real one does."""
        instance = {"id": "small", "config": {"context_length": context}}
        self.routes = {
            "ollama": {
                "/api/version": {"version": "0.24.0"},
                "/api/show": {
                    "model_info": {"general.architecture": "llama", "llama.context_length": 131072}
                },
                "/api/generate": self._load_into_ollama(context),
                "/api/ps": {"models": []},
            },
            "llama.cpp": {
                "/v1/models": {"data": [{"id": "small", "meta": {"n_ctx_train": 131072}}]},
                "/props": {"default_generation_settings": {"n_ctx": context}},
            },
            "vllm": {"/v1/models": {"data": [{"id": "small", "max_model_len": context}]}},
            "lm studio": {
                "/props": {"error": "Unexpected endpoint or method. (GET /props)"},
                "/api/v1/models": {
                    "models": [
                        {
                            "key": "small",
                            "max_context_length": 131072,
                            "loaded_instances": [instance] if context else [],
                        }
                    ]
                },
            },
            "openrouter": {
                "/v1/models": {
                    "data": [
                        {"id": "other", "context_length": 1000, "top_provider": {}},
                        {
                            "id": "small",
                            "context_length": 131072,
                            "top_provider": {"context_length": context},
                        },
                    ]
                }
            },
            "other": {},
        }[software]

    def _load_into_ollama(self, context):
        def load(handler):
            loaded = [("other:latest", 1000), ("small:latest", context)]
            self.routes["/api/ps"] = {
                "models": [{"name": name, "context_length": length} for name, length in loaded]
            }
            handler.answer(200, {"done": True})

        return load


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, urlsplit(self.path).path
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.paths.append(path)
        server.keys.add(self.headers["Authorization"])
        if path.endswith("/v1/chat/completions"):
            server.bodies.append(json.loads(body))
            reply = server.replies.pop(0) if len(server.replies) > 1 else server.replies[0]
        else:
            reply = server.routes.get(path, (404, b"404 page not found"))
        with suppress(ConnectionError):
            if callable(reply):
                reply(self)
            else:
                self.answer(*reply if isinstance(reply, tuple) else (200, reply))

    do_POST = do_GET

    def answer(self, status, body, headers=()):
        self.send_response(status)
        for name, value in dict(headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *arguments):
        pass
