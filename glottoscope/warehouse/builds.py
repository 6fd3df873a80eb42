"""What a build of the warehouse tells its asset. It imports no Dagster, so that a build can begin before that loads."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True)
class Build:
    results: Mapping[str, Mapping[str, Any]]  # dbt's result for each node, in the order that it ran them
    fingerprint: str
    failure: str | None  # why nothing was published
    left_out: list[str]  # the models' analyses that are not current


class Builder(Protocol):
    def build(self, leave_out_stale: bool) -> Build: ...
