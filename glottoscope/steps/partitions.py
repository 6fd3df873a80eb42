"""One model's partitions: what each should be made from, and whether it was."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from glottoscope.steps.declaration import Analysis, Step
from glottoscope.steps.inputs import Inputs
from glottoscope.workspace.code import code_inputs
from glottoscope.workspace.datasets import DataFiles
from glottoscope.workspace.digests import digest
from glottoscope.workspace.results import Result, StoredResults
from glottoscope.workspace.store import Stamp

STORED = "stored earlier, and only put back"


class Partitions:
    def __init__(self, inputs: Inputs, analyses: Sequence[Analysis], stored: StoredResults) -> None:
        self.inputs, self.stored, self._analyses = inputs, stored, analyses
        self.model, self.workspace = inputs.model, inputs.workspace
        self._own_inputs = cache(self._settings_and_corpora)

    @property
    def steps(self) -> list[Step]:
        """The steps of the analyses that the model gets, each after its upstream."""
        return [step for analysis in self._analyses for step in analysis.steps_for(self.inputs)]

    def path(self, step: Step) -> Path:
        return self.workspace.partition(step.name, self.model.name)

    def found(self, step: Step) -> Result | None:
        """Returns an undamaged result that was made from what the study now asks for, wherever it lies."""
        if (key := (step.name, self.model.name)) not in self.stored.found:
            self.stored.found[key] = self._find(step)
        return self.stored.found[key]

    def made_from(self, step: Step) -> dict[str, Any]:
        """Returns all that the partition's rows depend on. Its digest is the partition's fingerprint."""
        upstream = step.upstream_for(self.inputs)
        return self._own_inputs(step) | {own.name: digest(self._made_with(own)) for own in upstream}

    def recipe(self, step: Step) -> dict[str, Any]:
        """Returns the inputs without the data, and without the settings that a result may not depend on."""
        return _without_data(self.made_from(step), step)

    def with_same_recipe(self, step: Step) -> list[Result]:
        recipe = digest(self.recipe(step))
        return [own for own in self.stored.of(step.name) if digest(_without_data(own.stamp.inputs, step)) == recipe]

    def _settings_and_corpora(self, step: Step) -> dict[str, Any]:
        used = {key: self.inputs.corpora[key] for key in step.corpora if key in self.inputs.corpora}
        corpora = {key: corpus.rows_digest(step.columns) for key, corpus in used.items()}
        code = code_inputs(*step.code) if step.code else {"code version": step.version}
        return code | step.settings(self.inputs) | corpora

    def _made_with(self, step: Step) -> dict[str, Any]:
        """Returns today's inputs, or the stored file's if they differ only in settings that it did not use."""
        result = self.found(step) if step.is_unused else None
        return result.stamp.inputs if result else self.made_from(step)

    def _find(self, step: Step) -> Result | None:
        inputs, upstream = self.made_from(step), self.upstream_files(step)

        def fits(result: Result) -> bool:
            if result.stamp.details.get("made_from", {}) != upstream:
                return False
            changes = _changes(inputs, result.stamp)
            if not step.is_unused.keys() >= set(changes):
                return False
            checked = self.stored.checked(result.path)
            is_sound = checked is not None and checked.stamp.id == result.stamp.id
            return is_sound and all(step.is_unused[key](result.stamp, result.path) for key in changes)

        if (own := self.stored.checked(self.path(step))) and fits(own):
            return own
        # Deleting a partition is the way to have a server's refused prompts asked again.
        others = [other for other in self.stored.of(step.name) if own or "n_refused" not in other.stamp.details]
        return None if None in upstream.values() else next(filter(fits, others), None)

    def stamp(self, step: Step) -> Stamp | None:
        """Returns the partition's stamp, if the partition is current."""
        result = self.found(step)
        return result.stamp if result and result.path == self.path(step) else None

    def upstream_files(self, step: Step) -> dict[str, str | None]:
        results = {own.name: self.found(own) for own in step.upstream_for(self.inputs)}
        return {name: result.stamp.id if result else None for name, result in results.items()}

    def staleness(self, step: Step) -> str | None:
        """Says why the partition has to be made, or None if it is current. No data is downloaded."""
        path = self.path(step)
        for files in (*self._corpus_files(step), *self.inputs.answer_files):
            if files.missing:
                return f"{files.name} must be downloaded to tell" if path.exists() else "missing"
        if self.found(step):
            return None if self.stamp(step) else STORED
        if (own := self.stored.checked(path)) is None:
            return f"{path} is damaged" if path.exists() else "missing"
        changes = _changes(self.made_from(step), own.stamp)
        changes = [key for key in changes if key not in step.is_unused or not step.is_unused[key](own.stamp, path)]
        if "code" in changes:  # which can bring other libraries and settings with it
            changes = ["code"]
        return f"{', '.join(changes or [earlier.name for earlier in step.upstream_for(self.inputs)])} changed"

    def _corpus_files(self, step: Step) -> list[DataFiles]:
        own = [self.inputs.corpora[key].files for key in step.corpora if key in self.inputs.corpora]
        return own + [files for earlier in step.upstream_for(self.inputs) for files in self._corpus_files(earlier)]


def _changes(inputs: dict[str, Any], stamp: Stamp) -> list[str]:
    return [key for key in inputs | stamp.inputs if digest(inputs.get(key)) != digest(stamp.inputs.get(key))]


def _without_data(inputs: dict[str, Any], step: Step) -> dict[str, Any]:
    return {key: value for key, value in inputs.items() if key not in (*step.corpora, *step.is_unused)}
