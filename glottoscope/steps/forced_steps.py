"""What a forced step has saved so far. The next force goes on with it, unless a run without force comes between."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from glottoscope.steps.declaration import Step
from glottoscope.steps.inputs import Inputs
from glottoscope.steps.partitions import Partitions
from glottoscope.study import Model
from glottoscope.workspace.digests import digest
from glottoscope.workspace.layout import write_text


def forced_journal(inputs: Inputs, asset: str) -> Path:
    """Returns the file that exists from the start of a forced step to its end, and holds its replies if it has any."""
    asked = digest([None if inputs.model.answers else inputs.identity, inputs.model.condition_settings])
    return inputs.workspace.named_journal(f"{asset}.forced-{asked[:16]}", inputs.model.name)


@contextmanager
def forcing_step(partitions: Partitions, step: Step) -> Iterator[None]:
    """Marks the step as being forced. The mark stays if the step fails."""
    say_if_resumed(partitions, step)
    own = forced_journal(partitions.inputs, step.name)
    for other in set(_journals(partitions, step)) - {own}:
        other.unlink()
    if not own.exists():
        write_text(own, "")
    try:
        yield
    except BaseException:
        if own.exists() and _count_replies(own):
            message = "%s: the force stopped halfway. Force it again to go on; a run without force gives it up."
            logging.getLogger(__name__).warning(message, partitions.model.name)
        raise
    own.unlink(missing_ok=True)


def say_if_resumed(partitions: Partitions, step: Step) -> None:
    journal = forced_journal(partitions.inputs, step.name)
    if not journal.exists():
        return
    if n_replies := _count_replies(journal):
        say_resumed(partitions.model, f"{n_replies:,} {'reply' if n_replies == 1 else 'replies'} for {step.name}")
    elif _parts(partitions, step):
        say_resumed(partitions.model, f"the finished languages of {step.name}")


def say_resumed(model: Model, kept: str) -> None:
    logging.getLogger(__name__).warning(
        "%s: this resumes an interrupted force, and keeps what that made: %s. "
        "To begin afresh, run the model once without force, and then force it again.",
        model.name,
        kept,
    )


def give_up_force(partitions: Partitions, step: Step) -> None:
    """Deletes what an interrupted force of the step saved. A server may have other weights by the next force."""
    if not _journals(partitions, step) and not _parts(partitions, step):
        return
    with partitions.workspace.working_on(f"{step.name}-{partitions.model.name}"):  # the force may still be running
        partitions.stored.look_again()
        journals = _journals(partitions, step)
        if n_replies := sum(map(_count_replies, journals)):
            message = "%s: this run is not forced, so an interrupted force of %s is given up (replies: %d)"
            logging.getLogger(__name__).warning(message, partitions.model.name, step.name, n_replies)
        for path in [*_parts(partitions, step), *journals]:
            path.unlink(missing_ok=True)
        partitions.stored.look_again()


def _journals(partitions: Partitions, step: Step) -> list[Path]:
    pattern = partitions.workspace.named_journal(f"{step.name}.forced*", partitions.model.name)
    return list(pattern.parent.glob(pattern.name))


def _count_replies(journal: Path) -> int:
    return journal.read_bytes().count(b"\n")


def _parts(partitions: Partitions, step: Step) -> list[Path]:
    """Lists the rows that forces of these weights saved language by language."""
    stored = partitions.stored.of(step.name) if partitions.model.hub else []
    parts = [own for own in stored if own.stamp.details.get("is_forced_part")]
    return [own.path for own in parts if own.stamp.inputs.get("model") == partitions.inputs.identity]
