"""Side-by-side timing."""

from collections.abc import Callable, Mapping
from statistics import median
from time import perf_counter


def time_rounds(contenders: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, list[float]]:
    """Returns the seconds of each round. The contenders take turns, so that a slow moment hits them alike."""
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, work in contenders.items():
            start = perf_counter()
            work()
            seconds[name].append(perf_counter() - start)
    return seconds


def fastest(settings: Mapping[int, Callable[[], object]]) -> int:
    """Returns the setting at which a peer is quickest, in one try each."""
    seconds = time_rounds({str(key): work for key, work in settings.items()}, rounds=1)
    return min(settings, key=lambda key: seconds[str(key)])


def speedup(seconds: Mapping[str, list[float]], ours: str, peer: str) -> float:
    """Returns the median over rounds of the peer's time divided by ours."""
    return median(theirs / own for own, theirs in zip(seconds[ours], seconds[peer], strict=True))


def require(condition: bool, message: str) -> None:
    """Stops the benchmark unless the results agree, since timing two programs that differ would mean nothing."""
    if not condition:
        raise AssertionError(message)
