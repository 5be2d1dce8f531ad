"""The research server, at /mcp/research and over stdio."""

import asyncio
import json
import logging
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import mcp_types
from django.conf import settings
from django.utils import timezone
from pydantic import ValidationError

from accounts.callers import Caller, find_assistant
from assistants import addresses, chatgpt_tools, library_tools, research_tools
from assistants.library_tools import CheckText, ListMissions, ReadReport, SearchReports, WhatsNew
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


class Tool(NamedTuple):
    arguments: type[research_tools.Arguments]
    action: Callable[[Caller, Any], Job | dict[str, Any]]
    is_read_only: bool = False


def _named_job(caller: Caller, given: DeepResearchResult | ReadReport) -> Job:
    return standalone.access(caller, given.interaction_id)


RESEARCH_TOOLS = {
    "deep_research": Tool(research_tools.DeepResearch, research_tools.start_research),
    "deep_research_result": Tool(DeepResearchResult, _named_job, is_read_only=True),
    "google_search": Tool(GoogleSearch, research_tools.start_search),
    "steer_research": Tool(research_tools.SteerResearch, research_tools.steer),
    "revise_report": Tool(research_tools.ReviseReport, research_tools.revise),
}
TOOLS = RESEARCH_TOOLS | {
    "search_reports": Tool(SearchReports, library_tools.search_reports, is_read_only=True),
    "read_report": Tool(ReadReport, _named_job, is_read_only=True),
    "list_missions": Tool(ListMissions, library_tools.list_missions, is_read_only=True),
    "whats_new": Tool(WhatsNew, library_tools.whats_new, is_read_only=True),
    "check_text": Tool(CheckText, library_tools.start_check),
    "search": Tool(SearchReports, chatgpt_tools.search, is_read_only=True),
    "fetch": Tool(chatgpt_tools.Fetch, chatgpt_tools.fetch, is_read_only=True),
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
            input_schema=research_tools.schema_of(TOOLS[name].arguments),
            annotations=mcp_types.ToolAnnotations(
                read_only_hint=TOOLS[name].is_read_only, destructive_hint=False
            ),
        )
        for name, description in described.items()
    ]


async def call_tool(
    caller: Caller, name: str, arguments: dict[str, Any]
) -> mcp_types.CallToolResult:
    if name not in TOOLS:
        return _error(f"There is no such tool. {NOTHING_STARTED}")
    try:
        given = TOOLS[name].arguments.model_validate(arguments)
    except ValidationError as error:
        return _error(
            f"Invalid arguments for {name}: {explain_invalid(error.errors())}. {NOTHING_STARTED}"
        )
    failed = "deep research failed" if name in RESEARCH_TOOLS else f"{name} failed"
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
    found = await with_database(TOOLS[name].action, caller, given)
    if not isinstance(found, Job):
        return _result(found)
    match given:
        case CheckText():
            return await _page(await _wait(found), 1, "read_report")
        case ReadReport():
            return await _page(found, given.page, name)
        case GoogleSearch():
            return await _with_charts(await _wait(found))
        case DeepResearchResult():
            job = await _wait(found, given.wait_seconds)
            # A note can be withdrawn meanwhile.
            await with_database(Clearance.of(caller).require, job)
            return await _with_charts(job, given.page)
    return _failed(found) if found.state == State.LOST else _result(research_tools.handle(found))


async def _with_charts(job: Job, number: int | None = None) -> mcp_types.CallToolResult:
    """The whole report, or the page with this number."""
    described, charts = await with_database(research_tools.describe, job)
    if not job.is_live and "sources" not in described:
        return _failed(job)
    if number:
        page = await with_database(library_tools.page_of, job, number, "deep_research_result")
        described, charts = page or described, charts if number == 1 else []
    result = _result(described)
    result.content += [mcp_types.ImageContent(data=c.data, mime_type=c.mime) for c in charts]
    return result


async def _page(job: Job, number: int, tool: str) -> mcp_types.CallToolResult:
    """As text alone, since a structured copy would double its size."""
    described = await with_database(library_tools.page_of, job, number, tool)
    return text_result(json.dumps(described, ensure_ascii=False)) if described else _failed(job)


async def _wait(job: Job, seconds: float = research_tools.MAX_WAIT) -> Job:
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
    return f"Bearer{metadata}" if addresses.offers_oauth() else "Bearer"


application = Endpoint(
    "nightbrief-research",
    INSTRUCTIONS,
    find_assistant,
    list_tools,
    call_tool,
    _challenge,
    OTHER_ORIGINS,
)
