"""Importing notes, and searching them over MCP as a provider's agent does."""

import json
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from itertools import product

import httpx

from benchmarks.figures import Figure, p95, require, seconds_of
from benchmarks.prose import Writer
from benchmarks.sites import PERSON, PLENTY, Setup, Site
from tests.real_site import eventually, free_port

NOTES = 10_000
FEWEST_NOTES = 3000  # with fewer, a small grant has no hit for some queries
NOTE_BYTES = 2048
CONNECTIONS = 8
SMALL_GRANTS = 100
WHOLE_GRANTS = 8
FEW_WORDS = 2  # of three, a passage must have two, and a small grant may hold no such passage


def notes(setup: Setup) -> Iterator[Figure]:
    count, writer = setup.scaled(NOTES, FEWEST_NOTES), Writer(1)
    with _unlimited_site(setup) as site:
        yield Figure(f"importing {count:,} notes of 2 KB", import_notes(site, count), "s", 30)
        site.serve_with_workers()
        [token] = site.inside("sharing.tokens_for_all_notes", count=1)
        first, *later = (
            seconds_of(_search, site, site.url, token, writer.query(3))
            for _ in range(1 + setup.scaled(300, at_least=20))
        )
        _check_audit(site, 1 + len(later))
    yield Figure(f"first search of {count:,} notes after a start", first, "s", 4)
    yield Figure("later searches, with the audit write, p95", p95(later) * 1000, "ms", 25)


def many_tokens(setup: Setup) -> Iterator[Figure]:
    count, seconds = setup.scaled(NOTES, FEWEST_NOTES), setup.scaled(8, at_least=2)
    with _unlimited_site(setup) as site:
        import_notes(site, count)
        site.serve_with_workers()
        small = site.inside("sharing.tokens_for_shares_of_the_notes", count=SMALL_GRANTS)
        whole = site.inside("sharing.tokens_for_all_notes", count=WHOLE_GRANTS)
        site.http.timeout = httpx.Timeout(120)  # a call may wait for several indexes to be built
        calls = 0
        for tokens, each, servers in (
            (small, count // SMALL_GRANTS, [site.url]),
            (small, count // SMALL_GRANTS, [site.url, _second_server(site)]),
            (whole, count, [site.url]),
        ):
            for server, token in product(servers, tokens):
                _search(site, server, token, Writer(0).query(FEW_WORDS))
            made, elapsed = _load(site, servers, tokens, seconds)
            calls += len(servers) * len(tokens) + made
            _check_audit(site, calls)
            measure = f"{len(tokens)} tokens of {each:,} notes each, processes: {len(servers)}"
            yield Figure(measure, made / elapsed, "calls/s")


def _second_server(site: Site) -> str:
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    site.start("context_server", "--port", port)
    eventually(lambda: site.http.get(url))
    return url


def _unlimited_site(setup: Setup) -> AbstractContextManager[Site]:
    return setup.site(CONTEXT_CALLS_PER_MINUTE=str(PLENTY), CONTEXT_BYTES_PER_TOKEN=str(PLENTY))


def import_notes(site: Site, count: int) -> float:
    """Returns the seconds that the command took, with its start."""
    folder, writer = site.folder / "notes", Writer(0)
    folder.mkdir()
    for number in range(count):
        (folder / f"{number}.md").write_text(
            f"# {writer.words(4)}\n\n{writer.paragraph(NOTE_BYTES)}"
        )
    started = time.perf_counter()
    said = site.run("import_notes", PERSON, folder, "--collection", "Notes").stdout
    require(said.startswith(f"{count} added"), f"the import said: {said[-200:]}")
    return time.perf_counter() - started


def _search(site: Site, server: str, token: str, query: str) -> None:
    call = {"name": "search_notes", "arguments": {"query": query}}
    reply = site.http.post(
        f"{server}/mcp/context",
        json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
        headers={
            "Authorization": f"Bearer {token}",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": "2025-11-25",
        },
    )
    result = reply.raise_for_status().json()["result"]
    text = result["content"][0]["text"]
    require(not result.get("isError") and json.loads(text)["results"], f"no hits: {text[:200]}")


def _load(site: Site, servers: list[str], tokens: list[str], seconds: float) -> tuple[int, float]:
    """The calls that were answered with hits, and the time until the last of them was."""

    def keep_calling(seed: int) -> int:
        writer, calls = Writer(seed), 0
        while time.perf_counter() - started < seconds:
            _search(site, writer.choice(servers), writer.choice(tokens), writer.query(FEW_WORDS))
            calls += 1
        return calls

    started = time.perf_counter()
    with ThreadPoolExecutor(CONNECTIONS) as agents:
        calls = sum(agents.map(keep_calling, range(CONNECTIONS)))
    return calls, time.perf_counter() - started


def _check_audit(site: Site, calls: int) -> None:
    [rows] = site.column("SELECT COUNT(*) FROM vault_auditrow WHERE outcome = 'ok'")
    require(rows == calls, f"{calls} searches left {rows} audit rows")
