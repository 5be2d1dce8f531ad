"""Modules that have moved since a release. Each still imports under its old path."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "missions.consent_form": "missions.forms.consent_form",
    "missions.drafts": "missions.running.drafts",
    "missions.endings": "missions.running.endings",
    "missions.findings": "missions.changes.findings",
    "missions.memory": "missions.changes.memory",
    "missions.mission_form": "missions.forms.mission_form",
    "missions.morning": "missions.changes.morning",
    "missions.reviews": "missions.changes.reviews",
    "missions.routing": "missions.running.routing",
    "missions.runs": "missions.running.runs",
    "missions.schedules": "missions.running.schedules",
    "missions.tick": "missions.running.tick",
    "notices.addresses": "openweb.addresses",
    "research.asking": "research.jobs.standalone",
    "research.attachments": "research.jobs.attachments",
    "research.caps": "research.jobs.caps",
    "research.claims": "research.worker.claims",
    "research.duties": "research.worker.leases",
    "research.erasure": "research.jobs.erasure",
    "research.errands": "research.worker.errands",
    "research.explanations": "research.jobs.explanations",
    "research.exports": "research.jobs.exports",
    "research.health": "research.jobs.health",
    "research.intake": "research.jobs.intake",
    "research.library": "research.jobs.library",
    "research.lifecycle": "research.jobs.lifecycle",
    "research.mcp_server": "assistants.server",
    "research.mcp_tools": "assistants.research_tools",
    "research.offers": "research.jobs.catalogue",
    "research.pages": "research.views.pages",
    "research.prompts": "research.worker.prompts",
    "research.reconciliation": "research.jobs.reconciliation",
    "research.recovery": "research.jobs.recovery",
    "research.steering": "research.jobs.follow_ups",
    "research.storage": "research.jobs.storage",
    "research.streams": "research.worker.streams",
    "research.submission": "research.worker.submission",
    "research.sweep": "research.worker.sweep",
    "research.views.shelves": "library.views",
    "vault.readers.markup": "filetext.markup",
    "vault.readers.pages": "vault.readers.documents",
    "vault.readers.tidying": "filetext.tidying",
    "vault.readers.word": "vault.readers.documents",
}


class _OldPaths(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        """Both paths give the very same module, so patching one patches the other."""
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])


_finder = _OldPaths()


def install() -> None:
    if _finder not in sys.meta_path:
        sys.meta_path.append(_finder)
