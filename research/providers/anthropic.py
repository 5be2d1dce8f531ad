"""Claude's Messages API with its web search tool."""

import time
from dataclasses import replace

from language.translation import gettext as _
from language.translation import gettext_noop
from research.providers import replies
from research.providers.contract import CreateError, Json, Meter, Outcome, Request, Status, Task
from research.providers.description import Connection, Feature, Kind, Provider, Vendor
from research.providers.filters import Filter, Filters
from research.providers.http import Api, error_words
from research.providers.replies import count, mapping, objects, text
from research.reports import citations
from research.reports.content import Unread

VERSION = "2026-10-21"
MAX_CONTINUATIONS = 4
MAX_TOKENS = 20_000  # thinking counts too; Anthropic's SDK wants a stream for much more
MAX_IMAGE_BYTES = 7_500_000  # 10 MB in base64
OVERLOADED = 529
TOKEN_COUNTS = (
    "input_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
    "output_tokens",
)
SEARCH = {"type": "web_search_20250305", "name": "web_search", "max_uses": 5}


class Claude:
    def __init__(self, connection: Connection) -> None:
        headers = {"Authorization": f"Bearer {connection.key}", "anthropic-version": VERSION}
        self.api = Api(connection, headers, busy=(429, OVERLOADED))

    def create(self, request: Request) -> Outcome:
        deadline = time.monotonic() + self.api.create_seconds
        body = self.body(request)
        reply = self.api.buy("/messages", body)
        for __ in range(MAX_CONTINUATIONS):
            seconds = deadline - time.monotonic()
            if reply.get("stop_reason") != "pause_turn" or seconds <= 0:
                break
            so_far = {"role": "assistant", "content": objects(reply.get("content"))}
            try:
                more = self.api.buy(
                    "/messages", body | {"messages": [*body["messages"], so_far]}, seconds
                )
            except CreateError:
                break  # the first part is paid for, so the job must not look unstarted
            reply = _joined(reply, more)
        return self.parse(reply)

    def body(self, request: Request) -> Json:
        files = [
            {
                "type": "image" if file.mime.startswith("image/") else "document",
                "source": {
                    "type": "base64",
                    "media_type": file.mime,
                    "data": replies.encode(file.data),
                },
            }
            for file in request.files
        ]
        content = [*files, {"type": "text", "text": request.text}] if files else request.text
        return {
            "model": request.model,
            "max_tokens": MAX_TOKENS,
            "messages": [{"role": "user", "content": content}],
            **({} if request.task == Task.ANSWER else {"tools": [_search(request.filters)]}),
        }

    def parse(self, raw: Json) -> Outcome:
        whole, cited, after_search = "", [], False
        for block in objects(raw.get("content")):
            if block.get("type") != "text":
                after_search = True
                continue
            # Blocks split a sentence at each citation, but a search starts a new paragraph.
            whole += ("\n\n" if whole and after_search else "") + text(block.get("text"))
            after_search = False
            cited += [
                citations.after(whole, len(whole), text(c.get("url")) or None, text(c.get("title")))
                for c in objects(block.get("citations"))
            ]
        stop = text(raw.get("stop_reason"))
        status = Status.FINISHED if stop in ("end_turn", "stop_sequence") else Status.CUT_SHORT
        usage = mapping(raw.get("usage"))
        outcome = Outcome(
            status if isinstance(raw.get("content"), list) else Status.UNREADABLE,
            content=citations.assemble(whole, cited) if whole.strip() else None,
            usage=usage,
            meter=_meter(usage),
            detail=stop,
            raw=replies.redact(raw),
        )
        if stop == "refusal":
            words = text(mapping(raw.get("stop_details")).get("explanation"))
            return replace(
                outcome, status=Status.FAILED, code="declined", detail=error_words(words)
            )
        return _allowing_for_failed_searches(outcome, raw)


def _allowing_for_failed_searches(outcome: Outcome, raw: Json) -> Outcome:
    """A search fails inside a 200, and Claude then apologises or answers from memory."""
    results = [
        each.get("content") for each in objects(raw.get("content"), "web_search_tool_result")
    ]
    errors = [text(each.get("error_code")) for each in objects(results)]
    cites = outcome.content and outcome.content.sources
    if errors and len(errors) == len(results) and not cites:
        detail = error_words(errors)
        return replace(
            outcome, status=Status.FAILED, content=None, code="search_failed", detail=detail
        )
    failed = len(errors) - errors.count("max_uses_exceeded")  # that limit is our own
    if not (failed and outcome.content):
        return outcome
    notice = _("%(failed)s of Claude's %(count)s searches failed, so this may be incomplete.") % {
        "failed": failed,
        "count": len(results),
    }
    unread = Unread(
        _("Claude's web search"),
        _("%(failed)s of %(count)s searches failed.") % {"failed": failed, "count": len(results)},
    )
    return replace(outcome, content=replace(outcome.content, notices=(notice,), unread=(unread,)))


def enforced(filters: Filters) -> tuple[Filter, ...]:
    """The two lists cannot be combined, and the sites to use are the narrower limit."""
    if filters.include_domains:
        return filters.without_paths(Filter.INCLUDE_DOMAINS)
    return filters.without_paths(Filter.EXCLUDE_DOMAINS) if filters.exclude_domains else ()


def _search(filters: Filters) -> Json:
    if hosts := filters.hosts_to_use:
        return SEARCH | {"allowed_domains": hosts}
    if hosts := filters.hosts_to_leave_out:
        return SEARCH | {"blocked_domains": hosts}
    return SEARCH


def _meter(usage: Json) -> Meter:
    """Here `input_tokens` leaves out what was written to the cache or read from it."""
    fresh, stored, cached, written = (count(usage.get(name)) for name in TOKEN_COUNTS)
    searches = mapping(usage.get("server_tool_use")).get("web_search_requests")
    return Meter(fresh + stored + cached, written, count(searches), cached_tokens=cached)


def _joined(first: Json, second: Json) -> Json:
    a, b = mapping(first.get("usage")), mapping(second.get("usage"))
    return second | {
        "content": objects(first.get("content")) + objects(second.get("content")),
        "usage": {
            **{name: count(a.get(name)) + count(b.get(name)) for name in TOKEN_COUNTS},
            "server_tool_use": {"web_search_requests": _meter(a).searches + _meter(b).searches},
        },
    }


WEB_SEARCH = Provider(
    id="claude-web-search",
    label=gettext_noop("Claude with web search"),
    summary=gettext_noop("A short cited answer within a minute or two."),
    vendor=Vendor(
        id="anthropic",
        name="Anthropic",
        key_names=("ANTHROPIC_API_KEY",),
        base_url="https://api.anthropic.com/v1",
        answer_model="claude-sonnet-5-6",
        retention=gettext_noop(
            "Anthropic keeps a request under its commercial terms, and has no delete call."
        ),
    ),
    kind=Kind.QUICK,
    connect=Claude,
    price=200,
    model="claude-sonnet-5-6",
    features=frozenset({Feature.ATTACHMENTS}),
    rates=Meter(200, 1000, 1000),
    max_image_bytes=MAX_IMAGE_BYTES,
    enforced=enforced,
)
