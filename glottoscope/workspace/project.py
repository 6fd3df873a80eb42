"""A study in a workspace: what each partition should be made from, and whether it was."""

from functools import cache, cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa

from glottoscope.answers.generation import needs_reasoning_budget
from glottoscope.answers.identifiers import GLOTLID
from glottoscope.errors import GlottoscopeError
from glottoscope.study import Model, Runnable, Study
from glottoscope.workspace.corpora import ANSWER_READER_VERSION, SCHEMAS, study_corpora
from glottoscope.workspace.datasets import Source, locate
from glottoscope.workspace.digests import digest, file_digest
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.pins import Pin, added_start_token, pin_model
from glottoscope.workspace.steps import STEPS, Analysis, Step
from glottoscope.workspace.store import Stamp, read_parquet, read_stamp

_BUDGET = "max_reasoning_tokens"


class Project:
    """It looks at each input once: make a new one to see a changed file."""

    def __init__(self, study: Study, workspace: Workspace) -> None:
        self.study, self.workspace = study, workspace
        self.corpora = study_corpora(study, workspace)
        self._pins: dict[Runnable, Pin] = {}
        self._start_token = cache(lambda pin: added_start_token(pin, workspace))
        self._inputs: dict[tuple[str, str], dict[str, Any]] = {}

    def pin(self, model: Runnable) -> Pin:
        if model not in self._pins:
            self._pins[model] = pin_model(model, self.study, self.workspace)
        return self._pins[model]

    def kind(self, model: Model) -> str:
        return "imported" if model.answers else "endpoint" if model.endpoint else self.pin(model).facts.kind

    def rows(self, key: str) -> pa.Table:
        """A corpus, with no rows if the study lacks it."""
        return self.corpora[key].rows() if key in self.corpora else SCHEMAS[key].empty_table()

    def answer_sources(self, model: Model) -> list[Source]:
        return [locate(self.study, "answers", value) for value in model.answers or ()]

    def why_not(self, analysis: Analysis, model: Model) -> str | None:
        """What it would take for the model to get this analysis; None if it does."""
        if self.kind(model) not in analysis.kinds:
            return f"It needs {analysis.needs}."
        if not model.answers and not any(key in self.corpora for key in analysis.corpora):
            return f"Add {' or '.join(f'`{key}`' for key in analysis.corpora)} under `data` in the study."
        return None

    def steps(self, model: Model) -> list[Step]:
        return [step for step in STEPS.values() if self.why_not(step.analysis, model) is None]

    def inputs(self, step: Step, model: Model) -> dict[str, Any]:
        """All that the partition's rows depend on. Its digest is the partition's fingerprint."""
        if (step.name, model.name) not in self._inputs:
            inputs: dict[str, Any] = {"code version": step.version}
            for name in step.settings:
                inputs |= self.setting(name, model)
            for key in filter(self.corpora.__contains__, step.corpora):
                inputs[key] = self.corpora[key].rows_digest(step.columns)
            for name in step.upstream:
                inputs[name] = digest(self.inputs(STEPS[name], model))
            if _BUDGET in inputs:
                inputs = self._stored_if_budget_unused(inputs, self.workspace.partition(step.name, model.name))
            self._inputs[step.name, model.name] = inputs
        return self._inputs[step.name, model.name]

    def _stored_if_budget_unused(self, inputs: dict[str, Any], partition: Path) -> dict[str, Any]:
        """Answers that never needed the reasoning budget stay current whatever it is."""
        stamp = read_stamp(partition)
        if stamp is None or stamp.inputs | {_BUDGET: inputs[_BUDGET]} != inputs:
            return inputs
        return inputs if needs_reasoning_budget(stamp.details, lambda: read_parquet(partition)) else stamp.inputs

    def setting(self, name: str, model: Model) -> dict[str, Any]:
        # `dtype` is as written: with `auto`, a workspace from a GPU stays fresh on a laptop.
        study = self.study
        if name == "dtype":
            return {"dtype": study.dtype}
        if name == "start token":
            token = self._start_token(self.pin(model))
            return {} if token is None else {"start token": token}
        if name == "identifier":
            file = self.identifier_file
            return {"identifier": [file.name, file_digest(file, self.workspace)] if file else study.identifier}
        if name == "judge":
            judge = study.judge
            return {
                "judge": judge and self.identity(judge),
                "min_exam_score": judge and judge.min_exam_score,
            } | ({"dtype": study.dtype} if judge and judge.hub else {})
        if name == "generation" and model.answers:
            languages = sorted(study.languages or ()) or None
            return {
                "readers version": ANSWER_READER_VERSION,
                "languages": languages,
                "limit": study.limit.questions,
            }
        if name == "generation":
            budgets = {"max_new_tokens": study.max_new_tokens, _BUDGET: study.max_reasoning_tokens}
            return budgets | ({"dtype": study.dtype} if model.hub else {})
        if model.answers:
            return {"answers": [self._fetched_digests(source) for source in self.answer_sources(model)]}
        return {"model": self.identity(model)}

    def identity(self, model: Runnable) -> dict[str, Any]:
        if model.endpoint:
            return {"url": model.endpoint.url, "model": model.endpoint.model}
        return self.pin(model).identity

    @cached_property
    def identifier_file(self) -> Path | None:
        """The user's own fastText file, if the study names one."""
        if self.study.identifier in ("cld2", *GLOTLID):
            return None
        path = self.study.locate(self.study.identifier)
        if not path.is_file():
            raise GlottoscopeError(
                f"{self.study.path}: `identifier` names {path}, which is not a file. "
                f"Use cld2, {', '.join(GLOTLID)} or the path of a fastText model."
            )
        return path

    def stamp(self, step: Step, model: Model) -> Stamp | None:
        """The partition's stamp, if the partition is current."""
        stamp = read_stamp(self.workspace.partition(step.name, model.name))
        if stamp is None or stamp.fingerprint != digest(self.inputs(step, model)):
            return None
        return stamp if stamp.details.get("made_from", {}) == self.upstream_files(step, model) else None

    def upstream_files(self, step: Step, model: Model) -> dict[str, str | None]:
        """Which files a step reads. One made again can differ with the same inputs, as a server's answers do."""
        stamps = {name: self.stamp(STEPS[name], model) for name in step.upstream}
        return {name: digest(vars(stamp)) if stamp else None for name, stamp in stamps.items()}

    def staleness(self, step: Step, model: Model) -> str | None:
        """Why the partition has to be made, or None if it is current. Downloads no data."""
        stamp = read_stamp(self.workspace.partition(step.name, model.name))
        if stamp is None:
            return "missing"
        sources = [self.corpora[key].source for key in step.analysis.corpora if key in self.corpora]
        for source in (*sources, *self.answer_sources(model)):
            if source.missing:
                return f"{source.name} must be downloaded to tell"
        inputs = self.inputs(step, model)
        changed = [key for key in inputs | stamp.inputs if inputs.get(key) != stamp.inputs.get(key)]
        return None if self.stamp(step, model) else f"{', '.join(changed or step.upstream)} changed"

    def stale_steps(self, model: Model) -> dict[str, str]:
        """Asset name -> why it has to be made."""
        return {step.name: reason for step in self.steps(model) if (reason := self.staleness(step, model))}

    def _fetched_digests(self, source: Source) -> dict[str, str]:
        source.fetch()
        return source.digests(self.workspace)
