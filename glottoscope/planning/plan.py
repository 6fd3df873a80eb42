"""The one plan: what is stale, what a build of the warehouse would hold, and whether one is due.

The command line, the dry run, the schedule, the sensors and the build all ask it.
"""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from glottoscope.errors import GlottoscopeError
from glottoscope.planning.analyses import ANALYSES, chosen_analyses
from glottoscope.planning.build_inputs import build_inputs, check_own_sql
from glottoscope.planning.project import Project
from glottoscope.planning.published import Partition, Published, is_report_current, last_published
from glottoscope.planning.requirements import check_datasets
from glottoscope.steps.declaration import Analysis, Step
from glottoscope.steps.inputs import NEEDS_WEIGHTS
from glottoscope.steps.partitions import STORED, Partitions
from glottoscope.steps.spare_vectors import SPARE, has_spare_vectors
from glottoscope.study import Model
from glottoscope.workspace.datasets import DataFiles
from glottoscope.workspace.digests import digest
from glottoscope.workspace.results import is_emptied
from glottoscope.workspace.store import Stamp, peek_stamp

PUBLISHED, NOT_APPLICABLE, NOT_CURRENT, NOT_POSSIBLE = "published", "not applicable", "not current", "not possible"
UNCHECKED = (
    "An earlier release made its results, and its tokenizer is gone too, so they could not be checked against "
    "today's start token and token ids (see the changelog)."
)
WITHOUT_WEIGHTS = "It would need the weights, which are gone."


class Status(NamedTuple):
    model: str
    analysis: str
    status: str
    note: str | None


def _why(partitions: Partitions, step: Step) -> str | None:
    if partitions.inputs.is_forced:
        return "forced"
    return partitions.staleness(step) or (SPARE if has_spare_vectors(partitions, step) else None)


class Plan:
    """A plan shows the results at one moment. A mistake in shared data is raised; a model's own is in `errors`."""

    def __init__(self, project: Project, may_download: bool = False, only: Sequence[Model] | None = None) -> None:
        """A plan of `only` some models serves to make their partitions, and not to publish."""
        self.project: Project = project
        project.study.require_sound()
        self._models = project.study.models if only is None else only
        project.stored.look_again()
        self.work: dict[str, dict[Step, str]] = {}  # model -> step -> why it has to be made
        self.not_possible: dict[str, list[Step]] = {}  # model whose weights are gone -> the steps that need them
        self.errors: dict[str, str] = {}  # model -> what is wrong with its entry or its files
        self.partitions: dict[tuple[str, str], Stamp] = {}  # (asset, model), of the analyses that are wholly current
        self.corpora: dict[str, Stamp] = {}  # the stored files, in a workspace that can be written
        self.statuses: list[Status] = []
        self._may_download = may_download
        for key, corpus in project.corpora.items():
            if may_download or not corpus.files.missing:
                if project.workspace.is_writable:
                    self.corpora[key] = corpus.store()
                else:
                    corpus.rows_digest()  # reading it is the check
        for model in self._models:
            self._add(model)

    def _add(self, model: Model) -> None:
        inputs, partitions = self.project.inputs(model), self.project.partitions(model)
        reasons: dict[Analysis, str | None] = {}
        stale: dict[Step, str] = {}
        try:
            reasons = {analysis: analysis.why_not(inputs) for analysis in ANALYSES}
            for analysis in ANALYSES:
                analysis.check_model(inputs)
            for files in inputs.answer_files:
                if self._may_download:
                    files.download()
            lost = partitions.not_possible()
            whys = {step: _why(partitions, step) for step in partitions.steps if step not in lost}
            stale = {step: why for step, why in whys.items() if why}
            if inputs.is_gone:
                self.not_possible[model.name] = lost
        except GlottoscopeError as error:
            self.errors[model.name] = str(error)
        if stale:
            self.work[model.name] = stale
        for analysis in ANALYSES:
            if reason := reasons.get(analysis):
                self.statuses.append(Status(model.name, analysis.name, NOT_APPLICABLE, reason))
            elif model.name in self.errors:
                self.statuses.append(Status(model.name, analysis.name, NOT_CURRENT, self.errors[model.name]))
            else:
                self._add_analysis(analysis, model, stale)

    def _add_analysis(self, analysis: Analysis, model: Model, stale: dict[Step, str]) -> None:
        partitions, lost = self.project.partitions(model), self.not_possible.get(model.name, ())
        steps = [step for step in analysis.steps_for(partitions.inputs) if step not in lost]
        stamps = {step: partitions.stamp(step) if stale.get(step, SPARE) == SPARE else None for step in steps}
        if not steps:
            self.statuses.append(Status(model.name, analysis.name, NOT_POSSIBLE, WITHOUT_WEIGHTS))
        elif behind := [f"{step.name} ({stale.get(step, 'replaced')})" for step, own in stamps.items() if own is None]:
            note = f"Failed, missing or stale: {', '.join(behind)}. Run the study again."
            self.statuses.append(Status(model.name, analysis.name, NOT_CURRENT, note))
        else:
            self.partitions |= {(step.name, model.name): stamp for step, stamp in stamps.items() if stamp}
            lacks = [step.name for step in analysis.steps if step in lost or self.n_not_possible(step, model)]
            remark = f"It lacks what would need the weights, which are gone: new items of {', '.join(lacks)}."
            is_unchecked = model.name in self.not_possible and not partitions.inputs.pin.has_tokenizer
            note = " ".join([remark] * bool(lacks) + [UNCHECKED] * is_unchecked)
            self.statuses.append(Status(model.name, analysis.name, PUBLISHED, note or None))

    def n_not_possible(self, step: Step, model: Model) -> int:
        """Counts the items that a current partition lacks, because the model's weights were gone when they came."""
        partitions, stamp = self.project.partitions(model), self.partitions.get((step.name, model.name))
        if stamp is None or model.name not in self.not_possible or not partitions.runs_model(step):
            return 0
        added = sum(own.n_added for own in partitions.earlier_data(step, stamp).values())
        return stamp.left_out.get(NEEDS_WEIGHTS, 0) + added

    def check(self, models: Iterable[Model]) -> None:
        """Finds what else can be known to be wrong before any model loads. Such a model's work is dropped."""
        check_own_sql(self.project.study)
        for analysis in chosen_analyses(self.project.study):
            analysis.check_study(self.project.study, self.project.judge)
        for model in models:
            files = [*(own.files for own in self.project.corpora.values()), *self._answer_files(model)]
            try:
                for step in () if any(own.missing for own in files) else self.to_compute(model.name):
                    step.check(self.project.inputs(model))
                    if step.growth and not self.project.inputs(model).is_gone:
                        self.project.inputs(model).pin.loaded_bytes()  # raises if its quantisation lacks a library
            except GlottoscopeError as error:
                self.errors[model.name] = str(error)
                del self.work[model.name]
        if len(self._models) == len(self.project.study.models):
            check_datasets(self.project, self.partitions)

    def to_compute(self, model: str) -> list[Step]:
        """Returns the model's stale steps, without those whose stored results are only put back or emptied."""
        return [step for step, why in self.work.get(model, {}).items() if why not in (STORED, SPARE)]

    def _answer_files(self, model: Model) -> list[DataFiles]:
        return [] if model.name in self.errors else self.project.inputs(model).answer_files

    @cached_property
    def missing_data(self) -> list[DataFiles]:
        """The data that a run would have to download."""
        shared = [files for corpus in self.project.corpora.values() for files in corpus.sources]
        own = [files for model in self._models for files in self._answer_files(model)]
        return [files for files in (*shared, *own) if files.missing]

    @cached_property
    def fingerprint(self) -> str:
        """The digest of all that would go into a warehouse built now."""
        study = self.project.study
        corpora = {key: None if own.files.missing else own.inputs for key, own in self.project.corpora.items()}
        return digest(
            {
                "partitions": sorted(self._results),
                "emptied": sorted(key for key, stamp in self.partitions.items() if is_emptied(stamp)),
                "statuses": sorted(status[:3] for status in self.statuses),
                "corpora": corpora,
                "tags": {model.name: model.tags for model in study.models},
                # The models' order decides the default baselines.
                "baselines": [(model.name, model.baseline) for model in study.models],
                "require": [requirement.model_dump(mode="json") for requirement in study.require],
                "thresholds": sorted(set(study.thresholds)),
                "code": build_inputs(study, self.project.workspace),
            }
        )

    @cached_property
    def _results(self) -> set[Partition]:
        return {Partition(*key, stamp.fingerprint, stamp.created_at) for key, stamp in self.partitions.items()}

    @cached_property
    def published(self) -> Published | None:
        return last_published(self.project.workspace)

    def is_replaced(self) -> bool:
        """Says whether a stored file that the plan counts on has been written again since."""
        workspace = self.project.workspace
        files = {workspace.partition(*key): stamp for key, stamp in self.partitions.items()}
        files |= {workspace.corpus(key): stamp for key, stamp in self.corpora.items()}
        return any((now := peek_stamp(path)) is None or now.id != stamp.id for path, stamp in files.items())

    @property
    def lagging(self) -> list[Status]:
        return [status for status in self.statuses if status.status == NOT_CURRENT]

    @property
    def would_drop(self) -> list[Status]:
        """The lagging analyses that the published warehouse has, and that a new one would lack."""
        held = self.published.analyses if self.published else set()
        return [status for status in self.lagging if (status.model, status.analysis) in held]

    def would_lose(self, may_leave: Collection[str] = ()) -> str | None:
        """Says why nothing may be published, if a build would drop results of any model but these."""
        losing = list(dict.fromkeys(own.model for own in self.would_drop if own.model not in may_leave))
        if not losing:
            return None
        note = next(own.note for own in self.would_drop if own.model == losing[0])
        return (
            f"The last good warehouse was left as it was, since the stale results of {', '.join(losing)} would leave "
            f"the warehouse. {losing[0]}: {note}"
        )

    @property
    def has_new_results(self) -> bool:
        return bool(self._results - (self.published.partitions if self.published else set()))

    @property
    def is_empty(self) -> bool:
        """Whether the study should have results, and none is current."""
        return bool(self.lagging) and not self.partitions

    @property
    def is_published(self) -> bool:
        return self.published is not None and self.published.fingerprint == self.fingerprint

    def due(self) -> Literal["warehouse", "report"] | None:
        """Says what to build now. After a bad entry in the study, only new results replace the warehouse."""
        if self.is_published:
            return None if is_report_current(self.project.workspace) else "report"
        is_held_back = self.is_empty or (self.errors and self.published and not self.has_new_results)
        return None if is_held_back else "warehouse"

    def held_back(self) -> str | None:
        """Says why the warehouse stays out of date, if it does and no build is due."""
        if self.is_published or self.due():
            return None
        model, note = next(iter(self.errors.items()), None) or (self.lagging[0].model, self.lagging[0].note)
        return f"The warehouse was left as it was, and is out of date. {model}: {note}"
