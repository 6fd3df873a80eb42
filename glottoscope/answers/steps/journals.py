"""Where a step's replies are saved, and whose it may use."""

from glottoscope.answers.journal import Journal
from glottoscope.study import Model, Runnable
from glottoscope.workspace.digests import digest
from glottoscope.workspace.project import Project
from glottoscope.workspace.task import Task


def is_known_by_name(of: Runnable) -> bool:
    """A server can put other weights behind the same `url` and `model`. Only a `revision` vouches that it has not."""
    return isinstance(of, Model) and of.endpoint is not None and of.revision is None


def journal_of(project: Project, asset: str, model: Model, of: Runnable) -> Journal:
    """`of` is the model itself or its judge."""
    identity, named = digest(project.identity(of)), project.workspace.named_journal(asset, model.name)
    if is_known_by_name(of):
        return Journal(named, identity)
    own = project.workspace.shared_journal(asset, model.name, identity)
    # Until format 3, every journal was kept by name.
    return Journal(own, identity, (*sorted(set(own.parent.glob(f"{asset}.*.jsonl")) - {own}), named))


def open_journal(task: Task, of: Runnable) -> Journal:
    saved = journal_of(task.project, task.step.name, task.model, of)
    meanwhile = task.project.workspace.named_journal(f"{task.step.name}.forced", task.model.name)
    # A model's old and new answers must never mix. A judge's earlier replies also serve other models.
    return task.held.enter_context(saved.asking_again(meanwhile, of is task.model)) if task.is_forced else saved
