"""Which model servers, and which SearXNG, run at the addresses in LOCAL_SERVERS."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from operations.findings import Finding, Level
from research.engine.llm import discovery
from research.engine.llm.contract import ModelFailed
from research.engine.llm.discovery import Software
from research.engine.llm.transport import Client, Server
from research.providers.replies import mapping

SECONDS = 3  # for all the questions to one address
MAX_NAMED = 10
NAMES = {
    Software.OLLAMA: "Ollama",
    Software.LLAMA_CPP: "llama.cpp",
    Software.LM_STUDIO: "LM Studio",
    Software.VLLM: "vLLM",
}


@dataclass(frozen=True)
class ModelServer:
    software: Software
    url: str
    models: list[str]

    @property
    def name(self) -> str:
        return NAMES.get(self.software) or _("A model server")


@dataclass(frozen=True)
class Found:
    model_servers: list[ModelServer]
    searxng_urls: list[str]

    def findings(self) -> list[Finding]:
        said = [_describe(server) for server in self.model_servers]
        if not said and settings.LOCAL_SERVERS:
            text = _("No Ollama, llama.cpp or LM Studio answers at %(addresses)s.")
            said.append(
                Finding(Level.NOTE, text % {"addresses": ", ".join(settings.LOCAL_SERVERS)})
            )
        for url in self.searxng_urls:
            said.append(Finding(Level.OK, _("SearXNG runs at %(address)s.") % {"address": url}))
        return said


def find() -> Found:
    """It sends no key, no prompt and no search."""
    roots = [each.rstrip("/").removesuffix("/v1") for each in settings.LOCAL_SERVERS]
    with ThreadPoolExecutor(2 * len(roots) or 1) as pool:
        servers, searches = pool.map(_model_server, roots), pool.map(_searxng, roots)
        return Found([each for each in servers if each], [each for each in searches if each])


def models_of(client: Client) -> list[str]:
    """A name is the server's text, and must not drive the terminal."""
    return [name for name in discovery.list_models(client) if name.isprintable()]


def _model_server(root: str) -> ModelServer | None:
    client = Client(Server(f"{root}/v1", seconds=SECONDS))
    with suppress(ModelFailed):
        models, software = models_of(client), discovery.identify(client)
        if models or software in NAMES:
            return ModelServer(software, client.base, models)
    return None


def _searxng(root: str) -> str | None:
    with suppress(ModelFailed):
        reply = Client(Server(root, seconds=SECONDS)).send(f"{root}/config")
        if {"engines", "instance_name"} <= mapping(reply.data).keys():
            return root
    return None


def _describe(server: ModelServer) -> Finding:
    count = len(server.models)
    names = ", ".join(server.models[:MAX_NAMED]) + (", …" if count > MAX_NAMED else "")
    facts = {"server": server.name, "address": server.url, "count": count, "models": names}
    if count:
        text = ngettext(
            "%(server)s runs at %(address)s, with %(count)s model: %(models)s.",
            "%(server)s runs at %(address)s, with %(count)s models: %(models)s.",
            count,
        )
    elif server.software == Software.OLLAMA:
        text = _("Ollama runs at %(address)s, but has no model. Fetch one with `ollama pull`.")
    else:
        text = _("%(server)s runs at %(address)s, but has no model. Load one there.")
    return Finding(Level.OK if count else Level.NOTE, text % facts)
