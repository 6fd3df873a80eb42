"""The asset graph, what materialising does, and what the schedule and the sensors ask for."""

import os
import subprocess
import sys
from pathlib import Path

import dagster as dg
from dagster._core.test_utils import create_run_for_test

from glottoscope.planning.analyses import STEPS
from glottoscope.workspace.layout import Workspace
from orchestration.commands import running_command
from tests.orchestration.in_process import ANSWERS, failure, made, statuses
from tests.studies import add_model, edit_study, query, write_answers

ACCURACY = "select accuracy from fidelity_by_model where model = 'imported'"


def test_the_instance_has_our_settings(dagster):
    assert dagster.instance.get_settings("telemetry") == {"enabled": False}


def test_one_described_graph_from_corpora_to_report(dagster):
    graph = dagster.repository.asset_graph
    nodes = {node.key.path[0]: node for node in graph.asset_nodes}
    assert {name for name, node in nodes.items() if node.is_partitioned} == {*STEPS, "model_inputs"} > ANSWERS
    assert dg.AssetSelection.assets("report").upstream().resolve(graph) == graph.materializable_asset_keys
    assert [name for name, node in nodes.items() if not node.description or node.group_name == "default"] == []
    for name in (*STEPS, "questions"):
        assert all(column.description for column in nodes[name].metadata["dagster/column_schema"].columns)
    checks = {key.name: graph.get_check_spec(key).blocking for key in nodes["switch_matrix"].check_keys}
    assert (checks["switch_matrix_unique_key"], checks["is_current"]) == (True, False)
    groups = [nodes[name].group_name for name in ("verdicts", "stg_answers", "int_outcomes", "responses", "creoles")]
    assert groups == ["answers", "staging", "intermediate_answers", "marts_answers", "seeds"]


def test_the_schedule_and_the_sensor_show_a_target_that_can_be_read(dagster):
    schedule = dagster.repository.get_schedule_def("backfill_stale_models")
    sensor = dagster.repository.get_sensor_def("publish_after_runs")
    assert [str(own.selection) for own in (schedule.job, sensor.job)] == ["*", "*"]


def test_a_missing_answer_file_is_held_only_against_what_reads_it(study, dagster):
    (study / "answers.csv").unlink()
    assert dagster.check("probe_results") == (True, "Current. It does not apply to imported.")
    passed, why = dagster.check("generations")
    assert (passed, "answers.csv, which does not exist" in why) == (False, True)


def test_no_job_builds_the_warehouse_once_per_model(dagster):
    jobs = {job.name: job for job in dagster.repository.get_all_jobs() if not job.name.startswith("__")}
    assert jobs.keys() == {"models", "publish"}
    assert {key.path[0] for key in jobs["models"].asset_layer.selected_asset_keys} == STEPS.keys()
    assert jobs["publish"].partitions_def is None


def test_a_partition_that_does_not_apply_says_so(dagster):
    assert len(dagster.instance.get_runs()) == 4, "one for each model, and the build"
    result = dagster.materialize("models", ANSWERS, "encoder")
    assert (result.success, made(result)) == (True, [])
    assert statuses(result)["verdicts"].startswith("Not applicable to encoder. It needs an endpoint")


def test_a_current_partition_says_so_and_can_be_forced(dagster):
    (dagster.study / "results" / "parquet" / "verdicts" / "model=imported" / "data.parquet").unlink()
    result = dagster.materialize("models", ANSWERS, "imported")
    assert made(result) == ["verdicts"]
    assert statuses(result)["generations"].startswith("Already current")
    assert made(dagster.materialize("models", ["generations"], "imported", answers={"force": True})) == ["generations"]
    assert dagster.check("verdicts") == (False, "Out of date. imported: generations, response_languages changed")


def test_a_step_never_runs_its_upstream_unseen(dagster):
    write_answers(dagster.study / "answers.csv", seed=1)
    result = dagster.materialize("models", ["verdicts"], "imported")
    assert "verdicts of imported needs generations (answers changed)" in failure(result)
    assert dagster.check("generations") == (False, "Out of date. imported: answers changed")


def test_the_checks_follow_the_study_and_the_files(study, dagster):
    assert dagster.check("generations") == (True, "Current. It does not apply to encoder.")
    assert dagster.check("report") == (True, "Current.")
    assert dagster.instance.fetch_observations(dg.AssetKey("questions"), 5).records[0].asset_observation.metadata[
        "dagster/row_count"
    ] == dg.MetadataValue.int(288)
    assert dagster.watch() == []

    edit_study(study, lambda settings: settings.update(max_new_tokens=7))
    (study / "results" / "parquet" / "embeddings" / "model=encoder" / "data.parquet").unlink()
    assert dagster.check("generations") == (False, "Out of date. decoder: max_new_tokens changed")
    assert dagster.check("embeddings") == (False, "Out of date. encoder: missing")
    assert "decoder (answers), encoder (similarity)" in dagster.check("switch_scores")[1]
    assert dagster.check("probe_results") == (True, "Current. It does not apply to imported.")

    edit_study(study, lambda settings: settings.update(langauges="en"))
    assert "unknown key `langauges`" in dagster.check("probe_results")[1]
    assert dagster.sense() == {}


def test_building_the_warehouse_by_hand_does_not_drop_a_stale_model(study, dagster):
    before = query(study / "results", ACCURACY)
    write_answers(study / "answers.csv", seed=1)
    message = failure(dagster.materialize("publish"))
    assert "would leave the warehouse. imported: Failed, missing or stale: generations (answers changed)" in message
    assert dagster.sense() == {}
    assert query(study / "results", ACCURACY) == before


def test_the_schedule_asks_for_exactly_what_is_stale_and_not_in_flight(study, dagster):
    assert dagster.schedule() == {}

    edit_study(study, lambda settings: settings.update(thresholds=[2]))
    (assets,) = dagster.schedule().values()
    assert {"switch_matrix", "report"} <= assets
    assert not assets & ANSWERS

    add_model(study, name="new", answers=["answers.csv"])
    (study / "results" / "parquet" / "tree_comparisons" / "model=encoder" / "data.parquet").unlink()
    assert dagster.schedule() == {"encoder": {"tree_comparisons"}, "new": ANSWERS}

    for model, left in (("new", {"encoder"}), ("encoder", set())):
        create_run_for_test(dagster.instance, status=dg.DagsterRunStatus.STARTED, tags={"dagster/partition": model})
        assert dagster.schedule().keys() == left


def test_the_sensor_finishes_an_analysis_and_publishes_but_never_because_of_an_edit_alone(study, dagster):
    write_answers(study / "answers.csv", seed=1)
    edit_study(study, lambda settings: settings.update(thresholds=[2]))
    assert dagster.sense() == {}
    dagster.materialize("models", ["generations"], "imported")
    assert dagster.sense() == {"imported": ANSWERS - {"generations"}}
    assert dagster.sense() == {}
    dagster.materialize("models", ANSWERS, "imported")
    assert "report" in dagster.sense()[None]
    first = dagster.run_keys
    assert dagster.sense() and dagster.run_keys == first, "Dagster starts one run for a key"


def test_an_interrupted_build_is_taken_up_after_a_restart(study, dagster, monkeypatch):
    def interrupt(*_):
        raise dg.DagsterExecutionInterruptedError

    edit_study(study, lambda settings: settings.update(thresholds=[2]))
    monkeypatch.setattr("orchestration.build.builder.write_raw", interrupt)
    assert not dagster.materialize("publish").success
    dagster.sense()
    before = dagster.run_keys
    dagster.restart()
    assert "switch_matrix" in dagster.sense()[None]
    assert dagster.run_keys != before
    write_answers(study / "answers.csv", seed=1)
    assert dagster.sense() == {}, "that is another build, which would drop a model"


def test_the_sensor_waits_for_the_command_line(study, dagster):
    write_answers(study / "answers.csv", seed=1)
    dagster.materialize("models", ANSWERS, "imported")
    with running_command(Workspace.at(study / "results")):
        assert dagster.sense() == {}
    assert "report" in dagster.sense()[None]


def test_dagsters_own_commands_load_the_checkout(study):
    command = [Path(sys.executable).with_name("dagster"), "definitions", "validate"]
    variables = {"GLOTTOSCOPE_STUDY": str(study / "study.yaml"), "GLOTTOSCOPE_WORKSPACE": str(study / "results")}
    options = {"cwd": Path(__file__).parents[2], "capture_output": True, "text": True}
    assert subprocess.run(command, env=os.environ | variables, **options).returncode == 0
    starter = subprocess.run(command, env=os.environ | variables | {"GLOTTOSCOPE_STUDY": ""}, **options)
    assert "which the starter would replace" in starter.stdout + starter.stderr
