"""Several requests at once, of which none that was paid for is dropped."""

import logging
from collections.abc import Callable, Iterator
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Thread
from time import monotonic

from glottoscope.generation.replies import Reply

GRACE_SECONDS = 60  # at least, for the requests in flight when another has failed
_LOOK_SECONDS = 0.25


def concurrently(
    ask: Callable[[str], Reply],
    prompts: list[str],
    limit: int,
    on_silence: Callable[[float], None],
    on_failure: Callable[[], None],
) -> Iterator[tuple[str, Reply]]:
    """Yields replies as they come. At most `limit` are asked for and not yet taken, so a crash loses no more.

    `on_silence` is told often how many seconds have passed without a reply, and may raise to give up. `on_failure`
    must end the waits of requests that are not in flight. The threads are daemons, unlike an executor's, so that
    Ctrl-C never waits for the server.
    """
    results: SimpleQueue[tuple[str, Reply | Exception, float]] = SimpleQueue()
    waiting = iter(prompts)

    def work(prompt: str) -> None:
        began = monotonic()
        try:
            results.put((prompt, ask(prompt), monotonic() - began))
        except Exception as error:
            results.put((prompt, error, 0))

    def start(count: int) -> int:
        threads = [Thread(target=work, args=(prompt,), daemon=True) for prompt in islice(waiting, count)]
        for thread in threads:
            thread.start()
        return len(threads)

    in_flight, failure, slowest, last, has_said = start(limit), None, 0.0, monotonic(), False
    while in_flight:
        try:
            prompt, result, seconds = results.get(timeout=_LOOK_SECONDS)
        except Empty:
            silence = monotonic() - last
            if not failure:
                on_silence(silence)
            elif silence > max(GRACE_SECONDS, 3 * slowest):
                break
            elif silence > 2 and not has_said:
                has_said = True
                logging.getLogger(__name__).warning("A request failed. Waiting to save the %d in flight", in_flight)
            continue
        last, slowest = monotonic(), max(slowest, seconds)
        if isinstance(result, Reply):
            yield prompt, result
        else:
            failure = failure or result
            on_failure()
        in_flight += start(0 if failure else 1) - 1
    if failure:
        raise failure
