"""Ctrl-C and SIGTERM stop a run in good order: it frees its locks and scratch folders, and ends its children.

Left to itself, Dagster loses such a signal in two ways. After a run it gives SIGTERM the handler that SIGINT had, and a
shell's background job ignores SIGINT. It also drops a signal that comes after a run's last step.
"""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

_STOPS = (signal.SIGINT, signal.SIGTERM)
_pipes: list[int] = []  # Python writes each signal's number into the last one, whichever handler is installed
_received: set[int] = set()


@contextmanager
def stoppable() -> Iterator[None]:
    """Makes both signals raise KeyboardInterrupt. After SIGTERM, the exit code is the usual 143."""
    with ExitStack() as undo:
        reading, writing = os.pipe()
        for end in (reading, writing):
            os.set_blocking(end, False)
            undo.callback(os.close, end)
        undo.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(writing, warn_on_full_buffer=False))
        for stop in _STOPS:
            undo.callback(signal.signal, stop, signal.signal(stop, signal.default_int_handler))
        _pipes.append(reading)
        undo.callback(_pipes.pop)
        undo.callback(_received.clear)
        try:
            yield
        except KeyboardInterrupt:
            if was_signalled() and signal.SIGTERM in _received:
                print("Stopped by SIGTERM. Finished work is kept, and the same command goes on.", file=sys.stderr)
                sys.exit(128 + signal.SIGTERM)
            raise


def was_signalled() -> bool:
    """Says whether one of the signals has come within `stoppable`, even if it was swallowed."""
    with suppress(BlockingIOError):
        _received.update(os.read(_pipes[-1], 65536) if _pipes else ())
    return not _received.isdisjoint(_STOPS)
