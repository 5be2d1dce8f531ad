"""The research server, at /mcp/research."""

import asyncio
import json
import logging
import time
from typing import Any

import mcp_types
from pydantic import ValidationError

from accounts import disk
from accounts.errors import Refusal, explain_invalid
from accounts.rest import Caller, find_caller
from mcp_tokens.endpoint import Endpoint, text_result, with_database
from research import mcp_tools
from research.jobs import standalone
from research.mcp_tools import DeepResearch, DeepResearchResult, GoogleSearch
from research.models import Job, State

logger = logging.getLogger(__name__)

INSTRUCTIONS = "Deep research costs money and takes minutes. Start it once, and keep the id."
NOTHING_STARTED = "Nothing was started or charged, so trying again is safe."


async def list_tools(caller: Caller) -> list[mcp_types.Tool]:
    return [
        mcp_types.Tool(
            name=name,
            description=description,
            input_schema=mcp_tools.input_schema(name),
            annotations=mcp_types.ToolAnnotations(
                read_only_hint=name == "deep_research_result", destructive_hint=False
            ),
        )
        for name, description in (await with_database(mcp_tools.descriptions)).items()
    ]


async def call_tool(
    caller: Caller, name: str, arguments: dict[str, Any]
) -> mcp_types.CallToolResult:
    if name not in mcp_tools.ARGUMENTS:
        return _error(f"There is no such tool. {NOTHING_STARTED}")
    try:
        given = mcp_tools.ARGUMENTS[name].model_validate(arguments)
    except ValidationError as error:
        return _error(
            f"Invalid arguments for {name}: {explain_invalid(error.errors())}. {NOTHING_STARTED}"
        )
    if not getattr(given, "query", "-").strip():
        return _error(f"research query cannot be empty. {NOTHING_STARTED}")
    try:
        return await _run(caller, given)
    except Refusal as refusal:
        return _error(f"deep research failed: {refusal} {NOTHING_STARTED}")
    except Exception as error:
        logger.exception("the tool %s broke", name)
        if disk.caused(error):
            return _error(f"deep research failed: {disk.FULL}")
        return _error(
            "deep research failed: an internal error. Trying again with the very same arguments "
            "is safe, because a repeat returns the job that exists."
        )


async def _run(caller: Caller, given: mcp_tools.Arguments) -> mcp_types.CallToolResult:
    if isinstance(given, DeepResearch):
        job = await with_database(mcp_tools.start_research, caller, given)
        return _failed(job) if job.state == State.LOST else _result(mcp_tools.handle(job))
    if isinstance(given, GoogleSearch):
        job = await _wait(
            await with_database(mcp_tools.start_search, caller, given), mcp_tools.MAX_WAIT
        )
    else:
        assert isinstance(given, DeepResearchResult)
        job = await _wait(
            await with_database(standalone.access, caller, given.interaction_id), given.wait_seconds
        )
    described, charts = await with_database(mcp_tools.describe, job)
    if not job.is_live and "sources" not in described:
        return _failed(job)
    result = _result(described)
    result.content += [mcp_types.ImageContent(data=c.data, mime_type=c.mime) for c in charts]
    return result


async def _wait(job: Job, seconds: float) -> Job:
    deadline = time.monotonic() + min(seconds, mcp_tools.MAX_WAIT)
    while job.is_live and time.monotonic() < deadline:
        await asyncio.sleep(0.3)
        job = await with_database(standalone.latest, job)
    return job


def _result(data: dict[str, Any]) -> mcp_types.CallToolResult:
    text = mcp_types.TextContent(text=json.dumps(data, ensure_ascii=False))
    return mcp_types.CallToolResult(content=[text], structured_content=data)


def _failed(job: Job) -> mcp_types.CallToolResult:
    return _error(f"deep research failed: {mcp_tools.failure(job)}")


def _error(text: str) -> mcp_types.CallToolResult:
    return text_result(text, is_error=True)


application = Endpoint("nightbrief-research", INSTRUCTIONS, find_caller, list_tools, call_tool)
