"""A study in a workspace: what each partition should be made from, and whether it was."""

from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from glottoscope.corpora.formats import FORMATS
from glottoscope.study import Model, Runnable, Study
from glottoscope.workspace.corpora import study_corpora
from glottoscope.workspace.datasets import DataFiles, locate
from glottoscope.workspace.declaration import Analysis, Step
from glottoscope.workspace.digests import digest
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.pins import added_start_token, pin_model
from glottoscope.workspace.store import Stamp, read_stamp


class Project:
    """It looks at each input once: make a new one to see a changed file."""

    def __init__(self, study: Study, workspace: Workspace) -> None:
        self.study, self.workspace = study, workspace
        self.corpora = study_corpora(study, workspace)
        self.pin = cache(lambda model: pin_model(model, study, workspace))
        self._own_inputs = cache(self._settings_and_corpora)
        self._start_token = cache(lambda model: added_start_token(self.pin(model), workspace))

    def kind(self, model: Model) -> str:
        return "imported" if model.answers else "endpoint" if model.endpoint else self.pin(model).facts.kind

    def identity(self, model: Runnable) -> dict[str, Any]:
        if model.endpoint:
            return {"url": model.endpoint.url, "model": model.endpoint.model}
        return self.pin(model).identity

    def weights(self, model: Model) -> dict[str, Any]:
        """The settings of a step that runs the model over texts."""
        # `dtype` is as written: with `auto`, a workspace from a GPU stays fresh on a laptop.
        settings, token = {"model": self.identity(model), "dtype": self.study.dtype}, self._start_token(model)
        return settings if token is None else settings | {"start token": token}

    def rows(self, key: str) -> pa.Table:
        """A corpus, with no rows if the study lacks it."""
        return self.corpora[key].rows() if key in self.corpora else FORMATS[key].schema.empty_table()

    def answer_files(self, model: Model) -> list[DataFiles]:
        return [locate(self.study, "answers", value) for value in model.answers or ()]

    def partition(self, step: Step, model: Model) -> Path:
        return self.workspace.partition(step.name, model.name)

    def why_not(self, analysis: Analysis, model: Model) -> str | None:
        """What it would take for the model to get this analysis; None if it does."""
        if self.kind(model) not in analysis.kinds:
            return f"It needs {analysis.needs}."
        if analysis.corpora and not model.answers and not any(key in self.corpora for key in analysis.corpora):
            return f"Add {' or '.join(f'`{key}`' for key in analysis.corpora)} under `data` in the study."
        return None

    def inputs(self, step: Step, model: Model) -> dict[str, Any]:
        """All that the partition's rows depend on. Its digest is the partition's fingerprint."""
        return self._own_inputs(step, model) | {own.name: digest(self._made_with(own, model)) for own in step.upstream}

    def _settings_and_corpora(self, step: Step, model: Model) -> dict[str, Any]:
        corpora = {key: self.corpora[key].rows_digest(step.columns) for key in step.corpora if key in self.corpora}
        return {"code version": step.version} | step.settings(self, model) | corpora

    def _made_with(self, step: Step, model: Model) -> dict[str, Any]:
        """The stored file's own inputs if they differ only in settings that it did not use; otherwise today's."""
        stamp = read_stamp(self.partition(step, model)) if step.unused_settings else None
        return stamp.inputs if stamp and not self._changes(step, model, stamp) else self.inputs(step, model)

    def _changes(self, step: Step, model: Model, stamp: Stamp) -> list[str]:
        inputs = self.inputs(step, model)
        changed = [key for key in inputs | stamp.inputs if digest(inputs.get(key)) != digest(stamp.inputs.get(key))]
        unused = step.unused_settings(stamp, self.partition(step, model)) if changed and step.unused_settings else ()
        return [key for key in changed if key not in unused]

    def stamp(self, step: Step, model: Model) -> Stamp | None:
        """The partition's stamp, if the partition is current."""
        stamp = read_stamp(self.partition(step, model))
        if stamp is None or self._changes(step, model, stamp):
            return None
        return stamp if stamp.details.get("made_from", {}) == self.upstream_files(step, model) else None

    def upstream_files(self, step: Step, model: Model) -> dict[str, str | None]:
        """Which files a step reads. One made again can differ with the same inputs, as a server's answers do."""
        stamps = {own.name: self.stamp(own, model) for own in step.upstream}
        return {name: digest(vars(stamp)) if stamp else None for name, stamp in stamps.items()}

    def staleness(self, step: Step, model: Model) -> str | None:
        """Why the partition has to be made, or None if it is current. Downloads no data."""
        stamp = read_stamp(self.partition(step, model))
        if stamp is None:
            return "missing"
        for files in (*self._corpus_files(step), *self.answer_files(model)):
            if files.missing:
                return f"{files.name} must be downloaded to tell"
        if self.stamp(step, model):
            return None
        return f"{', '.join(self._changes(step, model, stamp) or [own.name for own in step.upstream])} changed"

    def _corpus_files(self, step: Step) -> list[DataFiles]:
        own = [self.corpora[key].files for key in step.corpora if key in self.corpora]
        return own + [files for earlier in step.upstream for files in self._corpus_files(earlier)]
