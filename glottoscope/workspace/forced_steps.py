"""What a forced step has saved so far. The next force goes on with it, unless a run without force comes between."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from glottoscope.planning.project import Project
from glottoscope.steps.declaration import Step
from glottoscope.study import Model
from glottoscope.workspace.digests import digest
from glottoscope.workspace.layout import write_text


def forced_journal(project: Project, asset: str, model: Model) -> Path:
    """Returns the file that exists from the start of a forced step to its end, and holds its replies if it has any."""
    asked = digest([None if model.answers else project.identity(model), model.condition_settings])
    return project.workspace.named_journal(f"{asset}.forced-{asked[:16]}", model.name)


@contextmanager
def forcing_step(project: Project, step: Step, model: Model) -> Iterator[None]:
    """Marks the step as being forced. The mark stays if the step fails."""
    say_if_resumed(project, step, model)
    own = forced_journal(project, step.name, model)
    for other in set(_journals(project, step, model)) - {own}:
        other.unlink()
    if not own.exists():
        write_text(own, "")
    try:
        yield
    except BaseException:
        if own.exists() and _count_replies(own):
            message = "%s: the force stopped halfway. Force it again to go on; a run without force gives it up."
            logging.getLogger(__name__).warning(message, model.name)
        raise
    own.unlink(missing_ok=True)


def say_if_resumed(project: Project, step: Step, model: Model) -> None:
    journal = forced_journal(project, step.name, model)
    if not journal.exists():
        return
    if n_replies := _count_replies(journal):
        say_resumed(model, f"{n_replies:,} {'reply' if n_replies == 1 else 'replies'} for {step.name}")
    elif _parts(project, step, model):
        say_resumed(model, f"the finished languages of {step.name}")


def say_resumed(model: Model, kept: str) -> None:
    logging.getLogger(__name__).warning(
        "%s: this resumes an interrupted force, and keeps what that made: %s. "
        "To begin afresh, run the model once without force, and then force it again.",
        model.name,
        kept,
    )


def give_up_force(project: Project, step: Step, model: Model) -> None:
    """Deletes what an interrupted force of the step saved. A server may have other weights by the next force."""
    if not _journals(project, step, model) and not _parts(project, step, model):
        return
    with project.workspace.working_on(f"{step.name}-{model.name}"):  # the force may still be running
        project.stored.look_again()
        journals = _journals(project, step, model)
        if n_replies := sum(map(_count_replies, journals)):
            message = "%s: this run is not forced, so an interrupted force of %s is given up (replies: %d)"
            logging.getLogger(__name__).warning(message, model.name, step.name, n_replies)
        for path in [*_parts(project, step, model), *journals]:
            path.unlink(missing_ok=True)
        project.stored.look_again()


def _journals(project: Project, step: Step, model: Model) -> list[Path]:
    pattern = project.workspace.named_journal(f"{step.name}.forced*", model.name)
    return list(pattern.parent.glob(pattern.name))


def _count_replies(journal: Path) -> int:
    return journal.read_bytes().count(b"\n")


def _parts(project: Project, step: Step, model: Model) -> list[Path]:
    """Lists the rows that forces of these weights saved language by language."""
    parts = [own for own in project.results(step) if own.stamp.details.get("is_forced_part")] if model.hub else []
    return [own.path for own in parts if own.stamp.inputs.get("model") == project.identity(model)]
