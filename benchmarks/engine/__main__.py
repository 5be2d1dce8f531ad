import argparse
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.engine import (
    answers,
    checks,
    finding,
    load,
    meaning,
    researching,
    shops,
    tables,
    verdicts,
    watching,
)
from benchmarks.engine.bench import Bench
from benchmarks.engine.datasets import NAMES, Data
from benchmarks.figures import TABLE_HEAD, Figure, conditions, print_rows
from benchmarks.sites import databases, setup_on
from research.engine.llm.chat import Chat, Server

Part = Callable[[Bench], Iterator[Figure]]

ON_PUBLIC_DATA: dict[str, Part] = {
    **{name: partial(finding.needed_pages, name) for name in NAMES},
    "quotes": finding.verbatim,
    "model": answers.small_model,
    "chains": researching.chains,
}
PARTS = ON_PUBLIC_DATA | {
    "scholarqa": meaning.scholarqa,
    "xquad": meaning.xquad,
    "manuals": meaning.manuals,
    "briefs": researching.long_briefs,
    **{name: partial(verdicts.measure, name) for name in verdicts.TARGETS},
    "claims": checks.many_claims,
    "cosmetics": watching.cosmetics,
    "shop-prices": shops.prices,
    "shop-edits": shops.edits,
    "contracts": tables.contracts,
    "receipts": tables.receipts,
    "offers": tables.offers,
    "unchanged": watching.unchanged,
    "one-job": load.one_job,
    "ten-jobs": load.ten_jobs,
    "ten-questions": load.ten_questions,
    "many-notes": load.many_notes,
}


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.engine",
        description="Measure the engine on a small web on loopback.",
        epilog="A missed target is only reported. It exits with 1 if a part could not run.",
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(PARTS))
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="see docs/performance.md")
    parser.add_argument(
        "--keep", type=Path, metavar="FILE", help="append each question's report as a line of JSON"
    )
    parser.add_argument("--chat", metavar="URL", help="a chat server; LLM_API_KEY is its key")
    parser.add_argument("--chat-model", metavar="NAME", default="")
    parser.add_argument("--chat-context", type=int, metavar="TOKENS", default=0)
    parser.add_argument("--database", choices=["sqlite", "postgresql", "both"], default="sqlite")
    parser.add_argument("--scale", type=float, default=1, help="a share of the full size")
    options = parser.parse_args()
    data = Data(options.data or Path())
    absent = [name for name in NAMES if not data.has(name)]
    absent += [name for name in ("scholarqa", "xquad") if not data.has_file(name)]
    absent += [n for n in verdicts.TARGETS if not any(data.folder.glob(f"{n}-dev.jsonl*"))]
    absent += ["cosmetics"] * (not (data.folder.parent / "pages").is_dir())
    absent += [] if (data.folder / "shops").is_dir() else ["shop-prices", "shop-edits"]
    absent += ["contracts"] * (not (data.folder / "kleister-nda.jsonl.gz").exists())
    absent += ["receipts"] * (not (data.folder / "receipts").is_dir())
    absent += ["offers"] * (not (data.folder.parent / "cases" / "offers").is_dir())
    absent += [] if options.chat else ["chains", "briefs"]
    names = options.names or [name for name in PARTS if name not in absent]
    if unknown := [name for name in names if name not in PARTS]:
        parser.error(f"there is no part named {', '.join(unknown)}")
    if ON_PUBLIC_DATA.keys() & names and not (options.data and set(NAMES) - set(absent)):
        parser.error("--data must name a folder with questions, such as hotpotqa-questions.json")
    if options.keep and not options.keep.parent.is_dir():
        parser.error(f"there is no folder {options.keep.parent} for --keep")
    if not 0 < options.scale <= 1:
        parser.error("--scale must be above 0, and at most 1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped

    key = os.environ.get("LLM_API_KEY", "")
    server = Server(options.chat, options.chat_model, key, options.chat_context)
    chat = Chat(server) if options.chat else None
    ran = []
    for database in databases(options.database):
        with setup_on(database, options.scale) as setup:
            print(f"{conditions(setup.postgres)} Scale {setup.scale:g}.")
            print(f"\n{TABLE_HEAD}", flush=True)
            bench, started = Bench(setup, data, options.keep, chat), time.monotonic()
            ran += [print_rows(name, PARTS[name](bench)) for name in names]
            print(f"\nThis took {time.monotonic() - started:.0f} s.\n")
    return 0 if all(ran) else 1


if __name__ == "__main__":
    sys.exit(main())
