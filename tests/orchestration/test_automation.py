"""The asset graph, and what the schedule and the sensor ask for."""

import dagster as dg
import pytest
from dagster._core.test_utils import create_run_for_test

from glottoscope.workspace.layout import Workspace
from orchestration.definitions import build_definitions
from orchestration.instance import open_instance
from tests.studies import add_model, edit_study, write_answers

ANSWERS = {"generations", "response_languages", "verdicts"}


@pytest.fixture
def dagster(study):
    workspace = Workspace.at(study / "results").create()
    with open_instance(workspace) as instance:
        yield instance, build_definitions(study / "study.yaml", workspace).get_repository_def()


def requested(result):
    return {run.partition_key: {key.path[0] for key in run.asset_selection} for run in result.run_requests}


def tick(dagster):
    instance, repository = dagster
    with dg.build_schedule_context(instance, repository_def=repository) as context:
        return requested(repository.get_schedule_def("backfill_stale_models").evaluate_tick(context))


def test_the_instance_has_our_settings(dagster):
    assert dagster[0].get_settings("telemetry") == {"enabled": False}


def test_one_graph_from_corpora_to_report(dagster):
    graph = dagster[1].asset_graph
    nodes = {node.key.path[0]: node for node in graph.asset_nodes}
    assert {name for name, node in nodes.items() if node.is_partitioned} == ANSWERS | {
        *(
            "embeddings",
            "pair_similarities",
            "probe_results",
            "induced_trees",
            "tree_comparisons",
            "fact_rankings",
            "similarity_controls",
            "probe_controls",
            "tree_controls",
            "fact_controls",
        )
    }
    assert (
        dg.AssetSelection.assets("report").upstream().resolve(graph) | graph.external_asset_keys
        == graph.get_all_asset_keys()
    )
    assert [name for name, node in nodes.items() if not node.description or node.group_name == "default"] == []
    assert "switch_matrix_unique_key" in {key.name for key in nodes["switch_matrix"].check_keys}


def test_the_schedule_asks_for_exactly_what_is_stale_and_not_in_flight(study, dagster):
    assert tick(dagster) == {}

    edit_study(study, lambda settings: settings.update(thresholds=[2]))
    (assets,) = tick(dagster).values()
    assert {"switch_matrix", "report"} <= assets
    assert not assets & ANSWERS

    add_model(study, name="new", answers=["answers.csv"])
    (study / "results" / "parquet" / "tree_comparisons" / "model=encoder" / "data.parquet").unlink()
    assert tick(dagster) == {"encoder": {"tree_comparisons"}, "new": ANSWERS}

    for model, left in (("new", {"encoder"}), ("encoder", set())):
        create_run_for_test(dagster[0], status=dg.DagsterRunStatus.STARTED, tags={"dagster/partition": model})
        assert tick(dagster).keys() == left


def test_the_sensor_publishes_once_after_a_run_and_never_because_of_an_edit_alone(study, dagster):
    instance, repository = dagster
    cursor = None

    def sense():
        nonlocal cursor
        with dg.build_sensor_context(instance, cursor, repository_def=repository) as context:
            result = repository.get_sensor_def("publish_after_runs").evaluate_tick(context)
        cursor = result.cursor
        return requested(result)

    write_answers(study / "answers.csv", seed=1)
    assert sense() == {}
    run = create_run_for_test(instance, status=dg.DagsterRunStatus.STARTED)
    assert sense() == {}
    instance.report_run_failed(run)
    assert "report" in sense()[None]
    assert sense() == {}
