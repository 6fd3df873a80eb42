"""The models' steps run in the command's own process or, on an accelerator, in a process for each model."""

import json
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from subprocess import Popen

import click

from glottoscope import child
from glottoscope.errors import GlottoscopeError
from glottoscope.planning.project import Project
from orchestration.cli.logs import log_to

Work = dict[str, list[str]]  # model -> its stale steps
Outcomes = Iterator[tuple[str, list[str]]]  # each model, with what went wrong


def measure(project: Project, work: Work, is_forced: bool, log: Path) -> Outcomes:
    """After a device-side assert nothing more runs in a process, so no two models share one on an accelerator."""
    study = project.study
    local = {name: steps for name, steps in work.items() if study.model(name).hub or (study.judge and study.judge.hub)}
    n_devices = count_accelerators() if local else 0
    if n_devices:
        yield from _side_by_side(project, local, is_forced, log, n_devices)
    for name, steps in work.items():
        if not n_devices or name not in local:
            yield name, _measure_here(study.path, project.workspace.root, name, steps, is_forced)


def count_accelerators() -> int:
    import torch

    return torch.cuda.device_count() or int(torch.backends.mps.is_available())


def _side_by_side(project: Project, work: Work, is_forced: bool, log: Path, n_devices: int) -> Outcomes:
    waiting = list(work)
    running: dict[str, tuple[Popen[bytes], ExitStack]] = {}
    with tempfile.TemporaryDirectory() as folder, ExitStack() as all_children:
        while waiting or running:
            while waiting and len(running) < n_devices:
                name, own = waiting.pop(0), all_children.enter_context(ExitStack())
                place = project.study.path, project.workspace.root
                arguments = *place, log, Path(folder, name), is_forced, name, *work[name]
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
    study, workspace, log, outcome, is_forced, model, *steps = sys.argv[1:]
    log_to(Path(log))
    with suppress(KeyboardInterrupt):
        try:
            messages = _measure_here(Path(study), Path(workspace), model, steps, is_forced == "True")
        except (GlottoscopeError, OSError) as error:
            messages = [str(error)]
        Path(outcome).write_text(json.dumps(messages), encoding="ascii")


def _measure_here(study: Path, workspace: Path, model: str, steps: list[str], is_forced: bool) -> list[str]:
    from orchestration.cli.runner import runner_for

    click.echo(f"{model}: {', '.join(steps)}", err=True)
    return runner_for(study, workspace).measure(model, steps, is_forced)
