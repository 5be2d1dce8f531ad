"""Whether the time to read and render a report grows in step with its size."""

import gc
import time
from collections.abc import Callable, Iterator
from itertools import accumulate, cycle

from benchmarks import replies
from benchmarks.figures import Figure, require
from benchmarks.sites import Setup
from research.providers import gemini_replies
from research.reports import citations
from research.reports.content import MARKER, Content
from research.reports.render import render

SIZES = (1, 2, 5, 10)
# Linear growth would be 10 times, and quadratic 100. The rest is room for caches and noise.
MAX_GROWTH = 15

Work = Callable[[], bool]  # returns whether its result was whole


def linearity(setup: Setup) -> Iterator[Figure]:
    stages = {"reply parser": _parsing, "citation placement": _placing, "renderer": _rendering}
    for name, prepare in stages.items():
        times = [_cpu_ms(prepare(size), setup.scaled(7, at_least=3)) for size in SIZES]
        for size, ms in zip(SIZES, times, strict=True):
            yield Figure(f"{name}, {size}× the usual report, CPU time", ms, "ms")
        yield Figure(f"{name}, growth from 1× to 10×", times[-1] / times[0], "times", MAX_GROWTH)


def _cpu_ms(work: Work, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        gc.collect()
        started = time.process_time()
        is_whole = work()
        times.append(time.process_time() - started)
        require(is_whole, "sources, citations or charts went missing")
    return min(times) * 1000


def _parsing(size: int) -> Work:
    reply = replies.gemini_reply(size)

    def parse() -> bool:
        outcome = gemini_replies.parse(reply)
        sources = outcome.content.sources if outcome.content else ()
        return (len(sources), len(outcome.charts)) == (replies.SOURCES * size, 2 * size)

    return parse


def _placing(size: int) -> Work:
    """As for a model that gives the byte offset of each claim, and writes no markers itself."""
    content = _content(size)
    claims = MARKER.split(content.text)[::2]
    text, ends = "".join(claims), list(accumulate(len(claim.encode()) for claim in claims[:-1]))
    urls = [source.url for source in content.sources]

    def place() -> bool:
        at = citations.character_offsets(text, ends)
        cited = [citations.after(text, at[end], url) for end, url in zip(ends, cycle(urls))]
        return citations.assemble(text, cited).text.count("[cite:") == len(ends)

    return place


def _rendering(size: int) -> Work:
    content = _content(size)
    urls = tuple(f"/charts/{number}" for number in range(2 * size))

    def draw() -> bool:
        html = render(content, urls).html
        return (html.count("<img"), html.count("<table")) == (2 * size, 3 * size)

    return draw


def _content(size: int) -> Content:
    content = gemini_replies.parse(replies.gemini_reply(size)).content
    assert content
    return content
