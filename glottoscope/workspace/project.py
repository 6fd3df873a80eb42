"""A study in a workspace: what each partition should be made from, and whether it was."""

from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from glottoscope.corpora.formats import FORMATS
from glottoscope.study import Model, Runnable, Study
from glottoscope.workspace.code import code_inputs
from glottoscope.workspace.corpora import study_corpora
from glottoscope.workspace.datasets import DataFiles, locate
from glottoscope.workspace.declaration import Analysis, Step
from glottoscope.workspace.digests import digest
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.pins import pin_model, tokenization
from glottoscope.workspace.results import Result, all_results, result_at
from glottoscope.workspace.store import Stamp

if TYPE_CHECKING:
    from glottoscope.models.loading import LoadedModel

STORED = "stored earlier, and only put back"


class Project:
    """A project looks at each input once: make a new one to see a changed file."""

    def __init__(self, study: Study, workspace: Workspace, forced: Collection[str] = ()) -> None:
        self.study, self.workspace = study, workspace
        self.forced = forced  # the models to plan for as if nothing of theirs were stored
        self.corpora = study_corpora(study, workspace)
        self.pin = cache(lambda model: pin_model(model, study, workspace))
        self._own_inputs = cache(self._settings_and_corpora)
        self.tokenization = cache(lambda model: tokenization(self.pin(model), workspace))
        self.once = cache(lambda work, model: work(self, model))  # for what several steps would each work out
        self.look_again()

    def look_again(self) -> None:
        """Forgets what was read from disk, so that the next question sees new results."""
        self.results = cache(lambda step: all_results(self.workspace, step.name))
        self.found = cache(self._find)
        self._checked = cache(lambda path: result_at(path, self.workspace))

    def kind(self, model: Model) -> str:
        return "imported" if model.answers else "endpoint" if model.endpoint else self.pin(model).facts.kind

    def identity(self, model: Runnable) -> dict[str, Any]:
        """Says which model this is, for stamps. They are published, so a server's address is only a digest."""
        if model.endpoint:
            return _served(model, server=digest(model.endpoint.url))
        return self.pin(model).identity

    def replier(self, model: Runnable) -> str:
        """Returns the digest under which journals keep this model's replies."""
        return digest(_served(model, url=model.endpoint.url) if model.endpoint else self.identity(model))

    def weights(self, model: Model) -> dict[str, Any]:
        """Returns the settings of a step that runs the model over texts."""
        # `dtype` is as written: with `auto`, a workspace from a GPU stays fresh on a laptop.
        return {"model": self.identity(model), "dtype": self.study.dtype} | self.tokenization(model).text_settings

    def prompt_settings(self, of: Runnable | None) -> dict[str, Any]:
        """Returns the settings that a step which asks this model or judge gets from its tokenizer."""
        return self.tokenization(of).prompt_settings if of and of.hub else {}

    def outline(self, model: Model) -> "LoadedModel":
        """Loads the model without its weights."""
        return self.once(_load_outline, model)

    def rows(self, key: str) -> pa.Table:
        """Returns a corpus, with no rows if the study lacks it."""
        return self.corpora[key].rows() if key in self.corpora else FORMATS[key].schema.empty_table()

    def answer_files(self, model: Model) -> list[DataFiles]:
        return [locate(self.study, "answers", value) for value in model.answers or ()]

    def partition(self, step: Step, model: Model) -> Path:
        return self.workspace.partition(step.name, model.name)

    def why_not(self, analysis: Analysis, model: Model) -> str | None:
        """Says what it would take for the model to get this analysis; None if it does."""
        if self.kind(model) not in analysis.kinds:
            return f"It needs {analysis.needs}."
        if analysis.corpora and not model.answers and not any(key in self.corpora for key in analysis.corpora):
            return f"Add {' or '.join(f'`{key}`' for key in analysis.corpora)} under `data` in the study."
        return None

    def inputs(self, step: Step, model: Model) -> dict[str, Any]:
        """Returns all that the partition's rows depend on. Its digest is the partition's fingerprint."""
        return self._own_inputs(step, model) | {own.name: digest(self._made_with(own, model)) for own in step.upstream}

    def recipe(self, step: Step, model: Model) -> dict[str, Any]:
        """Returns the inputs without the data, and without the settings that a result may not depend on."""
        return _without_data(self.inputs(step, model), step)

    def with_same_recipe(self, step: Step, model: Model) -> list[Result]:
        recipe = digest(self.recipe(step, model))
        return [own for own in self.results(step) if digest(_without_data(own.stamp.inputs, step)) == recipe]

    def _settings_and_corpora(self, step: Step, model: Model) -> dict[str, Any]:
        corpora = {key: self.corpora[key].rows_digest(step.columns) for key in step.corpora if key in self.corpora}
        code = code_inputs(*step.code) if step.code else {"code version": step.version}
        return code | step.settings(self, model) | corpora

    def _made_with(self, step: Step, model: Model) -> dict[str, Any]:
        """Returns today's inputs, or the stored file's if they differ only in settings that it did not use."""
        result = self.found(step, model) if step.is_unused else None
        return result.stamp.inputs if result else self.inputs(step, model)

    def _find(self, step: Step, model: Model) -> Result | None:
        """Finds an undamaged result that was made from what the study now asks for, wherever it lies."""
        inputs, upstream = self.inputs(step, model), self.upstream_files(step, model)

        def fits(result: Result) -> bool:
            if result.stamp.details.get("made_from", {}) != upstream:
                return False
            changes = _changes(inputs, result.stamp)
            if not step.is_unused.keys() >= set(changes):
                return False
            checked = self._checked(result.path)
            is_sound = checked is not None and checked.stamp.id == result.stamp.id
            return is_sound and all(step.is_unused[key](result.stamp, result.path) for key in changes)

        if (own := self._checked(self.partition(step, model))) and fits(own):
            return own
        # Deleting a partition is the way to have a server's refused prompts asked again.
        others = [other for other in self.results(step) if own or "n_refused" not in other.stamp.details]
        return None if None in upstream.values() else next(filter(fits, others), None)

    def stamp(self, step: Step, model: Model) -> Stamp | None:
        """Returns the partition's stamp, if the partition is current."""
        result = self.found(step, model)
        return result.stamp if result and result.path == self.partition(step, model) else None

    def upstream_files(self, step: Step, model: Model) -> dict[str, str | None]:
        results = {own.name: self.found(own, model) for own in step.upstream}
        return {name: result.stamp.id if result else None for name, result in results.items()}

    def staleness(self, step: Step, model: Model) -> str | None:
        """Says why the partition has to be made, or None if it is current. No data is downloaded."""
        path = self.partition(step, model)
        for files in (*self._corpus_files(step), *self.answer_files(model)):
            if files.missing:
                return f"{files.name} must be downloaded to tell" if path.exists() else "missing"
        if self.found(step, model):
            return None if self.stamp(step, model) else STORED
        if (own := self._checked(path)) is None:
            return f"{path} is damaged" if path.exists() else "missing"
        changes = _changes(self.inputs(step, model), own.stamp)
        changes = [key for key in changes if key not in step.is_unused or not step.is_unused[key](own.stamp, path)]
        if "code" in changes:  # which can bring other libraries and settings with it
            changes = ["code"]
        return f"{', '.join(changes or [earlier.name for earlier in step.upstream])} changed"

    def _corpus_files(self, step: Step) -> list[DataFiles]:
        own = [self.corpora[key].files for key in step.corpora if key in self.corpora]
        return own + [files for earlier in step.upstream for files in self._corpus_files(earlier)]


def _served(model: Runnable, **where: str) -> dict[str, Any]:
    assert model.endpoint is not None
    return where | {"model": model.endpoint.model} | ({"revision": model.revision} if model.revision else {})


def _load_outline(project: Project, model: Model) -> "LoadedModel":
    from glottoscope.models.loading import load_outline

    return load_outline(project.pin(model).checkpoint)


def _changes(inputs: dict[str, Any], stamp: Stamp) -> list[str]:
    return [key for key in inputs | stamp.inputs if digest(inputs.get(key)) != digest(stamp.inputs.get(key))]


def _without_data(inputs: dict[str, Any], step: Step) -> dict[str, Any]:
    return {key: value for key, value in inputs.items() if key not in (*step.corpora, *step.is_unused)}
