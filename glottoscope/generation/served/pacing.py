"""When requests may be sent to a server that limits their rate, and what its errors say about waiting."""

import re
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from threading import Event, Lock
from time import monotonic, time

FIRST_WAIT_SECONDS = 0.5
_LONGEST_OWN_WAIT_SECONDS = 60
_EASING = 0.97  # of the gap between requests, after each reply

_RETRY_DELAY = re.compile(r"retryDelay\W{1,6}(\d{1,9}(?:\.\d+)?)s")
_SPENT = re.compile(
    r"insufficient[_ ](quota|balance|credit)|per[ _-]?(day|month)|\b(daily|monthly)\b|\blimit: 0\b|request too large",
    re.I,
)


def backoff(n_failures: int) -> float:
    """Returns the seconds to wait after so many failures in a row, if the server names no time."""
    return min(FIRST_WAIT_SECONDS * 2 ** (n_failures - 1), _LONGEST_OWN_WAIT_SECONDS)


def wait_asked_for(headers: Mapping[str, str], body: str) -> float | None:
    """Returns the seconds that `Retry-After` or Gemini's `retryDelay` asks for, or None if there is neither."""
    after = headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", after):
        return float(after)
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(after).timestamp() - time())
    delay = _RETRY_DELAY.search(body)
    return float(delay[1]) if delay else None


def is_quota_spent(body: str, wait: float | None) -> bool:
    """Says whether a 429 is for a limit that a few minutes will not lift.

    Gemini's limit per minute uses the words of OpenAI's empty account, but names the minute or a time to wait.
    """
    is_passing = wait is not None or "minute" in body.lower()
    return bool(_SPENT.search(body)) or ("exceeded your current quota" in body and not is_passing)


class Pace:
    """Gives the threads of one client their turns. A rate limit pauses them all, and then spaces their requests."""

    def __init__(self) -> None:
        self.n_pauses = 0  # since the last reply
        self.stopped = Event()
        self._lock = Lock()
        self._gap = 0.0
        self._last_turn = self._paused_at = self._paused_until = -float("inf")

    @property
    def is_paused(self) -> bool:
        return monotonic() < self._paused_until

    def take_turn(self) -> float | None:
        """Waits until a request may be sent, and returns that time, or None if the client has stopped."""
        while not self.stopped.is_set():
            with self._lock:
                now = monotonic()
                wait = max(self._paused_until, self._last_turn + self._gap) - now
                if wait <= 0:
                    self._last_turn = now
                    return now
            self.sleep(wait)
        return None

    def sleep(self, seconds: float) -> None:
        self.stopped.wait(seconds)

    def slow_down(self, turn: float, asked: float | None) -> float | None:
        """Notes that the request sent at `turn` met a rate limit, and returns the length of the pause that it starts.

        A request that was under way when the last pause began starts none, but may lengthen that one.
        """
        with self._lock:
            now = monotonic()
            if turn < self._paused_at:
                self._paused_until = max(self._paused_until, now + (asked or 0))
                return None
            self.n_pauses += 1
            wait = max(asked or 0, backoff(self.n_pauses))
            if self.n_pauses == 1:
                self._gap = min(max(2 * self._gap, wait / 50), wait)
            self._paused_at, self._paused_until = now, now + wait
            return wait

    def speed_up(self) -> None:
        """Notes that a request got through."""
        with self._lock:
            self.n_pauses, self._gap = 0, self._gap * _EASING
