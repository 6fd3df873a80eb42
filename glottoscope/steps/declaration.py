"""What an analysis says about itself, in its package's analysis.py. Everything else follows from that."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import pyarrow as pa

from glottoscope.steps.growth_declaration import DIGEST_FIELD, Growth
from glottoscope.steps.inputs import Inputs, Subject
from glottoscope.steps.task import Task
from glottoscope.study import Study
from glottoscope.workspace.store import Stamp

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Given = TypeVar("Given")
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
    """A step stores one Parquet file for each model.

    The file's fingerprint covers `version`, `code`, `settings`, `corpora` and `upstream`.
    """

    name: str
    description: str
    schema: pa.Schema
    compute: Callable[[Task], Iterable[pa.Table]] | Growth
    version: int = 1  # for a step that runs the model: raise it when the same inputs would give other rows
    code: tuple[str, ...] = ()  # for a cheap step: its modules, any change to which makes it stale
    settings: Callable[[Inputs], dict[str, Any]] = lambda inputs: {}  # anything that JSON can hold
    corpora: tuple[str, ...] = ()  # keys of the study's `data`
    columns: tuple[str, ...] = ()  # of the corpus, if a change to its other columns must not make the step stale
    upstream: tuple["Step", ...] = ()  # earlier steps of the same analysis
    estimate: Callable[[Inputs], Estimate] = lambda inputs: Estimate()
    check: Callable[[Inputs], None] = lambda inputs: None  # raises before any model loads
    # Settings that a stored file may turn out not to depend on, each with the way to tell.
    is_unused: Mapping[str, Callable[[Stamp, Path], bool]] = field(default_factory=dict)
    # For a step that only some models get: why this one does not, or None. The later steps then do without it.
    why_not: Callable[[Inputs], str | None] | None = None
    # Whether it still gives the items that it has saved when the weights are gone. A growing step always does.
    is_made_in_part: bool = False
    tokenises: bool = False  # it needs the model's tokenizer, though not its weights
    holds_vectors: bool = False  # with `keep_vectors: false`, its rows are deleted once the later steps are made

    def lacked_by(self, inputs: Inputs) -> str | None:
        """Says why the model gets the analysis without this step; None if it gets the step."""
        if self.corpora and not inputs.model.answers and not any(key in inputs.corpora for key in self.corpora):
            return (self.why_not and self.why_not(inputs)) or _add_data(self.corpora)
        return self.why_not(inputs) if self.why_not else None

    def upstream_for(self, inputs: Inputs) -> list["Step"]:
        return [own for own in self.upstream if not own.lacked_by(inputs)]

    @property
    def growth(self) -> Growth | None:
        return self.compute if isinstance(self.compute, Growth) else None


def growing_step(
    name: str,
    description: str,
    rows: pa.Schema,
    growth: Growth,
    settings: Callable[[Inputs], dict[str, Any]] = lambda inputs: {},
    **declared: Any,
) -> Step:
    """Declares a step that runs the model item by item. Its rows serve again under the same weights and `settings`."""
    schema = rows.append(DIGEST_FIELD)
    declared |= {"settings": lambda own: own.weights() | settings(own), "is_made_in_part": True, "tokenises": True}
    return Step(name, description, schema, growth, **declared)


class Stamps(NamedTuple):
    """The stored files that a build reads."""

    partitions: Mapping[tuple[str, str], Stamp]  # by asset and model
    corpora: Mapping[str, Stamp]


@dataclass(frozen=True)
class Lookup(Generic[Given]):
    """A table for dbt that is worked out at each build, and not stored."""

    name: str
    description: str
    schema: pa.Schema
    rows: Callable[[Given, "DuckDBPyConnection"], pa.Table | list[dict[str, Any]]]  # may query the tables before it
    asset: str = "study"  # where the lineage shows it coming from


@dataclass(frozen=True, eq=False)
class Analysis:
    """Steps that are published together or not at all."""

    name: str
    title: str  # as in "Probing did not run"
    steps: tuple[Step, ...]  # each after its upstream
    kinds: tuple[str, ...] = WITH_WEIGHTS  # the models that can do it
    needs: str = "a model's weights (`hub`)"  # for a model that cannot
    lookups: tuple[Lookup[Stamps], ...] = ()
    # Given the study and its judge, it raises what is wrong for every model.
    check_study: Callable[[Study, Subject | None], None] = lambda study, judge: None
    # It raises what is wrong with a model's entry, also where the model does not get the analysis.
    check_model: Callable[[Inputs], None] = lambda inputs: None

    @property
    def corpora(self) -> tuple[str, ...]:
        """The keys of `data` that it reads for every model. The analysis runs when the study has any of them."""
        return tuple(dict.fromkeys(key for step in self.steps if not step.why_not for key in step.corpora))

    def is_chosen(self, study: Study) -> bool:
        return study.analyses is None or self.name in study.analyses

    def steps_for(self, inputs: Inputs) -> list[Step]:
        """Returns the steps that the model gets, each after its upstream."""
        return [] if self.why_not(inputs) else [step for step in self.steps if not step.lacked_by(inputs)]

    def why_not(self, inputs: Inputs) -> str | None:
        """Says what it would take for the model to get this analysis; None if it does."""
        if not self.is_chosen(inputs.study):
            return f"Add `{self.name}` to the study's `analyses`."
        if inputs.kind not in self.kinds:
            return f"It needs {self.needs}."
        if self.corpora and not inputs.model.answers and not any(key in inputs.corpora for key in self.corpora):
            return _add_data(self.corpora)
        return None


def _add_data(keys: tuple[str, ...]) -> str:
    return f"Add {' or '.join(f'`{key}`' for key in keys)} under `data` in the study."
