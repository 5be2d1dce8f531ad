"""Text recognition on photographed receipts: `python -m benchmarks.scans FOLDER [COUNT]`.

The folder's index.json gives each picture's `date` and `total`.
"""

import json
import re
import resource
import sys
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from filetext.pages import Unreadable
from filetext.pool import ParserPool


def main(folder: Path, count: int | None) -> None:
    labels = list(json.loads((folder / "index.json").read_text()).items())[:count]
    found, seconds = {"date": 0, "total": 0}, []
    with closing(ParserPool()) as pool:
        for name, wanted in labels:
            started, data = time.monotonic(), (folder / name).read_bytes()
            try:
                text = pool.parse(data, url="", format="picture", charset="").text
            except Unreadable as cause:
                text = str(cause)
            seconds.append(time.monotonic() - started)
            for key in found:
                is_there = re.search(rf"(?<!\d){re.escape(wanted[key])}(?!\d)", text)
                found[key] += bool(is_there)
                if not is_there:
                    print(f"{name}: no {key} {wanted[key]}")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
    print(f"Of {len(labels)}: {found}. Median {median(seconds):.1f} s, most {max(seconds):.1f} s.")
    print(f"At most {peak} MiB.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else None)
