import sys

from tqdm import tqdm


def progress(label: str, total: int, unit: str) -> tqdm:
    """A bar with the time left. It appears only on slow steps, and in a log file at most twice a minute."""
    on_terminal = sys.stderr.isatty()
    return tqdm(
        desc=label,
        total=total,
        unit=f" {unit}",
        delay=2 if on_terminal else 30,
        mininterval=0.2 if on_terminal else 30,
        maxinterval=60,
        smoothing=0.05,
        leave=False,
    )


class DownloadBar:
    """The same bar behind the interface that pooch drives, which sets `total` once it knows it."""

    def __init__(self, label: str) -> None:
        self.total = 0
        self._bar = progress(f"Downloading {label}", 0, "B")
        self._bar.unit_scale = True

    def update(self, count: int) -> None:
        self._bar.total = self.total
        self._bar.update(count)

    def reset(self) -> None:
        self._bar.n = 0

    def close(self) -> None:
        self._bar.close()
