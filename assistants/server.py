"""The research server, at /mcp/research and over stdio."""

import asyncio
import json
import logging
import time
from collections.abc import Callable
from typing import Any

import mcp_types
from django.conf import settings
from django.utils import timezone
from pydantic import ValidationError

from accounts.callers import Caller, find_assistant
from assistants import addresses, chatgpt_tools, library_tools, research_tools
from assistants.library_tools import CheckText, ReadReport
from assistants.research_tools import DeepResearchResult, GoogleSearch
from mcp_tokens.endpoint import Endpoint, text_result, with_database
from plumbing import disk, outages
from plumbing.errors import Refusal, explain_invalid
from research.jobs import standalone
from research.jobs.clearance import Clearance
from research.models import Job, State

logger = logging.getLogger(__name__)

INSTRUCTIONS = (
    "Look in the person's earlier research first, with search_reports and whats_new. "
    "Deep research costs money and takes minutes. Start it once, and keep the id."
)
NOTHING_STARTED = "Nothing was started or charged, so trying again is safe."
OTHER_ORIGINS = ("https://claude.ai",)  # its servers may send this, as a browser would
ARGUMENTS = research_tools.ARGUMENTS | library_tools.ARGUMENTS | chatgpt_tools.ARGUMENTS
STARTING = ("deep_research", "google_search", "check_text", "steer_research", "revise_report")
CHANGING: dict[str, Callable[[Caller, Any], Job]] = {
    "deep_research": research_tools.start_research,
    "steer_research": research_tools.steer,
    "revise_report": research_tools.revise,
}
READING: dict[str, Callable[[Caller, Any], dict[str, Any]]] = {
    "search_reports": library_tools.search_reports,
    "list_missions": library_tools.list_missions,
    "whats_new": library_tools.whats_new,
    "search": chatgpt_tools.search,
    "fetch": chatgpt_tools.fetch,
}


async def list_tools(caller: Caller) -> list[mcp_types.Tool]:
    described = await with_database(
        lambda: (
            research_tools.descriptions()
            | library_tools.descriptions()
            | chatgpt_tools.DESCRIPTIONS
        )
    )
    return [
        mcp_types.Tool(
            name=name,
            description=description,
            input_schema=research_tools.schema_of(ARGUMENTS[name]),
            annotations=mcp_types.ToolAnnotations(
                read_only_hint=name not in STARTING, destructive_hint=False
            ),
        )
        for name, description in described.items()
    ]


async def call_tool(
    caller: Caller, name: str, arguments: dict[str, Any]
) -> mcp_types.CallToolResult:
    if name not in ARGUMENTS:
        return _error(f"There is no such tool. {NOTHING_STARTED}")
    try:
        given = ARGUMENTS[name].model_validate(arguments)
    except ValidationError as error:
        return _error(
            f"Invalid arguments for {name}: {explain_invalid(error.errors())}. {NOTHING_STARTED}"
        )
    failed = "deep research failed" if name in research_tools.ARGUMENTS else f"{name} failed"
    if not getattr(given, "query", "-").strip():
        return _error(f"research query cannot be empty. {NOTHING_STARTED}")
    try:
        with timezone.override(caller.user.time_zone):
            return await _run(caller, name, given)
    except Refusal as refusal:
        return _error(f"{failed}: {refusal} {NOTHING_STARTED}")
    except Exception as error:
        logger.exception("the tool %s broke", name)
        if disk.caused(error):
            return _error(f"{failed}: {disk.FULL}")
        cause = outages.cause(error) or "an internal error."
        return _error(
            f"{failed}: {cause} Trying again with the very same arguments "
            "is safe, because a repeat returns the job that exists."
        )


async def _run(caller: Caller, name: str, given: Any) -> mcp_types.CallToolResult:
    if name in READING:
        return _result(await with_database(READING[name], caller, given))
    if isinstance(given, CheckText):
        job = await with_database(library_tools.start_check, caller, given)
        return await _page(await _wait(job, research_tools.MAX_WAIT), 1, "read_report")
    if isinstance(given, ReadReport):
        job = await with_database(standalone.access, caller, given.interaction_id)
        return await _page(job, given.page, name)
    if name in CHANGING:
        job = await with_database(CHANGING[name], caller, given)
        return _failed(job) if job.state == State.LOST else _result(research_tools.handle(job))
    if isinstance(given, GoogleSearch):
        job = await _wait(
            await with_database(research_tools.start_search, caller, given), research_tools.MAX_WAIT
        )
    else:
        assert isinstance(given, DeepResearchResult)
        job = await _wait(
            await with_database(standalone.access, caller, given.interaction_id), given.wait_seconds
        )
        await with_database(Clearance.of(caller).require, job)  # a note can be withdrawn meanwhile
    described, charts = await with_database(research_tools.describe, job)
    if not job.is_live and "sources" not in described:
        return _failed(job)
    if isinstance(given, DeepResearchResult):
        page = await with_database(library_tools.page_of, job, given.page, name)
        described = page or described
        charts = charts if given.page == 1 else []
    result = _result(described)
    result.content += [mcp_types.ImageContent(data=c.data, mime_type=c.mime) for c in charts]
    return result


async def _page(job: Job, number: int, tool: str) -> mcp_types.CallToolResult:
    """As text alone, since a structured copy would double its size."""
    described = await with_database(library_tools.page_of, job, number, tool)
    return text_result(json.dumps(described, ensure_ascii=False)) if described else _failed(job)


async def _wait(job: Job, seconds: float) -> Job:
    deadline = time.monotonic() + min(seconds, research_tools.MAX_WAIT)
    while job.is_live and time.monotonic() < deadline:
        await asyncio.sleep(0.3)
        job = await with_database(standalone.latest, job)
    return job


def _result(data: dict[str, Any]) -> mcp_types.CallToolResult:
    text = mcp_types.TextContent(text=json.dumps(data, ensure_ascii=False))
    return mcp_types.CallToolResult(content=[text], structured_content=data)


def _failed(job: Job) -> mcp_types.CallToolResult:
    return _error(f"deep research failed: {research_tools.failure(job)}")


def _error(text: str) -> mcp_types.CallToolResult:
    return text_result(text, is_error=True)


def _challenge() -> str:
    metadata = f' resource_metadata="{settings.PUBLIC_URL}{addresses.METADATA_PATH}"'
    return "Bearer" + metadata * addresses.offers_oauth()


application = Endpoint(
    "nightbrief-research",
    INSTRUCTIONS,
    find_assistant,
    list_tools,
    call_tool,
    _challenge,
    OTHER_ORIGINS,
)
