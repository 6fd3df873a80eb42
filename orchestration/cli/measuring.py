"""The models' steps run in the command's own process or, on an accelerator, in a process for each model."""

import json
import logging
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from subprocess import Popen
from typing import NamedTuple

import click

from glottoscope import child
from glottoscope.errors import GlottoscopeError, describe_os_error
from glottoscope.planning.analyses import ANALYSES
from glottoscope.planning.opening import open_project
from glottoscope.planning.project import Project
from glottoscope.steps.making import make_partition
from orchestration.cli.logs import describe_crash, log_to

Work = dict[str, list[str]]  # model -> its stale steps
Outcomes = Iterator[tuple[str, list[str]]]  # each model, with what went wrong


class Manner(NamedTuple):
    is_forced: bool
    is_recorded: bool  # as runs in Dagster's history


def measure(project: Project, work: Work, manner: Manner, log: Path) -> Outcomes:
    """Makes the steps. On an accelerator no two models share a process, since a device-side assert spoils it."""
    study = project.study
    local = {name: steps for name, steps in work.items() if study.model(name).hub or (study.judge and study.judge.hub)}
    n_devices = count_accelerators() if local else 0
    if n_devices:
        yield from _side_by_side(project, local, manner, log, n_devices)
    for name, steps in work.items():
        if not n_devices or name not in local:
            yield name, _measure_here(study.path, project.workspace.root, name, steps, manner)


def count_accelerators() -> int:
    import torch

    return torch.cuda.device_count() or int(torch.backends.mps.is_available())


def _side_by_side(project: Project, work: Work, manner: Manner, log: Path, n_devices: int) -> Outcomes:
    waiting = list(work)
    running: dict[str, tuple[Popen[bytes], ExitStack]] = {}
    with tempfile.TemporaryDirectory() as folder, ExitStack() as all_children:
        while waiting or running:
            while waiting and len(running) < n_devices:
                name, own = waiting.pop(0), all_children.enter_context(ExitStack())
                place = project.study.path, project.workspace.root
                arguments = *place, log, Path(folder, name), json.dumps(manner), name, *work[name]
                running[name] = own.enter_context(child.running(f"{__name__}:main", *arguments)), own
            time.sleep(0.2)
            for name in [name for name, (process, _) in running.items() if process.poll() is not None]:
                process, own = running.pop(name)
                own.close()
                yield name, _outcome(Path(folder, name), process.returncode)


def _outcome(file: Path, exit_code: int) -> list[str]:
    try:
        return json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return [f"Its process ended abruptly, with exit code {exit_code}. If that is -9, memory may have run out."]


def main() -> None:
    """This is the process of one model. It writes what went wrong to a file."""
    study, workspace, log, outcome, manner, model, *steps = sys.argv[1:]
    log_to(Path(log))
    with suppress(KeyboardInterrupt):
        try:
            messages = _measure_here(Path(study), Path(workspace), model, steps, Manner(*json.loads(manner)))
        except (GlottoscopeError, OSError) as error:
            messages = [str(error)]
        Path(outcome).write_text(json.dumps(messages), encoding="ascii")


def _measure_here(study: Path, workspace: Path, model: str, steps: list[str], manner: Manner) -> list[str]:
    click.echo(f"{model}: {', '.join(steps)}", err=True)
    if not manner.is_recorded:
        return _measure_unrecorded(open_project(study, workspace), model, steps, manner.is_forced)
    from orchestration.cli.runner import runner_for

    return runner_for(study, workspace).measure(model, steps, manner.is_forced)


def _measure_unrecorded(project: Project, model: str, steps: list[str], is_forced: bool) -> list[str]:
    """Makes the steps without Dagster, whose SQLite files several hosts cannot share. Each analysis fails alone."""
    partitions, messages = project.partitions(project.study.model(model)), []
    for analysis in ANALYSES:
        try:
            for step in (step for step in analysis.steps if step.name in steps):
                logging.getLogger(__name__).info("Making %s of %s", step.name, model)
                make_partition(partitions, step, is_forced)
        except GlottoscopeError as error:
            messages.append(str(error))
        except OSError as error:
            messages.append(describe_os_error(error))
        except Exception as error:
            logging.getLogger(__name__).exception("%s of %s failed", analysis.name, model)
            messages.append(describe_crash(analysis.name, f"{type(error).__name__}: {error}"))
    return list(dict.fromkeys(messages))
