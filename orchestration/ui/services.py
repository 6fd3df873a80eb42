"""The commands that run until they are stopped: Dagster's UI with its daemon, and a cluster's worker."""

import json
import os
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from importlib.metadata import entry_points
from pathlib import Path

import click

from glottoscope import child
from glottoscope.errors import GlottoscopeError
from glottoscope.locks import is_held
from glottoscope.planning.project import Project
from glottoscope.workspace.layout import write_text
from orchestration.instance import open_instance, prepare_home, sync_partitions
from orchestration.runs import STARTED_AT, settle_runs
from orchestration.ui.following import MANIFEST, Follower, shown_manifest
from orchestration.ui.pacing import cron_of

HOST = "127.0.0.1"
_LOCATION = "orchestration.location"
_LOCATION_FILE = Path(__file__).parents[1] / "location.py"


def serve_ui(project: Project, port: int) -> None:
    workspace = project.workspace
    with ExitStack() as stack:
        if is_held(workspace.lock_path("ui")):
            raise GlottoscopeError(f"`glottoscope ui` is already running on {workspace.root}. Use that one.")
        stack.enter_context(workspace.holding("ui"))
        if _is_listening(port):
            raise GlottoscopeError(f"Port {port} is in use. Choose another with --port.")
        instance = stack.enter_context(open_instance(workspace))
        settle_runs(instance, workspace, launcher_started=time.time())
        try:
            project.study.require_sound()
            sync_partitions(instance, project.study)
        except GlottoscopeError as error:  # the UI may be started before a series' first checkpoint
            click.echo(f"Nothing can run yet. {error}", err=True)
        follower = Follower(project, instance)
        _export_location(project)

        # Dagster puts its working directory on the import path. The user's could hold another `assets` package.
        home = workspace.root / "dagster"
        # The UI and the daemon share one code server, so that both see a reload. A socket's path must be short.
        address = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "code"
        locations = address.with_name("workspace.yaml")
        write_text(
            locations,
            json.dumps({"load_from": [{"grpc_server": {"socket": str(address), "location_name": _LOCATION}}]}),
        )
        services: dict[Path, subprocess.Popen[bytes]] = {}

        def start(name: str, entry: str, *arguments: object) -> None:
            log = workspace.root / "logs" / f"{name}.log"
            file = stack.enter_context(log.open("wb"))
            services[log] = stack.enter_context(child.running(entry, *arguments, folder=home, stdout=file, stderr=file))

        def wait_until(condition: Callable[[], object], seconds: float = 0.2) -> None:
            while not condition():
                for log, process in services.items():
                    if process.poll() is not None:
                        raise GlottoscopeError(f"Dagster's {log.stem} stopped. See {log}.")
                time.sleep(seconds)

        for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(stop, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            code = ("--socket", address, "--python-file", _LOCATION_FILE, "--working-directory", home)
            start("code-server", _script("dagster"), "code-server", "start", *code)
            wait_until(address.exists)
            start("webserver", "orchestration.ui.webserver:main", HOST, port, locations, workspace.report)
            start("daemon", _script("dagster-daemon"), "run", "--workspace", locations)
            wait_until(lambda: _is_listening(port))
            click.echo(f"The UI is at http://{HOST}:{port}. Ctrl-C stops it, and any run that it started.")
            if any(model.is_series for model in project.as_written.models):
                click.echo(f"New checkpoints are measured when the schedule fires: `{cron_of(project.as_written)}`.")
            while True:
                wait_until(follower.needs_reload, seconds=2)
                _reload(port)


def _export_location(project: Project) -> None:
    """Sets the variables for the processes that Dagster starts, which load `orchestration.location`."""
    os.environ["DAGSTER_HOME"] = str(prepare_home(project.workspace))
    os.environ["GLOTTOSCOPE_STUDY"] = str(project.study.path)
    os.environ["GLOTTOSCOPE_WORKSPACE"] = str(project.workspace.root)
    os.environ[MANIFEST] = str(shown_manifest(project.workspace))
    os.environ[STARTED_AT] = str(time.time())
    # A tick takes the digest of each new checkpoint, and Dagster would give it up after a minute.
    for kind in ("SENSOR", "SCHEDULE"):
        os.environ.setdefault(f"DAGSTER_{kind}_GRPC_TIMEOUT_SECONDS", "1800")


def _script(name: str) -> str:
    return entry_points(group="console_scripts")[name].value


def _reload(port: int) -> None:
    mutation = f'mutation {{ reloadRepositoryLocation(repositoryLocationName: "{_LOCATION}") {{ __typename }} }}'
    with closing(HTTPConnection(HOST, port)) as connection:
        connection.request("POST", "/graphql", json.dumps({"query": mutation}), {"Content-Type": "application/json"})
        connection.getresponse()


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
    _export_location(project)
    os.chdir(workspace.root / "dagster")
    create_execute_job_task(launcher.celery)
    name = f"{'-'.join(queues)}-{os.getpid()}@%h"
    launcher.celery.worker_main(["worker", "--pool=solo", f"--queues={','.join(queues)}", f"--hostname={name}"])
