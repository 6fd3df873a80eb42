"""dbt's unit tests pass, and each of its data tests catches a planted fault."""

import json
import shutil

import duckdb
import pytest

from docs.write_tables import PAGE, table_reference
from glottoscope.warehouse.raw import raw_tables
from tests.studies import cli

DRAFT = "draft.duckdb"
FAULTS = {
    "languages_genus_has_family_and_source": "update languages set family = null",
    "figures_are_ordered": "update {table} set family_fidelity = genus_fidelity - 0.01",
    "intervals_have_width": "update {table} set accuracy_low = accuracy, accuracy_high = accuracy",
    "switch_matrix_readings_differ_only_on_the_diagonal": "update switch_matrix set score = score / 2",
    "switch_scores_counts_fit_the_threshold": "update switch_scores set threshold = 1000",
    "tree_distances_f1_only_on_the_diagonal": "update tree_distances set bracket_f1 = 0.5",
    "typology_correlations_every_r_is_tested": "update typology_correlations set p_mantel = null",
    "intervals_hold_their_figure": "update typology_correlations set r_low = r + 0.001",
    "int_signals_have_their_controls": "update {table} set script = null",
    "are_angles_unless_the_study_gave_them": "update typological_distances set distance = 1.01",
    "responses_count_by_their_kind": "update responses set kind = 'echo' where is_same_language",
    "scores_lie_in_their_intervals": "update language_scores set value = value_high + 0.001",
    "differences_lie_in_their_intervals": "update language_differences set difference = difference_low - 0.001",
    "requirements_are_met": "update requirements set status = 'undecided'",
    "right_where_the_gold_is_chosen": "update ranked_answers set choice = null",
    "judge_exams_were_passed": "update judge_exams set score = 0.5",
    "genus_confusion_shares_sum_to_one": "update genus_confusion set share = share * 0.999",
    "genus_confusion_agrees_with_fidelity": "update genus_confusion set response_genus = prompt_genus",
    "switch_scores_agree_with_their_bootstrap": "update switch_scores set switch_out = switch_out + 0.001",
}
REPEAT_A_ROW = "insert into {table} select * from {table} limit 1"
LOSE_A_ROW = "delete from {table} where rowid = (select min(rowid) from {table})"


@pytest.fixture(scope="module")
def draft(mixed_workspace, tmp_path_factory):
    """A build with its unit tests, by `glottoscope dbt`."""
    folder = shutil.copytree(mixed_workspace.parent, tmp_path_factory.mktemp("draft") / "study")
    cli("dbt", "study.yaml", "--", "build", cwd=folder)
    return folder / "results" / "dbt"


def artifact(draft, name):
    return json.loads((draft / "target" / f"{name}.json").read_text())


def test_unit_tests_ran(draft):
    results = artifact(draft, "run_results")["results"]
    statuses = [result["status"] for result in results if result["unique_id"].startswith("unit_test.")]
    assert statuses == ["pass"] * len(artifact(draft, "manifest")["unit_tests"]) != []


def test_dbts_sources_describe_the_raw_tables_as_they_are(draft):
    sources = {own["name"]: own["columns"] for own in artifact(draft, "manifest")["sources"].values()}
    assert sources.keys() == {table.name for table in raw_tables()}
    with duckdb.connect(draft / DRAFT) as connection:
        for name, columns in sources.items():
            assert list(columns) == connection.table(f"raw.{name}").columns
            assert all(column["description"] for column in columns.values())


def faults(test):
    kind, arguments = (test.get("test_metadata", {}).get(key) for key in ("name", "kwargs"))
    if kind == "within":
        values = (arguments.get("high", 1) + 0.01, arguments.get("low", 0) - 0.01, "'nan'")
        return [f"update {{table}} set {column} = {value}" for column in arguments["columns"] for value in values]
    if kind == "known_languages":
        return [f"update {{table}} set {column} = 'qzz'" for column in arguments["columns"]]
    generic = {
        "unique_key": [REPEAT_A_ROW],
        "symmetric": [LOSE_A_ROW],
        "counts_every_answer": [LOSE_A_ROW, REPEAT_A_ROW],
    }
    return generic.get(kind) or [next(fault for name, fault in FAULTS.items() if test["name"].endswith(name))]


def test_each_data_test_catches_a_planted_fault(draft):
    nodes = artifact(draft, "manifest")["nodes"]
    tests = [node for node in nodes.values() if node["resource_type"] == "test"]
    assert len(tests) > 50
    with duckdb.connect(draft / DRAFT) as connection:
        connection.execute("insert into judge_exams (model, score, min_score) values ('m', 0.9, 0.85)")
        connection.execute("insert into verdict_agreement (model, dataset, language) values ('m', 'd', 'de')")
        connection.execute("insert into requirements (requirement, model, status) values (1, 'm', 'pass')")
        connection.execute(
            "insert into ranked_answers (model, dataset, prompt_code, question_id, gold, choice, is_correct) "
            "values ('m', 'd', 'de', '1', 'a', 'a', true)"
        )
        for test in tests:
            table = nodes[test["attached_node"]]["relation_name"] if "attached_node" in test else None
            assert not connection.execute(test["compiled_code"]).fetchall(), test["name"]
            for fault in faults(test):
                connection.execute("begin").execute(fault.format(table=table))
                assert connection.execute(test["compiled_code"]).fetchall(), f"{test['name']} missed: {fault}"
                connection.execute("rollback")


def test_two_builds_give_the_same_numbers(draft, mixed_workspace):
    with (
        duckdb.connect(mixed_workspace / "warehouse.duckdb", read_only=True) as first,
        duckdb.connect(draft / DRAFT) as second,
    ):
        for table in {name for (name,) in first.execute("show tables").fetchall()} - {
            "build",
            "judge_exams",
            "ranked_answers",
            "requirements",
            "verdict_agreement",
        }:
            assert first.table(table).fetchall() == second.table(table).fetchall(), table


def test_the_table_reference_is_current(draft):
    assert PAGE.read_text(encoding="utf-8") == table_reference(artifact(draft, "manifest")), "run `make docs`"
