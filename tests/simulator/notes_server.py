"""A small MCP server with one note for each tool."""

import json
from contextlib import contextmanager
from types import SimpleNamespace

from simulator.server import Server
from simulator.wire import Reply

TITLES = {"search_notes": "Mühle visit", "search_journal": "Tuesday", "search_kontext": "About me"}


def results(title):
    found = {"id": "1", "kind": "note", "title": title, "passage": "The sluice\nleaks."}
    return json.dumps({"notice": "Private.", "results": [found]})


@contextmanager
def serve_notes():
    notes = SimpleNamespace(token="open-sesame", methods=[])

    def answer(request):
        if request.bearer != notes.token:
            return Reply({"error": "invalid_token"}, 401)
        message = request.json()
        notes.methods.append(message["method"])
        if "id" not in message:
            return Reply(b"", 202)
        result = {}
        if message["method"] == "tools/list":
            result = {"tools": [{"name": name} for name in TITLES]}
        elif message["method"] == "tools/call":
            title = TITLES.get(message["params"]["name"])
            text = results(title) if title else "No such tool."
            result = {"content": [{"type": "text", "text": text}], "isError": not title}
        return Reply({"jsonrpc": "2.0", "id": message["id"], "result": result})

    server = Server(0, answer)
    url = f"http://127.0.0.1:{server.server_port}/mcp"
    headers = {"Authorization": f"Bearer {notes.token}"}
    notes.for_gemini = {"type": "mcp_server", "name": "my_notes", "url": url, "headers": headers}
    notes.for_openai = {
        "type": "mcp",
        "server_label": "my_notes",
        "server_url": url,
        "headers": headers,
        "require_approval": "never",
    }
    try:
        yield notes
    finally:
        server.stop()
