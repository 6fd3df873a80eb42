"""Where a step's replies are saved, and whose it may use."""

from dataclasses import replace

from glottoscope.answers.changed_ids import has_other_ids
from glottoscope.answers.conditions import PLAIN
from glottoscope.answers.journal import Journal
from glottoscope.study import Model, Runnable
from glottoscope.workspace.digests import digest
from glottoscope.workspace.forced_steps import forced_journal
from glottoscope.workspace.project import Project
from glottoscope.workspace.task import Task


def is_known_by_name(of: Runnable) -> bool:
    """A server can put other weights behind the same `url` and `model`. Only a `revision` vouches that it has not."""
    return isinstance(of, Model) and of.endpoint is not None and of.revision is None


def journal_of(project: Project, asset: str, model: Model, of: Runnable) -> Journal:
    """Returns the replies that a run would use, for planning it. `of` is the model itself or its judge."""
    saved = _saved(project, asset, model, of)
    if model.name in project.forced:
        return replace(saved, path=forced_journal(project, asset, model), others=())
    return saved


def open_journal(task: Task, of: Runnable) -> Journal:
    saved = _saved(task.project, task.step.name, task.model, of)
    if not task.is_forced:
        return saved
    meanwhile = forced_journal(task.project, task.step.name, task.model)
    # A model's old and new answers must never mix. A judge's earlier replies also serve other models.
    return task.held.enter_context(saved.asking_again(meanwhile, voids_earlier=of is task.model))


def _saved(project: Project, asset: str, model: Model, of: Runnable) -> Journal:
    identity, scope = project.replier(of), digest(model.condition_settings)[:16] if of is model else None
    if is_known_by_name(of):
        return Journal(project.workspace.named_journal(asset, model.name), identity, scope=scope)
    own = project.workspace.shared_journal(asset, model.name, identity)
    journal = Journal(own, identity, tuple(sorted(set(own.parent.glob(f"{asset}.*.jsonl")) - {own})), scope)
    if not project.prompt_settings(of):
        return journal
    conditions = of.conditions if isinstance(of, Model) else PLAIN
    return replace(journal, has_other_ids=has_other_ids(project.pin(of).checkpoint, conditions))
