"""Work on many responses, shared among the cores that this process may use."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, groupby
from typing import Any, TypeVar

from glottoscope.progress import progress

Row = TypeVar("Row", bound=tuple[Any, ...])
Result = TypeVar("Result")

# Sizes are in bytes of UTF-8. A million take about a second, which is also what a worker takes to start.
_PER_ROW, _PER_BATCH, _PER_WORKER = 150, 150_000, 1_200_000
# Workers wait this long for the next step. A run that Dagster started cannot end before they do.
_IDLE_SECONDS = 8


def in_batches(
    label: str,
    work: Callable[[list[Row]], list[Result]],
    rows: Sequence[Row],
    key: Callable[[Row], Any],
    may_share: bool = True,
) -> list[Result]:
    """Returns the result of `work` for each row, in the rows' order. Only a large input starts other processes.

    `work` gets batches of rows that are sorted by `key`, so that it can reuse what neighbours have in common.
    """
    order = sorted(range(len(rows)), key=lambda at: key(rows[at]))
    ends = list(accumulate(_size(rows[at]) for at in order))
    groups = groupby(zip(order, ends, strict=True), lambda pair: pair[1] // _PER_BATCH)
    places = [[at for at, _ in group] for _, group in groups]
    batches = ([rows[at] for at in own] for own in places)
    n_workers = min(ends[-1] // _PER_WORKER, len(places)) if rows and may_share else 0
    done = _in_workers(work, batches, n_workers) if n_workers > 1 else map(work, batches)
    results: dict[int, Result] = {}
    with progress(label, len(rows), "responses") as bar:
        for own, found in zip(places, done, strict=True):
            results.update(zip(own, found, strict=True))
            bar.update(len(own))
    return [results[at] for at in range(len(rows))]


def _size(row: tuple[Any, ...]) -> int:
    return _PER_ROW + sum(len(field.encode()) for field in row if isinstance(field, str))


def _in_workers(work: Callable[[Any], Any], batches: Iterable[Any], most: int) -> Iterable[Any]:
    """joblib counts the cores that a scheduler or a container allows, and with one it works in this process."""
    from joblib import Parallel, cpu_count, delayed, parallel_config

    os.environ["PYTHONSAFEPATH"] = "1"  # or a worker would import a user's numpy.py from the current folder
    start = {"initializer": _start_worker, "initargs": (os.getpid(),), "idle_worker_timeout": _IDLE_SECONDS}
    with parallel_config("loky", inner_max_num_threads=1, **start):
        return Parallel(min(most, cpu_count()), batch_size=1, return_as="generator")(map(delayed(work), batches))


def _start_worker(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and ends when its parent does, also after kill -9."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
