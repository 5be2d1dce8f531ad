"""The context server, at /mcp/context."""

import asyncio
import logging
from typing import Any

import mcp_types

from mcp_tokens import calls, readers, tools
from mcp_tokens.endpoint import Endpoint, text_result, with_database
from mcp_tokens.models import Token
from plumbing import outages
from plumbing.errors import Refusal
from vault.disclosure import NOTICE

logger = logging.getLogger(__name__)

READ_ONLY = mcp_types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
FORGET_SECONDS = 5
_forgetting: asyncio.Task[None] | None = None


async def list_tools(token: Token) -> list[mcp_types.Tool]:
    return [
        mcp_types.Tool(name=name, annotations=READ_ONLY, **definition)
        for name, definition in tools.DEFINITIONS.items()
        if name in token.allowed_tools
    ]


async def call_tool(token: Token, name: str, arguments: dict[str, Any]) -> mcp_types.CallToolResult:
    global _forgetting
    if _forgetting is None or _forgetting.done():
        _forgetting = asyncio.create_task(_forget_ended_grants())
    try:
        return text_result(await with_database(calls.call, token, name, arguments))
    except Refusal as refusal:
        return text_result(str(refusal), is_error=True)
    except Exception as error:
        logger.exception("a call with token %s broke", token.pk)
        said = f"{outages.cause(error)} Nothing could be read. Try again later."
        return text_result(said.strip(), is_error=True)


async def _forget_ended_grants() -> None:
    """Grants end in other processes, so their indexes have to be looked after."""
    while True:
        await asyncio.sleep(FORGET_SECONDS)
        try:
            await with_database(readers.forget_ended)
        except Exception:
            logger.exception("ended grants could not be looked up")


application = Endpoint("nightbrief-context", NOTICE, calls.admit, list_tools, call_tool)
