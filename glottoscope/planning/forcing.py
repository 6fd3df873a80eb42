"""How far an interrupted `--force` had come, so that the same command does not make its finished steps again."""

from collections.abc import Iterable
from pathlib import Path

from glottoscope.planning.analyses import STEPS
from glottoscope.steps.declaration import Step
from glottoscope.steps.forced_steps import give_up_force, say_if_resumed, say_resumed
from glottoscope.steps.partitions import Partitions
from glottoscope.workspace.layout import write_text


def left_to_force(partitions: Partitions, steps: Iterable[Step]) -> list[Step]:
    """Returns the steps that the force has yet to make. The first call notes the results that are to be replaced."""
    steps, path = list(steps), _record(partitions)
    if not path.exists():
        write_text(path, "\n".join(result.stamp.id for step in steps for result in partitions.stored.of(step.name)))
    return _unfinished(partitions, steps)


def preview_force(partitions: Partitions, steps: Iterable[Step]) -> list[Step]:
    """Returns the steps that a force would make, and says what it would resume. Nothing is written."""
    left = _unfinished(partitions, list(steps))
    for step in left:
        say_if_resumed(partitions, step)
    return left


def end_forcing(partitions: Partitions) -> None:
    """Makes the next force begin afresh. It is called after a finished force, and after every run without force."""
    for step in STEPS.values():
        give_up_force(partitions, step)
    _record(partitions).unlink(missing_ok=True)


def _unfinished(partitions: Partitions, steps: list[Step]) -> list[Step]:
    """A step is finished if a force made its current result, and the record does not list that for replacing."""
    path = _record(partitions)
    if not path.exists():
        return steps
    old = path.read_text(encoding="ascii", errors="replace")
    stamps = {step: partitions.stamp(step) for step in steps}
    done = [step for step, own in stamps.items() if own and own.id not in old and "replaces" in own.details]
    if done:
        say_resumed(partitions.model, ", ".join(step.name for step in done))
    return [step for step in steps if step not in done]


def _record(partitions: Partitions) -> Path:
    return partitions.workspace.named_journal("forcing", partitions.model.name).with_suffix(".txt")
