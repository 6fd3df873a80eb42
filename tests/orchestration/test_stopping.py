"""SIGTERM ends a run wherever it comes, and a launcher's variables do not reach the run."""

import signal
import subprocess
from pathlib import Path

import dagster as dg
import pytest

import glottoscope
from glottoscope import child
from orchestration.cli.stopping import stoppable, was_signalled


@pytest.fixture
def in_the_background():
    """A shell's background job ignores SIGINT."""
    before = signal.getsignal(signal.SIGTERM), signal.signal(signal.SIGINT, signal.SIG_IGN)
    yield
    signal.signal(signal.SIGTERM, before[0])
    signal.signal(signal.SIGINT, before[1])


@dg.op
def nothing():
    pass


def test_sigterm_still_stops_a_background_job_after_a_dagster_run(in_the_background):
    with pytest.raises(SystemExit) as stopped, stoppable():
        dg.GraphDefinition("one", node_defs=[nothing]).execute_in_process()
        assert not was_signalled()
        signal.raise_signal(signal.SIGTERM)
    assert stopped.value.code == 143


def test_the_child_of_a_background_job_is_interrupted_and_need_not_be_killed(in_the_background, tmp_path, monkeypatch):
    (tmp_path / "slow.py").write_text("import time\nprint(flush=True)\ntime.sleep(600)")
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}:{Path(glottoscope.__file__).parents[1]}")
    with child.running("slow:main", stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.readline()
    assert process.returncode == -signal.SIGINT


def test_a_signal_that_dagster_drops_at_the_end_of_a_run_is_noticed(in_the_background):
    class Late(dg.DagsterInstance):
        def handle_new_event(self, event, **options):
            if event.dagster_event_type == dg.DagsterEventType.RUN_SUCCESS:
                signal.raise_signal(signal.SIGTERM)
            super().handle_new_event(event, **options)

    instance = dg.DagsterInstance.ephemeral()
    instance.__class__ = Late
    with stoppable():
        assert dg.GraphDefinition("one", node_defs=[nothing]).execute_in_process(instance=instance).success
        assert was_signalled()


def test_a_run_from_a_training_script_is_no_rank_of_its_launcher(monkeypatch):
    launchers = ["RANK", "LOCAL_RANK", "WORLD_SIZE", "MASTER_ADDR", "ACCELERATE_USE_FSDP", "OMPI_COMM_WORLD_SIZE"]
    for name in (*launchers, "RANKER_KEY", "CUDA_VISIBLE_DEVICES"):
        monkeypatch.setenv(name, "1")

    def popen(_, env, **__):
        raise LookupError(set(env))

    monkeypatch.setattr(subprocess, "Popen", popen)
    with pytest.raises(LookupError) as started:
        glottoscope.run("study.yaml")
    (inherited,) = started.value.args
    assert inherited.isdisjoint(launchers) and inherited >= {"RANKER_KEY", "CUDA_VISIBLE_DEVICES"}
