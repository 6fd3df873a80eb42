"""Which partitions a build of the warehouse may hold, and whether a build is due."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from glottoscope.errors import GlottoscopeError
from glottoscope.study import Model
from glottoscope.warehouse.reading import connect
from glottoscope.workspace.digests import code_digest, digest
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.project import Project
from glottoscope.workspace.steps import ANALYSES, STEPS
from glottoscope.workspace.store import Stamp, read_stamp

_LIBRARY = Path(__file__).parents[1]
_CODE_IN_THE_BUILD = (
    "statistics/*.py",
    "warehouse/sources.py",
    "languages.py",
    "corpora/uriel.py",
    "answers/reference.csv",
)
PUBLISHED, NOT_RUN, NOT_CURRENT = "published", "not applicable", "not current"


class Status(NamedTuple):
    model: str
    analysis: str
    status: str
    note: str | None


class Published(NamedTuple):
    fingerprint: str
    partitions: set[tuple[str, str]]  # (model, fingerprint)


@dataclass(frozen=True)
class Publication:
    project: Project
    sql_digest: str  # of the dbt project
    partitions: dict[tuple[str, str], Stamp]  # (asset, model), current ones only
    statuses: list[Status]
    has_bad_input: bool

    @cached_property
    def fingerprint(self) -> str:
        return digest(
            {
                "partitions": sorted(
                    [*key, stamp.fingerprint, stamp.created_at] for key, stamp in self.partitions.items()
                ),
                "statuses": sorted(status[:3] for status in self.statuses),
                "corpora": {key: corpus.inputs for key, corpus in self.project.corpora.items()},
                "thresholds": sorted(set(self.project.study.thresholds)),
                "code": [self.sql_digest, code_digest(_LIBRARY, *_CODE_IN_THE_BUILD)],
            }
        )

    @property
    def lagging(self) -> list[Status]:
        return [status for status in self.statuses if status.status == NOT_CURRENT]

    @property
    def is_empty(self) -> bool:
        """There should be results, and none is current."""
        return bool(self.lagging) and not self.partitions

    def held_back(self) -> str | None:
        """Why the warehouse stays out of date, for when no build is due."""
        published = last_published(self.project.workspace)
        if not self.lagging or (published and published.fingerprint == self.fingerprint):
            return None
        return f"The warehouse was left as it was, and is out of date. {self.lagging[0].model}: {self.lagging[0].note}"

    def is_due(self, has_bad_input: bool = False) -> bool:
        """A mistake in the study costs the last good warehouse only if other models have news."""
        published = last_published(self.project.workspace)
        if self.is_empty:
            return False
        if published is None:
            return True
        current = {(model, stamp.fingerprint) for (_, model), stamp in self.partitions.items()}
        if (has_bad_input or self.has_bad_input) and current <= published.partitions:
            return False
        return published.fingerprint != self.fingerprint


def plan_publication(project: Project, sql_digest: str) -> Publication:
    partitions: dict[tuple[str, str], Stamp] = {}
    statuses: list[Status] = []
    has_bad_input = False
    for model in project.study.models:
        try:
            own_statuses, own_partitions = _model_state(project, model)
        except GlottoscopeError as error:
            has_bad_input = True
            statuses += [Status(model.name, analysis.name, NOT_CURRENT, str(error)) for analysis in ANALYSES]
        else:
            statuses += own_statuses
            partitions |= own_partitions
    return Publication(project, sql_digest, partitions, statuses, has_bad_input)


def _model_state(project: Project, model: Model) -> tuple[list[Status], dict[tuple[str, str], Stamp]]:
    statuses = []
    partitions: dict[tuple[str, str], Stamp] = {}
    for analysis in ANALYSES:
        steps = [step for step in STEPS.values() if step.analysis == analysis]
        if reason := project.why_not(analysis, model):
            statuses.append(Status(model.name, analysis.name, NOT_RUN, reason))
            continue
        stamps = {step.name: stamp for step in steps if (stamp := project.stamp(step, model))}
        if behind := [step.name for step in steps if step.name not in stamps]:
            note = f"Failed, missing or stale: {', '.join(behind)}. Run the study again."
            statuses.append(Status(model.name, analysis.name, NOT_CURRENT, note))
        else:
            statuses.append(Status(model.name, analysis.name, PUBLISHED, None))
            partitions |= {(asset, model.name): stamp for asset, stamp in stamps.items()}
    return statuses, partitions


def last_published(workspace: Workspace) -> Published | None:
    """None if there is no warehouse, or it cannot be read: either way a new one is due."""
    try:
        with connect(workspace) as connection:
            ((fingerprint,),) = connection.sql("select fingerprint from build").fetchall()
            return Published(fingerprint, set(connection.sql("select model, fingerprint from provenance").fetchall()))
    except (GlottoscopeError, ValueError):
        return None


def refuse_starter_over_own_results(project: Project) -> None:
    """Forgetting STUDY must not replace hours of work with the sample's."""
    try:
        with connect(project.workspace) as connection:
            query = "select distinct model from analyses union select source from provenance where model is null"
            found = {name for (name,) in connection.sql(query).fetchall()}
    except GlottoscopeError:
        found = set()
    starter = {model.name for model in project.study.models} | {corpus.dataset for corpus in project.corpora.values()}
    stamps = (read_stamp(project.workspace.corpus(key)) for key in project.corpora)
    found |= {stamp.inputs["name"] for stamp in stamps if stamp}
    if found - starter:
        raise GlottoscopeError(
            f"{project.workspace.root} holds the results of another study, which the starter would replace. "
            "Name your study file (`glottoscope run study.yaml`), or choose another --workspace."
        )
