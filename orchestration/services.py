"""The long-running commands: Dagster's UI with its daemon, and a cluster's worker."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import click
from filelock import Timeout

from glottoscope.errors import GlottoscopeError
from glottoscope.workspace.project import Project
from orchestration import child
from orchestration.automation import sync_partitions
from orchestration.dbt import load_manifest
from orchestration.instance import export_location, open_instance

HOST = "127.0.0.1"
_GRACE_SECONDS = 8


def serve_ui(project: Project, port: int) -> None:
    workspace = project.workspace
    with ExitStack() as stack:
        try:
            stack.enter_context(workspace.lock("ui").acquire(timeout=0))
        except Timeout:
            raise GlottoscopeError(f"`glottoscope ui` is already running on {workspace.root}. Use that one.") from None
        if _is_listening(port):
            raise GlottoscopeError(f"Port {port} is in use. Choose another with --port.")
        load_manifest(workspace)
        with open_instance(workspace) as instance:
            sync_partitions(instance, project.study)
        export_location(project.study.path, workspace)

        # Dagster puts its working directory on the import path. The user's could hold another `assets` package.
        home = workspace.root / "dagster"
        location = ["--module-name", "orchestration.location", "--working-directory", str(home)]
        commands = {
            "webserver": ("dagster_webserver.cli:main", ["--host", HOST, "--port", str(port), *location]),
            "daemon": ("dagster._daemon.cli:main", ["run", *location]),
        }
        for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(stop, signal.default_int_handler)
        logs = {name: workspace.root / "logs" / f"{name}.log" for name in commands}
        services = {name: stack.enter_context(_running(*commands[name], home, logs[name])) for name in commands}
        with suppress(KeyboardInterrupt):
            is_announced = False
            while True:
                for name, process in services.items():
                    if process.poll() is not None:
                        raise GlottoscopeError(f"Dagster's {name} stopped. See {logs[name]}.")
                if not is_announced and (is_announced := _is_listening(port)):
                    click.echo(f"The UI is at http://{HOST}:{port}. Ctrl-C stops it, and any run that it started.")
                time.sleep(0.3)


@contextmanager
def _running(entry: str, arguments: list[str], folder: Path, log: Path) -> Iterator[subprocess.Popen[bytes]]:
    """On leaving, asks the service and all that it started to stop, and then insists."""
    with log.open("wb") as output, child.start(entry, arguments, folder, output) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, subprocess.TimeoutExpired, KeyboardInterrupt):
                os.killpg(process.pid, signal.SIGINT)
                process.wait(_GRACE_SECONDS)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def serve_worker(project: Project, queues: Sequence[str]) -> None:
    workspace = project.workspace
    try:
        from dagster_celery.launcher import CeleryRunLauncher
        from dagster_celery.tasks import create_execute_job_task
    except ImportError:
        raise GlottoscopeError('A worker needs the `cluster` extra: pip install ".[cluster]" in the source.') from None
    with open_instance(workspace) as instance:
        launcher = instance.run_launcher
    if not isinstance(launcher, CeleryRunLauncher):
        raise GlottoscopeError(f"{workspace.root} is not set up for a cluster. Run `glottoscope cluster` on it first.")
    export_location(project.study.path, workspace)
    os.chdir(workspace.root / "dagster")
    create_execute_job_task(launcher.celery)
    name = f"{'-'.join(queues)}-{os.getpid()}@%h"
    launcher.celery.worker_main(["worker", "--pool=solo", f"--queues={','.join(queues)}", f"--hostname={name}"])
