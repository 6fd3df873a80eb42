"""Where a step's replies are saved, and whose it may use."""

from dataclasses import replace

from glottoscope.conditions import PLAIN
from glottoscope.generation.journal import Journal
from glottoscope.generation.local.changed_ids import has_other_ids
from glottoscope.steps.forced_steps import forced_journal
from glottoscope.steps.inputs import Inputs, Subject
from glottoscope.steps.task import Task
from glottoscope.study import Model, Runnable
from glottoscope.workspace.digests import digest


def is_known_by_name(of: Runnable) -> bool:
    """A server can put other weights behind the same `url` and `model`. Only a `revision` vouches that it has not."""
    return isinstance(of, Model) and of.endpoint is not None and of.revision is None


def journal_of(inputs: Inputs, asset: str, of: Subject) -> Journal:
    """Returns the replies that a run would use, for planning it. `of` is the model itself or its judge."""
    saved = _saved(inputs, asset, of)
    if inputs.is_forced:
        return replace(saved, path=forced_journal(inputs, asset), others=())
    return saved


def open_journal(task: Task, of: Subject) -> Journal:
    saved = _saved(task.inputs, task.name, of)
    if not task.is_forced:
        return saved
    meanwhile = forced_journal(task.inputs, task.name)
    # A model's old and new answers must never mix. A judge's earlier replies also serve other models.
    return task.held.enter_context(saved.asking_again(meanwhile, voids_earlier=of is task.inputs))


def _saved(inputs: Inputs, asset: str, of: Subject) -> Journal:
    identity, scope = of.replier, digest(inputs.model.condition_settings)[:16] if of is inputs else None
    if is_known_by_name(of.entry):
        return Journal(inputs.workspace.named_journal(asset, inputs.model.name), identity, scope=scope)
    own = inputs.workspace.shared_journal(asset, inputs.model.name, identity)
    journal = Journal(own, identity, tuple(sorted(set(own.parent.glob(f"{asset}.*.jsonl")) - {own})), scope)
    if not of.prompt_settings:
        return journal
    conditions = inputs.model.conditions if of is inputs else PLAIN
    return replace(journal, has_other_ids=has_other_ids(of.pin.checkpoint, conditions))
