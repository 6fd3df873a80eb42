"""What an analysis says about itself, in its package's analysis.py. Everything else follows from that."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from glottoscope.study import Model
    from glottoscope.workspace.growth_declaration import Growth
    from glottoscope.workspace.plan import Plan
    from glottoscope.workspace.project import Project
    from glottoscope.workspace.store import Stamp
    from glottoscope.workspace.task import Task

WITH_WEIGHTS = ("decoder", "masked", "encoder", "encoder-decoder")  # the kinds of model that run here


@dataclass(frozen=True)
class Estimate:
    tokens_read: int = 0
    tokens_written: int = 0  # at most
    disk_bytes: int = 0
    scratch_bytes: int = 0  # freed when the step ends
    downloads: Mapping[str, int] = field(default_factory=dict)  # name -> bytes


@dataclass(frozen=True, eq=False)
class Step:
    """One Parquet file for each model. Its fingerprint covers `version`, `code`, `settings`, `corpora`, `upstream`."""

    name: str
    description: str
    schema: pa.Schema
    compute: Callable[["Task"], Iterable[pa.Table]]
    version: int = 1  # for a step that runs the model: raise it when the same inputs would give other rows
    code: tuple[str, ...] = ()  # for a cheap step: its modules, any change to which makes it stale
    settings: Callable[["Project", "Model"], dict[str, Any]] = lambda project, model: {}  # anything that JSON can hold
    corpora: tuple[str, ...] = ()  # keys of the study's `data`
    columns: tuple[str, ...] = ()  # of the corpus, if a change to its other columns must not make the step stale
    upstream: tuple["Step", ...] = ()  # earlier steps of the same analysis
    estimate: Callable[["Project", "Model"], Estimate] = lambda project, model: Estimate()
    check: Callable[["Project", "Model"], None] = lambda project, model: None  # raises before any model loads
    # Settings that a stored file may turn out not to depend on, each with the way to tell.
    is_unused: Mapping[str, Callable[["Stamp", Path], bool]] = field(default_factory=dict)
    growth: "Growth | None" = None  # set by `growth.growing_step`


@dataclass(frozen=True)
class Lookup:
    """A table for dbt that is worked out at each build, and not stored."""

    name: str
    description: str
    schema: pa.Schema
    rows: Callable[["Plan", "DuckDBPyConnection"], pa.Table | list[dict[str, Any]]]  # may query the tables before it
    asset: str = "study"  # where the lineage shows it coming from


@dataclass(frozen=True, eq=False)
class Analysis:
    """Steps that are published together or not at all."""

    name: str
    title: str  # as in "Probing did not run"
    steps: tuple[Step, ...]  # each after its upstream
    kinds: tuple[str, ...] = WITH_WEIGHTS  # the models that can do it
    needs: str = "a model's weights (`hub`)"  # for a model that cannot
    lookups: tuple[Lookup, ...] = ()
    check_study: Callable[["Project"], None] = lambda project: None  # raises what is wrong for every model

    @property
    def corpora(self) -> tuple[str, ...]:
        """It runs when the study has any of these."""
        return tuple(dict.fromkeys(key for step in self.steps for key in step.corpora))
