"""The long-running commands: Dagster's UI with its daemon, and a cluster's worker."""

import json
import os
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

import click
from filelock import Timeout

from glottoscope.errors import GlottoscopeError
from glottoscope.study import load_study
from glottoscope.warehouse.dbt_files import dbt_digest
from glottoscope.workspace.layout import write_text
from glottoscope.workspace.project import Project
from orchestration import child
from orchestration.dbt import parse_project
from orchestration.instance import export_location, open_instance, sync_partitions

HOST = "127.0.0.1"
_LOCATION = "orchestration.location"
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
        parse_project(project.study, workspace)
        with open_instance(workspace) as instance:
            sync_partitions(instance, project.study)
        export_location(project.study.path, workspace)

        # Dagster puts its working directory on the import path. The user's could hold another `assets` package.
        home = workspace.root / "dagster"
        # One code server for the UI and the daemon, so that both see a reload. A socket's path must be short.
        address = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "code"
        locations = address.with_name("workspace.yaml")
        write_text(
            locations,
            json.dumps({"load_from": [{"grpc_server": {"socket": str(address), "location_name": _LOCATION}}]}),
        )
        services: dict[Path, subprocess.Popen[bytes]] = {}

        def start(name: str, entry: str, *arguments: object) -> None:
            log = workspace.root / "logs" / f"{name}.log"
            services[log] = stack.enter_context(_running(entry, list(map(str, arguments)), home, log))

        def wait_until(condition: Callable[[], object], seconds: float = 0.2) -> None:
            while not condition():
                for log, process in services.items():
                    if process.poll() is not None:
                        raise GlottoscopeError(f"Dagster's {log.stem} stopped. See {log}.")
                time.sleep(seconds)

        for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(stop, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            code = ("--socket", address, "--module-name", _LOCATION, "--working-directory", home)
            start("code-server", "dagster._cli:main", "code-server", "start", *code)
            wait_until(address.exists)
            start("webserver", "orchestration.webserver:main", HOST, port, locations, workspace.report)
            start("daemon", "dagster._daemon.cli:main", "run", "--workspace", locations)
            wait_until(lambda: _is_listening(port))
            click.echo(f"The UI is at http://{HOST}:{port}. Ctrl-C stops it, and any run that it started.")
            wait_until(_Reloader(project, port).look, seconds=2)


class _Reloader:
    """Loads the definitions again when the study's `schedule` or its SQL changes, but never while they are broken."""

    def __init__(self, project: Project, port: int) -> None:
        self._project, self._port = project, port
        self._tried = project.study.schedule, dbt_digest(project.study)

    def look(self) -> None:
        try:
            study = load_study(self._project.study.path)
            state = study.schedule, dbt_digest(study)
        except (GlottoscopeError, OSError):
            return  # the check `is_current` shows it
        if state != self._tried:
            self._tried = state
            try:
                parse_project(study, self._project.workspace)
            except GlottoscopeError as error:
                click.echo(f"Error: {error}", err=True)
                return
            mutation = (
                f'mutation {{ reloadRepositoryLocation(repositoryLocationName: "{_LOCATION}") {{ __typename }} }}'
            )
            with closing(HTTPConnection(HOST, self._port)) as connection:
                connection.request(
                    "POST", "/graphql", json.dumps({"query": mutation}), {"Content-Type": "application/json"}
                )
                connection.getresponse()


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
