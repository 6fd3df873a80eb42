"""A study's answers as far as their verdicts, with no warehouse."""

from glottoscope import load_study
from glottoscope.answers.files.imported import read_answers
from glottoscope.notes import Notes
from glottoscope.planning.project import Project
from glottoscope.workspace.layout import Workspace
from tests.studies import write_study


def project_of(folder, answers, **study):
    path = write_study(folder, models=[{"name": "m", "answers": answers}], **study)
    return Project(load_study(path), Workspace.at(folder / "results"))


def imported(folder, answers, columns, notes=None, **study):
    """These columns of the rows that a model's `answers` give."""
    project = project_of(folder, answers, **study)
    sources = [(path, own.source) for own in project.inputs(project.study.models[0]).answer_files for path in own.paths]
    rows = read_answers(
        sources,
        project.inputs(project.study.models[0]).rows("questions"),
        project.study.languages,
        project.study.limit.questions,
        notes or Notes(),
    )
    return [tuple(row.values()) for row in rows.select(columns.split()).to_pylist()]
