"""`python -m benchmarks [PART...]` runs all but `precision`, or the parts named, and updates results.json."""

import json
import os
import platform
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter
from typing import Any

from orchestration.cli.logs import quieten_libraries

PARTS = (
    "facts",
    "ranked",
    "growth",
    "atlas",
    "commands",
    "imports",
    "tree_edit",
    "extraction",
    "similarity",
    "generation",
    "probes",
    "gpu",
)
RESULTS = Path(__file__).with_name("results.json")
ROUNDS = 3


def main() -> None:
    folder = os.environ.get("GLOTTOSCOPE_TEST_CORPORA") or os.environ.get("GLOTTOSCOPE_DATA")
    if not folder or not Path(folder, "pud").is_dir():
        sys.exit("Set GLOTTOSCOPE_TEST_CORPORA to the folder with the real corpora: see docs/architecture.md.")
    quieten_libraries()
    results = json.loads(RESULTS.read_text(encoding="utf-8")) if RESULTS.exists() else {"ratios": {}, "details": {}}
    for part in sys.argv[1:] or PARTS:
        start = perf_counter()
        # A process each, so that one part's threads and memory cannot slow the next.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            measured = pool.submit(
                import_module(f"benchmarks.{part}").measure, Path(folder).absolute(), ROUNDS
            ).result()
        results["ratios"] |= measured["ratios"]
        results["details"][part] = measured["details"] | {
            "hardware": _hardware(),
            "total_seconds": perf_counter() - start,
        }
        RESULTS.write_text(json.dumps(_rounded(results), indent=2) + "\n", encoding="utf-8")
        print(f"{part} ({perf_counter() - start:.0f} s)", *_rounded(measured["ratios"]).items(), flush=True)


def _hardware() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text(encoding="utf-8")) if info.exists() else None
    return f"{found[1] if found else platform.machine()}, {os.cpu_count()} cores"


def _rounded(value: Any) -> Any:
    return json.loads(json.dumps(value, default=float), parse_float=lambda text: float(f"{float(text):.4g}"))


if __name__ == "__main__":
    main()
