"""A study in a workspace."""

from collections.abc import Collection
from functools import cache

from glottoscope.planning.analyses import ANALYSES
from glottoscope.steps.inputs import Inputs, Subject
from glottoscope.steps.partitions import Partitions
from glottoscope.study import Model, Study
from glottoscope.workspace.corpora import study_corpora
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.results import StoredResults


class Project:
    """A project looks at each input once: make a new one to see a changed file."""

    def __init__(self, study: Study, workspace: Workspace, forced: Collection[str] = ()) -> None:
        self.study, self.workspace = study, workspace
        self.forced = forced  # the models to plan for as if nothing of theirs were stored
        self.corpora = study_corpora(study, workspace)
        self.judge = Subject(study.judge, study, workspace) if study.judge else None
        self.stored = StoredResults(workspace)
        self.partitions = cache(self._partitions)

    def inputs(self, model: Model) -> Inputs:
        return self.partitions(model).inputs

    def _partitions(self, model: Model) -> Partitions:
        inputs = Inputs(model, self.study, self.workspace, self.corpora, self.judge, model.name in self.forced)
        return Partitions(inputs, ANALYSES, self.stored)
