"""Dagster's own marks of what is unsynced agree with the plan."""

import dagster as dg

from glottoscope.planning.analyses import STEPS
from tests.orchestration.in_process import ANSWERS, Dagster
from tests.studies import add_model, edit_study, write_answers


def partitions(unsynced):
    return {key: status for key, status in unsynced.items() if key[1]}


def test_all_is_fresh_after_a_build_and_exactly_what_changed_is_stale(study, dagster):
    assert dagster.unsynced() == {}

    sound = (study / "study.yaml").read_text()
    edit_study(study, lambda settings: settings.update(max_new_tokens=7))
    (study / "results" / "parquet" / "tree_comparisons" / "model=encoder" / "data.parquet").rename(study / "aside")
    unsynced = dagster.unsynced()
    expected = [*((name, "decoder") for name in ANSWERS), ("tree_comparisons", "encoder")]
    assert partitions(unsynced) == dict.fromkeys(expected, "STALE")
    assert unsynced["analyses", None] == "STALE"

    (study / "study.yaml").write_text(sound)
    (study / "aside").rename(study / "results" / "parquet" / "tree_comparisons" / "model=encoder" / "data.parquet")
    assert dagster.unsynced() == {}


def test_materialising_mends_it_and_keeps_row_counts_and_previews(study, dagster):
    write_answers(study / "answers.csv", seed=1)
    add_model(study, name="new", answers=["answers.csv"])
    expected = {
        (name, model): status for name in ANSWERS for model, status in [("imported", "STALE"), ("new", "MISSING")]
    }
    assert partitions(dagster.unsynced()) == expected
    for model in ("new", "imported", "encoder"):
        assert dagster.materialize("models", ANSWERS, model).success
    unsynced = dagster.unsynced()
    assert (partitions(unsynced), unsynced["stg_answers", None]) == ({}, "STALE")
    for name in STEPS.keys() - {"choice_rankings", "directions", "text_losses"}:  # the study has nothing for these
        event = dagster.instance.get_latest_materialization_event(dg.AssetKey(name)).asset_materialization
        assert event.metadata["dagster/row_count"].value > 0 and event.metadata["preview"].value


def test_a_new_history_learns_what_the_workspace_holds(study):
    with dg.instance_for_test() as instance:
        assert partitions(Dagster(study, instance).unsynced()) == {}
