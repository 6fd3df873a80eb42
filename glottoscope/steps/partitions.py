"""One model's partitions: what each should be made from, and whether it was."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from glottoscope.steps.declaration import Analysis, Step
from glottoscope.steps.inputs import NEEDS_WEIGHTS, Inputs
from glottoscope.workspace.code import code_inputs
from glottoscope.workspace.corpora import Earlier
from glottoscope.workspace.datasets import DataFiles
from glottoscope.workspace.digests import digest
from glottoscope.workspace.results import Result, StoredResults, has_columns, is_emptied
from glottoscope.workspace.store import Stamp

STORED = "stored earlier, and only put back"
Upstream = Mapping[str, str | None]  # the id of each earlier step's result


class Partitions:
    def __init__(self, inputs: Inputs, analyses: Sequence[Analysis], stored: StoredResults) -> None:
        self.inputs, self.stored, self._analyses = inputs, stored, analyses
        self.model, self.workspace = inputs.model, inputs.workspace
        self._own_inputs = cache(self._settings_and_corpora)

    @property
    def steps(self) -> list[Step]:
        """The steps of the analyses that the model gets, each after its upstream."""
        return [step for analysis in self._analyses for step in analysis.steps_for(self.inputs)]

    def readers(self, step: Step) -> list[Step]:
        return [own for own in self.steps if step in own.upstream]

    def path(self, step: Step) -> Path:
        return self.workspace.partition(step.name, self.model.name)

    def found(self, step: Step) -> Result | None:
        """Returns an undamaged result that serves for what the study now asks, wherever it lies."""
        if (key := (step.name, self.model.name)) not in self.stored.found:
            upstream = self.upstream_files(step)
            result = self._find(step, upstream, self._is_as_asked)
            if result is None and not self._can_be_made(step):
                result = self._find(step, upstream, self._still_holds)
            self.stored.found[key] = result
        return self.stored.found[key]

    def made_from(self, step: Step) -> dict[str, Any]:
        """Returns all that the partition's rows depend on. Its digest is the partition's fingerprint."""
        upstream = step.upstream_for(self.inputs)
        return self._own_inputs(step) | {own.name: digest(self._made_with(own)) for own in upstream}

    def recipe(self, step: Step) -> dict[str, Any]:
        """Returns the inputs without the data, and without the settings that a result may not depend on."""
        return _without_data(self.made_from(step), step)

    def recipe_lock(self, step: Step) -> str:
        """Names the lock under which all names for the same weights take turns with the step."""
        return f"{step.name}-{digest(self.recipe(step))[:16]}"

    def with_same_recipe(self, step: Step) -> list[Result]:
        recipe = digest(self.recipe(step))
        return [own for own in self.stored.of(step.name) if digest(_without_data(own.stamp.inputs, step)) == recipe]

    def runs_model(self, step: Step) -> bool:
        return "model" in self._own_inputs(step)

    def _settings_and_corpora(self, step: Step) -> dict[str, Any]:
        used = {key: self.inputs.corpora[key] for key in step.corpora if key in self.inputs.corpora}
        corpora = {key: corpus.rows_digest(step.columns) for key, corpus in used.items()}
        code = code_inputs(*step.code) if step.code else {"code version": step.version}
        return code | step.settings(self.inputs) | corpora

    def _made_with(self, step: Step) -> dict[str, Any]:
        """Returns today's inputs, or those of a stored file that serves although they differ."""
        result = self.found(step) if step.is_unused or self.inputs.is_gone else None
        return result.stamp.inputs if result else self.made_from(step)

    def _find(self, step: Step, upstream: Upstream, serves: Callable[[Step, Result], bool]) -> Result | None:
        def fits(result: Result) -> bool:
            if result.stamp.details.get("made_from", {}) != upstream or not serves(step, result):
                return False
            checked = self.stored.checked(result.path)
            return checked is not None and checked.stamp.id == result.stamp.id

        if (own := self.stored.checked(self.path(step))) and fits(own):
            return own
        # Deleting a partition is the way to have a server's refused prompts asked again.
        others = [other for other in self.stored.of(step.name) if own or "n_refused" not in other.stamp.details]
        return None if None in upstream.values() else next(filter(fits, others), None)

    def _is_as_asked(self, step: Step, result: Result) -> bool:
        return not self._what_changed(step, result) and not self._lack(step, result)

    def _what_changed(self, step: Step, result: Result) -> list[str]:
        inputs, stored = self.made_from(step), result.stamp.inputs
        changes = [key for key in inputs | stored if digest(inputs.get(key)) != digest(stored.get(key))]
        return [
            key for key in changes if key not in step.is_unused or not step.is_unused[key](result.stamp, result.path)
        ]

    def _lack(self, step: Step, result: Result) -> str | None:
        """Says what a result with the right inputs lacks, if that is needed and can now be made."""
        if self.inputs.is_gone:
            return None
        if NEEDS_WEIGHTS in result.stamp.left_out:
            return "the weights are back"
        if not is_emptied(result.stamp):
            return None
        upstream = {step.name: result.stamp.id}
        is_read = all(self._find(own, upstream, self._is_as_asked) for own in self.readers(step))
        return None if is_read and not self.inputs.study.keep_vectors else "its vectors were deleted, and are needed"

    def stamp(self, step: Step) -> Stamp | None:
        """Returns the partition's stamp, if the partition is current."""
        result = self.found(step)
        return result.stamp if result and result.path == self.path(step) else None

    def upstream_files(self, step: Step) -> Upstream:
        results = {own.name: self.found(own) for own in step.upstream_for(self.inputs)}
        return {name: result.stamp.id if result else None for name, result in results.items()}

    def staleness(self, step: Step) -> str | None:
        """Says why the partition has to be made, or None if it is current. No data is downloaded."""
        path = self.path(step)
        if files := self._missing_files(step):
            return f"{files[0].name} must be downloaded to tell" if path.exists() else "missing"
        if self.found(step):
            return None if self.stamp(step) else STORED
        if (own := self.stored.checked(path)) is None:
            return f"{path} is damaged" if path.exists() else "missing"
        changes = self._what_changed(step, own)
        if "code" in changes:  # which can bring other libraries and settings with it
            changes = ["code"]
        if not changes and (lack := self._lack(step, own)):
            return lack
        return f"{', '.join(changes or [earlier.name for earlier in step.upstream_for(self.inputs)])} changed"

    def _missing_files(self, step: Step) -> list[DataFiles]:
        own = [self.inputs.corpora[key].files for key in step.corpora if key in self.inputs.corpora]
        earlier = [files for before in step.upstream_for(self.inputs) for files in self._missing_files(before)]
        return [files for files in (*own, *earlier, *self.inputs.answer_files) if files.missing]

    # The rest is about a model whose weights are gone. A step that can be made in part gives the saved items that the
    # study still has. Any other result is kept as it is, for as long as it is true of a part of today's data.

    def not_possible(self) -> list[Step]:
        """Lists the steps that would need the weights, and the others that are of no use without them."""
        return list(self._not_possible()) if self.inputs.is_gone else []

    def _not_possible(self) -> Iterator[Step]:
        for analysis in self._analyses:
            steps = [step for step in analysis.steps_for(self.inputs) if not self._missing_files(step)]
            if lost := [step for step in steps if self._is_lost(step)]:
                is_some_left = any(self.runs_model(step) for step in steps if step not in lost)
                yield from lost if is_some_left and not any(step.upstream_for(self.inputs) for step in lost) else steps

    def _is_lost(self, step: Step) -> bool:
        if (result := self.found(step)) is None:
            return not self._can_be_made(step)
        return NEEDS_WEIGHTS in result.stamp.left_out and not result.stamp.n_rows and not is_emptied(result.stamp)

    def _can_be_made(self, step: Step) -> bool:
        if not self.inputs.is_gone:
            return True
        if step.tokenises and not self.inputs.pin.has_tokenizer:
            return False
        for earlier in step.upstream_for(self.inputs):
            result = self.found(earlier)
            if not (
                result.stamp.n_rows and self._is_as_asked(earlier, result) if result else self._can_be_made(earlier)
            ):
                return False
        if not self.runs_model(step):
            return True
        return step.is_made_in_part and any(own.stamp.n_rows for own in self.with_same_recipe(step))

    def _still_holds(self, step: Step, result: Result) -> bool:
        """Says whether only the code around the model has changed since, and the data has only grown or shrunk."""
        changes = set(self._what_changed(step, result))
        settings = {"code version", *step.settings(self.inputs)}
        is_same_kind = changes.isdisjoint(settings) and (bool(step.code) or changes <= set(step.corpora))
        if not is_same_kind or result.stamp.details.get("is_part") or not has_columns(result, step.schema):
            return False
        return changes & set(step.corpora) <= self.earlier_data(step, result.stamp).keys()

    def earlier_data(self, step: Step, stamp: Stamp) -> dict[str, Earlier]:
        """Returns the versions of the corpora that a result was made from, where those are not today's."""
        found = {}
        for key in set(step.corpora) & stamp.inputs.keys() & self.inputs.corpora.keys():
            is_other = stamp.inputs[key] != self._own_inputs(step)[key]
            if is_other and (earlier := self.inputs.corpora[key].earlier(stamp.inputs[key], step.columns)):
                found[key] = earlier
        return found


def _without_data(inputs: dict[str, Any], step: Step) -> dict[str, Any]:
    return {key: value for key, value in inputs.items() if key not in (*step.corpora, *step.is_unused)}
