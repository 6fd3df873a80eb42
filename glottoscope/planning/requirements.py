"""Checks that each data set which a requirement names is in the study, before any model loads."""

from collections.abc import Iterator, Mapping

from glottoscope.answers.steps import importing
from glottoscope.errors import GlottoscopeError
from glottoscope.planning.analyses import ANALYSES
from glottoscope.planning.project import Project
from glottoscope.study.requirements import METRICS
from glottoscope.workspace.store import Stamp

Stamps = Mapping[tuple[str, str], Stamp]  # of the current partitions, by asset and model


def check_datasets(project: Project, current: Stamps) -> None:
    """Raises for a name that is certainly wrong. A dry run cannot know the names in files that it does not download."""
    study = project.study
    for number, requirement in enumerate(study.require, 1):
        if requirement.dataset is None:
            continue
        known: set[str] = set()
        for name in _datasets(project, current, METRICS[requirement.metric].analyses):
            if name is None or name == requirement.dataset:
                break
            known.add(name)
        else:
            advice = f"Those that can are {', '.join(sorted(known))}." if known else "Add one under `data`."
            raise GlottoscopeError(
                f"{study.path}: requirement {number} names the data set {requirement.dataset!r}, but the study has "
                f"none of that name that can give {requirement.metric}. {advice}"
            )


def _datasets(project: Project, current: Stamps, analyses: tuple[str, ...]) -> Iterator[str | None]:
    """Yields the data sets that these analyses read, and None for answer files whose names cannot be known."""
    for key in (key for analysis in ANALYSES if analysis.name in analyses for key in analysis.corpora):
        if (corpus := project.corpora.get(key)) and "dataset" not in corpus.format.schema.names:
            yield key
        elif corpus:
            yield from corpus.details()["languages_read"]
            yield from corpus.dataset.split(", ") if corpus.files.missing else ()
    for model in (model for model in project.study.models if model.answers and "answers" in analyses):
        try:
            inputs, stamp = project.inputs(model), current.get(("generations", model.name))
            yield from (files.source.dataset for files in inputs.answer_files if files.missing)
            yield from (stamp.details if stamp else importing.details(inputs)).get("languages_read", ())
        except GlottoscopeError:
            yield None  # the model's own error is reported
