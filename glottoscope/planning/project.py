"""A study in a workspace."""

from collections.abc import Collection
from functools import cache, cached_property

from glottoscope.planning.analyses import ANALYSES, chosen_analyses
from glottoscope.planning.series import with_checkpoints
from glottoscope.steps.inputs import Inputs, Subject
from glottoscope.steps.partitions import Partitions
from glottoscope.study import Model, Study
from glottoscope.workspace.corpora import study_corpora
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.results import StoredResults


class Project:
    """A project looks at each input once: make a new one to see a changed file."""

    def __init__(self, study: Study, workspace: Workspace, forced: Collection[str] = ()) -> None:
        self.as_written, self.workspace = study, workspace
        self.forced = forced  # the models to plan for as if nothing of theirs were stored
        read = {key for analysis in chosen_analyses(study) for step in analysis.steps for key in step.corpora}
        self.corpora = study_corpora(study, workspace, read)
        self.judge = Subject(study.judge, study, workspace) if study.judge else None
        self.stored = StoredResults(workspace)
        self.partitions = cache(self._partitions)

    @cached_property
    def study(self) -> Study:
        """The study, with a model for each checkpoint in place of each series."""
        return with_checkpoints(self.as_written, self.workspace)

    def inputs(self, model: Model) -> Inputs:
        return self.partitions(model).inputs

    def _partitions(self, model: Model) -> Partitions:
        self.study.require_one_run(model)
        inputs = Inputs(model, self.study, self.workspace, self.corpora, self.judge, model.name in self.forced)
        return Partitions(inputs, ANALYSES, self.stored)
