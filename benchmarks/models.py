"""`python -m benchmarks.models` measures the speed and the memory of the small models."""

import random
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from language import models
from tests.language.real_models import FOLDER

JOBS = 10


def main() -> None:
    manual = Path(__file__).parents[1] / "docs"
    words = " ".join(page.read_text() for page in sorted(manual.glob("*.md"))).split()
    starts = random.Random(0)

    def texts(count: int, length: int) -> list[str]:
        chosen = starts.sample(range(len(words) - length), count)
        return [" ".join(words[start : start + length]) for start in chosen]

    def seconds(call: Callable[..., object], *arguments: object) -> float:
        start = time.perf_counter()
        call(*arguments)
        return time.perf_counter() - start

    def job(_: int) -> None:
        models.embed(texts(2, 500))
        models.entail([*zip(texts(2, 500), texts(2, 15), strict=True)])

    def report(name: str, count: int, call: Callable[..., object], *arguments: object) -> None:
        before = sum(child.cpu_times()[:2])
        elapsed = seconds(call, *arguments)
        used = sum(child.cpu_times()[:2]) - before
        print(f"{name}: {count / elapsed:.1f} a second, {count / used:.1f} a second of CPU")

    print(f"First embedding: {seconds(models.embed, ['a']):.1f} s")
    print(f"First entailment: {seconds(models.entail, [('a', 'b')]):.1f} s")
    (child,) = psutil.Process().children()
    print(f"Loaded: {child.memory_info().rss >> 20} MiB, {sum(child.cpu_times()[:2]):.1f} s of CPU")
    report("Passages of 100 words", 32, models.embed, texts(32, 100))
    pairs = [*zip(texts(32, 60), texts(32, 15), strict=True)]
    report("Pairs of 60 and 15 words", 32, models.entail, pairs)
    peak, waits = 0, []
    with ThreadPoolExecutor(JOBS + 1) as pool:
        running = [pool.submit(job, each) for each in range(JOBS)]
        running.append(pool.submit(models.embed, texts(8, 500), background=True))
        while not all(each.done() for each in running):
            waits.append(seconds(models.embed, texts(1, 8)))
            peak = max(peak, child.memory_info().rss)
            time.sleep(0.2)
    for each in running:
        each.result()
    print(f"A question beside {JOBS} jobs: {statistics.median(waits):.2f} s, in {peak >> 20} MiB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as run_folder:
        models.configure(FOLDER, Path(run_folder), download=False)
        main()
