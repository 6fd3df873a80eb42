"""The sensor leaves a model out of the warehouse only when that model's own run has failed."""

import time

import dagster as dg
import pytest
from dagster._core.execution.backfill import BulkActionStatus, PartitionBackfill
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteJobOrigin, RemoteRepositoryOrigin
from dagster._core.test_utils import create_run_for_test

from glottoscope.errors import GlottoscopeError
from glottoscope.planning.opening import open_project
from glottoscope.workspace.layout import Workspace
from orchestration import location
from orchestration.runs import settle_runs
from orchestration.ui.following import MANIFEST, Follower, shown_manifest
from tests.orchestration.in_process import ANSWERS, failure
from tests.studies import edit_study, write_answers


@pytest.fixture
def one_of_two_made(study, dagster):
    """The decoder and the imported answers go stale, and only the latter are made again."""
    write_answers(study / "answers.csv", seed=1)
    edit_study(study, lambda settings: settings.update(max_new_tokens=7))
    assert dagster.materialize("models", ANSWERS, "imported").success


def fail_decoder(dagster, monkeypatch, assets=ANSWERS):
    def fail(*_):
        raise GlottoscopeError("No answer.")

    monkeypatch.setattr("assets.partitions.make_partition", fail)
    assert not dagster.materialize("models", assets, "decoder").success


def test_a_model_that_was_not_tried_keeps_the_last_good_warehouse(dagster, one_of_two_made):
    for _ in range(2):
        assert dagster.sense() == {}
        assert "left as it was, since the stale results of decoder would leave" in dagster.said
    create_run_for_test(dagster.instance, status=dg.DagsterRunStatus.CANCELED, tags={"dagster/partition": "decoder"})
    assert dagster.sense() == {}
    assert "The last good warehouse stays until" in dagster.check("report")[1]


def test_a_model_that_fails_does_not_hold_back_the_rest(study, dagster, one_of_two_made, monkeypatch):
    fail_decoder(dagster, monkeypatch, ["verdicts"])
    assert dagster.sense() == {}, "not all that it lacks was tried"
    fail_decoder(dagster, monkeypatch)
    assert "report" in dagster.sense()[None]
    assert dagster.configs == [{"ops": {"warehouse": {"config": {"leave_out": ["decoder"]}}}}]

    edit_study(study, lambda settings: settings.update(max_new_tokens=8))
    assert dagster.sense() == {}, "it was not tried with this setting"
    edit_study(study, lambda settings: settings.update(max_new_tokens=7))
    dagster.restart()
    assert dagster.sense() == {}, "that run may have died with the earlier UI"

    write_answers(study / "answers.csv", seed=2)
    message = failure(dagster.materialize("publish", warehouse={"leave_out": ["decoder"]}))
    assert "the stale results of imported would leave" in message


def test_a_restart_ends_the_runs_that_a_killed_ui_left_behind(study, dagster):
    instance, status = dagster.instance, dg.DagsterRunStatus
    for name in ("CANCELING", "REQUESTED"):
        instance.add_backfill(
            PartitionBackfill(name, BulkActionStatus[name], False, {}, time.time(), serialized_asset_backfill_data="{}")
        )
    origin = RemoteJobOrigin(RemoteRepositoryOrigin(RegisteredCodeLocationOrigin("ours"), "repository"), "models")
    runs = [
        create_run_for_test(instance, status=status.STARTING),
        create_run_for_test(instance, status=status.STARTING, tags={"dagster-celery/task_id": "waits for a worker"}),
        *(
            create_run_for_test(
                instance, status=status.QUEUED, remote_job_origin=origin, tags={"dagster/backfill": name}
            )
            for name in ("CANCELING", "REQUESTED")
        ),
    ]
    assert dagster.sense() == {} and f"{runs[0].run_id[:8]} (starting)" in dagster.said

    settle_runs(instance, Workspace.at(study / "results"), launcher_started=time.time() + 1)
    found = [instance.get_run_by_id(run.run_id).status for run in runs]
    assert found == [status.FAILURE, status.STARTING, status.CANCELED, status.QUEUED]


def test_edits_to_the_studys_sql_neither_break_a_run_nor_change_the_graph_under_it(study, dagster, monkeypatch):
    project = open_project(study / "study.yaml", study / "results")
    follower = Follower(project, dagster.instance)
    monkeypatch.setenv("GLOTTOSCOPE_STUDY", str(project.study.path))
    monkeypatch.setenv("GLOTTOSCOPE_WORKSPACE", str(project.workspace.root))
    monkeypatch.setenv(MANIFEST, str(shown_manifest(project.workspace)))

    def loaded():
        return {key.path[0] for key in location.definitions().resolve_asset_graph().get_all_asset_keys()}

    (study / "mine").mkdir()
    (study / "mine" / "best.sql").write_text("from {{ ref('absent') }}")
    edit_study(study, lambda settings: settings.update(sql="mine"))
    assert not follower.needs_reload()
    assert "verdicts" in loaded()
    passed, why = dagster.check("report")
    assert (passed, "models/own/best.sql" in why, dagster.check("verdicts")[0]) == (False, True, True)
    assert "models/own/best.sql" in failure(dagster.materialize("publish"))

    (study / "mine" / "best.sql").write_text("from {{ ref('responses') }}")
    run = create_run_for_test(dagster.instance, status=dg.DagsterRunStatus.STARTED)
    assert (follower.needs_reload(), "best" in loaded()) == (False, False)
    dagster.instance.report_run_failed(run)
    assert (follower.needs_reload(), "best" in loaded()) == (True, True)
