from collections import Counter
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Notes:
    """What a reader or a model pass reports beside its rows. It ends up in the `provenance` table."""

    left_out: Counter[str] = field(default_factory=Counter)  # reason -> number of items
    details: dict[str, Any] = field(default_factory=dict)  # anything that JSON can hold

    def leave_out(self, reason: str, count: int = 1) -> None:
        if count:
            self.left_out[reason] += int(count)
