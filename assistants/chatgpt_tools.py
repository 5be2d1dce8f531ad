"""`search` and `fetch`, the only tools that ChatGPT's deep research calls, in its shapes.

A document is a report or a mission's tracked values. `ID/2` is the second page of a long one.
"""

import json
import re
from typing import Any

from django.conf import settings
from django.utils import timezone
from pydantic import Field

from accounts.callers import Caller
from assistants import library_tools, paging
from assistants.library_tools import UNTRUSTED, SearchReports
from assistants.research_tools import Arguments
from library.hits import Origin
from missions.models import Mission
from missions.tracking import exports
from plumbing.errors import NotFound, Refusal
from research.jobs import standalone
from research.jobs.clearance import Clearance
from research.models import Job, State
from research.tracking import values

TABLE = "table:"
EARLIER_VALUES = 6
_ID = re.compile(r"([^/]+)(?:/([1-9][0-9]{0,5}))?")


class Fetch(Arguments):
    id: str = Field(description="From a result of search.")


DESCRIPTIONS = {
    "search": "Find the person's reports and tracked values, to read with fetch. It is free, and "
    "does not search the web. If you can call search_reports, use that instead." + UNTRUSTED,
    "fetch": "Read a result of search, with its sources. It is free." + UNTRUSTED,
}


def search(caller: Caller, given: SearchReports) -> dict[str, Any]:
    results: dict[str, dict[str, str]] = {}
    for hit in library_tools.hits_for(caller, given.query):
        if hit.job is None:
            id, title, path = f"{TABLE}{hit.mission_id}", hit.title, hit.path
        elif hit.origin != Origin.BRIEF or hit.job.state == State.COMPLETED:
            id, title, path = str(hit.job.pk), hit.job.title, hit.job.get_absolute_url()
        else:
            continue
        text = hit.passage[: library_tools.LONGEST_TEXT]
        result = {"id": id, "title": title, "url": settings.PUBLIC_URL + path, "text": text}
        results.setdefault(id, result)
    return {"results": list(results.values())}


def fetch(caller: Caller, given: Fetch) -> dict[str, Any]:
    if not (match := _ID.fullmatch(given.id)):
        raise NotFound
    id, page = match[1], int(match[2] or 1)
    found: Job | Mission
    metadata: dict[str, str] = {}
    if id.startswith(TABLE):
        found = Mission.access(caller.user, id.removeprefix(TABLE))
        parts, pages = _of_table(found, Clearance.of(caller), page)
    else:
        found = standalone.access(caller, id)
        parts, pages = _of_report(found, page)
        metadata["date"] = str(timezone.localdate(found.created_at))
    if page < pages:
        metadata["next_id"] = f"{id}/{page + 1}"
        parts.append(f"This is not all. For more, fetch the id {metadata['next_id']}.")
    return {
        "id": given.id,
        "title": found.title,
        "text": "\n\n".join(filter(None, parts)),
        "url": settings.PUBLIC_URL + found.get_absolute_url(),
        "metadata": metadata | {"page": f"{page} of {pages}"},
    }


def _of_report(job: Job, page: int) -> tuple[list[str], int]:
    told = None if job.is_live else library_tools.page_of(job, page, "fetch")
    if told is None:
        raise Refusal("This research has not ended." if job.is_live else "This has no report.")
    sources = (
        f"[cite: {each['number']}] {each.get('title', '')} {each.get('url', '')}".strip()
        for each in told.get("sources", ())
    )
    claims = (json.dumps(each, ensure_ascii=False) for each in told.get("claims", ()))
    text = told.get("report") or told.get("plan") or "\n".join(claims)
    return [*told["notices"], text, "\n".join(sources)], told["pages"]


def _of_table(mission: Mission, clearance: Clearance, page: int) -> tuple[list[str], int]:
    shown, pointer = paging.page(map(_line, exports.entries(mission, clearance)), page, "fetch")
    return shown or ["It has no cells."], pointer["pages"]


def _line(entry: exports.Entry) -> str:
    column, now = entry.column, entry.present
    if now is None:
        return f"{column.name} of {entry.row.name}: no value was found."
    history = "; ".join(
        f"{values.shown(each.sighting.value, column)} from {timezone.localdate(each.at)}"
        for each in entry.history[-EARLIER_VALUES:]
    )
    lines = [
        f"{column.name} of {entry.row.name}: {values.shown(now.value, column)}",
        "The last run did not find it."
        if entry.state.is_missing and not entry.state.is_own
        else "",
        history and f"History: {history}",
        now.url and f"Source: {now.url}",
    ]
    return "\n".join(filter(None, lines))
