"""dbt's unit tests pass, and each of its data tests catches a planted fault."""

import json
import shutil
from contextlib import chdir, contextmanager

import duckdb
import pytest

from docs.write_tables import PAGE, table_reference
from glottoscope.warehouse.raw import raw_tables
from glottoscope.warehouse.table_rows import File, create_view
from orchestration.build.dbt import call_dbt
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
    "int_carry_over_signal_has_its_controls": "update {table} set script = null",
    "are_angles_unless_the_study_gave_them": "update typological_distances set distance = 1.01",
    "responses_count_by_their_kind": "update responses set kind = 'echo' where is_same_language",
    "scores_lie_in_their_intervals": "update language_scores set value = value_high + 0.001",
    "differences_lie_in_their_intervals": "update language_differences set difference = difference_low - 0.001",
    "fall_only_from_an_earlier_step": "update best_steps set best_step = step + 1",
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


@contextmanager
def opened(folder):
    """The draft's views find their parts from its own folder."""
    with chdir(folder), duckdb.connect(folder / DRAFT) as connection:
        yield connection


def artifact(draft, name):
    return json.loads((draft / "target" / f"{name}.json").read_text())


def by_model(draft):
    return [own for own in artifact(draft, "manifest")["nodes"].values() if own["config"]["materialized"] == "by_model"]


def test_unit_tests_ran(draft):
    results = artifact(draft, "run_results")["results"]
    statuses = [result["status"] for result in results if result["unique_id"].startswith("unit_test.")]
    assert statuses == ["pass"] * len(artifact(draft, "manifest")["unit_tests"]) != []


def test_dbts_sources_describe_the_raw_tables_as_they_are(draft):
    sources = {own["name"]: own["columns"] for own in artifact(draft, "manifest")["sources"].values()}
    assert sources.keys() == {table.name for table in raw_tables()}
    with opened(draft) as connection:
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


def test_each_data_test_catches_a_planted_fault(draft, tmp_path):
    nodes = artifact(draft, "manifest")["nodes"]
    tests = [node for node in nodes.values() if node["resource_type"] == "test"]
    assert len(tests) > 50
    with opened(shutil.copytree(draft, tmp_path / "dbt")) as connection:
        for node in by_model(draft):
            view = node["relation_name"]
            connection.execute(f"create temp table rows as from {view}; drop view {view}")
            connection.execute(f"create table {view} as from rows; drop table rows")
        connection.execute("insert into judge_exams (model, score, min_score) values ('m', 0.9, 0.85)")
        connection.execute("insert into verdict_agreement (model, dataset, language) values ('m', 'd', 'de')")
        connection.execute("insert into requirements (requirement, model, status) values (1, 'm', 'pass')")
        connection.execute("insert into checkpoints values ('m', 's', 2)")
        connection.execute(
            "insert into best_steps (series, dataset, language, metric, step, best_step) "
            "values ('s', 'd', 'de', 'accuracy', 2, 1)"
        )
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


def contents(connection):
    """Returns the rows of each published table, in their order."""
    names = {name for (name,) in connection.execute("show tables").fetchall()} - {"build"}
    return {name: connection.table(name).fetchall() for name in names}


def test_two_builds_give_the_same_numbers(draft, mixed_workspace):
    with duckdb.connect(mixed_workspace / "warehouse.duckdb", read_only=True) as first, opened(draft) as second:
        assert contents(first) == contents(second)


def test_a_query_gives_the_same_rows_model_by_model_as_for_all_models_at_once(draft):
    """This fails for a query that compares models or counts across them, which must not be `by_model`."""
    queries = {node["relation_name"]: node["compiled_code"] for node in by_model(draft) if node["language"] == "sql"}
    assert len(queries) > 20
    with opened(draft) as connection:
        for name, query in queries.items():
            assert connection.sql(query).order("all").fetchall() == connection.table(name).order("all").fetchall(), name


def change_the_results(connection, folder):
    """Gives `encoder` a new name, and `imported` other verdicts."""
    renamed = "select * replace ('renamed' as model) from ({})"
    views = "select place, list((model, path, query)) from parts.files where place like 'raw.%' group by place"
    for place, listed in connection.sql(views).fetchall():
        files = []
        for model, path, query in listed:
            if model == "encoder":
                files.append(File("renamed", path, renamed.format(query)))
            elif (place, model) == ("raw.verdicts", "imported"):
                rows = connection.sql(query).select("* replace (is_correct or prompt_code = 'de' as is_correct)")
                rows.write_parquet(changed := str(folder / "verdicts.parquet"))
                files.append(File(model, changed, f"from '{changed}'"))
            else:
                files.append(File(model, path, query))
        connection.execute(f"drop view {place}")
        create_view(connection, place, " union all ".join(file.query for file in files), files)
    for (name,) in connection.sql("select table_name from duckdb_tables() where schema_name = 'raw'").fetchall():
        if "model" in connection.table(f"raw.{name}").columns:
            connection.execute(f"update raw.{name} set model = 'renamed' where model = 'encoder'")


def test_a_build_from_kept_parts_equals_one_from_nothing_after_many_changes(draft, tmp_path):
    """test_parts.py makes each kind of change alone."""
    warm = shutil.copytree(draft, tmp_path / "warm")
    with opened(warm) as connection:
        before = contents(connection)
        connection.execute("update raw.thresholds set threshold = 4 where threshold = 1")
        change_the_results(connection, tmp_path)
        of_decoder = dict(connection.sql("select place, path from parts.files where model = 'decoder'").fetchall())
    damaged, tested = (warm / of_decoder[f"main_work.{name}"] for name in ("int_fidelity", "int_signal_tests"))
    damaged.write_bytes(damaged.read_bytes().replace(b"accuracy", b"Accuracy"))
    written_at = tested.stat().st_mtime_ns
    cold = shutil.copytree(warm, tmp_path / "cold", ignore=shutil.ignore_patterns("parts"))

    after = []
    for folder in (warm, cold):
        assert call_dbt(["--quiet", "run"], folder) == 0
        with opened(folder) as connection:
            after.append(contents(connection))
    assert after[0] == after[1]
    assert all(after[0][name] != before[name] for name in ("switch_scores", "responses", "correlation_differences"))
    assert len(list((warm / "parts").rglob("*"))) == len(list((cold / "parts").rglob("*")))
    assert tested.stat().st_mtime_ns == written_at, "a new threshold repeated the tests of typology"


def test_the_table_reference_is_current(draft):
    assert PAGE.read_text(encoding="utf-8") == table_reference(artifact(draft, "manifest")), "run `make docs`"
