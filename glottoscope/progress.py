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
