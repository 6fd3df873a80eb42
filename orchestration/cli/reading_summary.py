"""`run` and `run --dry-run` print what was read from each file of the study, before any model loads."""

from collections.abc import Sequence
from typing import Any

from glottoscope.answers.steps import importing
from glottoscope.errors import GlottoscopeError
from glottoscope.planning.plan import Plan
from glottoscope.study import Model

_MAX_NAMES = 30
_LISTS = {
    "scored_by": "scored by",
    "languages_absent": "lacks",
    "columns_ignored": "columns ignored",
    "files_ignored": "files ignored",
}


def describe_reading(plan: Plan, models: Sequence[Model]) -> list[str]:
    """Returns the lines to print, once `plan.check` has run.

    Local answer files that it did not check, for want of a download, are read here, and their mistakes are added to
    `plan.errors`.
    """
    project, lines = plan.project, list(plan.project.study.remarks)
    for key, corpus in project.corpora.items():
        if not corpus.format.is_lookup or corpus.files.origin == "own":
            lines += _lines(key, corpus.details())
    for model in models:
        if model.answers and model.name not in plan.errors:
            try:
                stamp = plan.partitions.get(("generations", model.name))
                lines += _lines(model.name, stamp.details if stamp else importing.details(project.inputs(model)))
            except GlottoscopeError as error:
                plan.errors[model.name] = str(error)
                plan.work.pop(model.name, None)
    return lines


def _lines(subject: str, details: dict[str, Any]) -> list[str]:
    lines = [
        f"Read {subject} ({dataset}): {len(codes)} {'language' if len(codes) == 1 else 'languages'}, {_some(codes)}"
        for dataset, codes in details.get("languages_read", {}).items()
    ]
    notes = [f"  {title}: {_some(details[key])}" for key, title in _LISTS.items() if details.get(key)]
    notes += [f"  Warning: {warning}" for warning in details.get("warnings", ())]
    return (lines or [f"Read {subject}"] * bool(notes)) + notes


def _some(names: Sequence[str]) -> str:
    """A name from a file may hold a terminal's control characters."""
    shown = ", ".join(name if name.isprintable() else ascii(name) for name in names[:_MAX_NAMES])
    return shown + (f" and {len(names) - _MAX_NAMES} more (see provenance)" if len(names) > _MAX_NAMES else "")
