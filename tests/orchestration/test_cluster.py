"""Celery with real Redis and PostgreSQL on loopback, and two workers."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import dagster as dg
import pytest

from glottoscope.planning.published import is_report_current
from glottoscope.workspace.layout import Workspace
from orchestration.instance import open_instance
from orchestration.runs import IN_FLIGHT
from tests.answers.mock_server import MockServer, echo
from tests.orchestration.in_process import build
from tests.orchestration.service import graphql, is_listening, listening_hosts, running_ui
from tests.studies import add_model, cli, edit_study, free_port, published, query, start, wait_until

pytest.importorskip("dagster_celery")
POSTGRES = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
pytestmark = pytest.mark.skipif(
    not os.environ.get("CI") and not (POSTGRES and shutil.which("redis-server")),
    reason="needs Debian's postgresql and redis-server",
)


@pytest.fixture
def servers(monkeypatch):
    user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    database, broker = free_port(), free_port()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        if user:
            shutil.chown(folder, user)
        options = {"cwd": folder, "user": user, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(
            [POSTGRES / "initdb", "-D", "data", "-U", "test", "-A", "trust", "-E", "UTF8", "-N"],
            check=True,
            **options,
        )
        for command in (
            [POSTGRES / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(database), "-k", folder, "-F"],
            ["redis-server", "--bind", "127.0.0.1", "--port", str(broker), "--save", ""],
        ):
            stack.callback(stack.enter_context(subprocess.Popen(command, **options)).send_signal, signal.SIGINT)
        ready = [POSTGRES / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(database)]
        wait_until(lambda: subprocess.run(ready).returncode == 0 and is_listening(broker))
        monkeypatch.setenv("GLOTTOSCOPE_POSTGRES_URL", f"postgresql://test@127.0.0.1:{database}/postgres")
        monkeypatch.setenv("GLOTTOSCOPE_REDIS_URL", f"redis://127.0.0.1:{broker}/0")
        yield


def launch_backfill(url, assets, models):
    mutation = "mutation($p: LaunchBackfillParams!) { launchPartitionBackfill(backfillParams: $p) { __typename } }"
    parameters = {"assetSelection": [{"path": [name]} for name in assets], "partitionNames": models}
    assert graphql(url, mutation, p=parameters)["launchPartitionBackfill"]["__typename"] == "LaunchBackfillSuccess"


def test_a_backfill_survives_a_killed_worker_and_equals_a_single_machine(study, servers):
    models, is_slow = ["decoder", "imported", "served"], True

    def respond(request):
        if is_slow and len(server.requests) > 50:
            server.hang()
        return echo(request)

    with MockServer(respond) as server, ExitStack() as stack:
        edit_study(study, lambda settings: settings["models"].pop(1))
        add_model(study, name="served", endpoint={"url": server.url, "model": "mock"})
        edit_study(
            study,
            lambda settings: settings.update(data={"words": "starter", "questions": "starter", "wals": "starter"}),
        )
        cli("cluster", "--workspace", "shared", cwd=study)
        workspace = Workspace.at(study / "shared")
        instance = stack.enter_context(open_instance(workspace))
        worker = ("worker", "study.yaml", "--workspace", "shared", "--queue", "gpu")
        doomed = start(*worker, cwd=study)
        stack.callback(doomed.kill)

        with running_ui(study, "--workspace", "shared") as url:
            assets = ["embeddings", "pair_similarities", "generations", "response_languages", "verdicts"]
            launch_backfill(url, assets, models)
            wait_until(
                lambda: len(server.requests) == 54 or doomed.poll(),
                600,
                "the first worker to be in the middle of a run",
            )
            assert doomed.poll() is None, (study / "worker.log").read_text()
            survivor = start(*worker, "--queue", "cpu", cwd=study)
            stack.callback(survivor.kill)
            doomed.kill()
            is_slow = False
            wait_until(
                lambda: is_report_current(workspace) and published(workspace.root) == set(models),
                600,
                interval=2,
            )
            wait_until(lambda: not instance.get_runs(dg.RunsFilter(statuses=IN_FLIGHT)), what="the runs to end")
            assert listening_hosts(survivor) == set()

        runs = {
            (run.tags.get("dagster/partition"), run.tags["dagster-celery/queue"], run.status.value)
            for run in instance.get_runs()
        }
        assert runs == {
            *((model, "gpu", "SUCCESS") for model in models),
            ("served", "gpu", "FAILURE"),
            (None, "cpu", "SUCCESS"),
        }
        assert len(server.requests) == len(set(server.prompts)) + 4, "only those in flight were asked again"
        build(study)

    for table in {name for (name,) in query(workspace.root, "show tables")} - {"build", "provenance"}:
        assert query(workspace.root, f"from {table}") == query(study / "results", f"from {table}"), table
