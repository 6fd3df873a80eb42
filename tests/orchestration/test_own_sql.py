"""A study's own dbt models and tests, and `glottoscope dbt`."""

import dagster as dg
import pytest

from glottoscope import GlottoscopeError, load_study
from glottoscope.planning.opening import open_project
from glottoscope.planning.plan import Plan
from glottoscope.warehouse.dbt_files import dbt_files
from orchestration.definitions import build_definitions
from tests.studies import cli, edit_study, messages, query, write_study

FILES = {
    "best.sql": "select model, max(accuracy) as accuracy from {{ ref('fidelity_by_language') }} group by all",
    "staging/widths.sql": """{{ config(materialized='view') }}
        select distinct model, {{ twice('len(vector)') }} as width from {{ source('raw', 'embeddings') }}""",
    "models/joined.sql": "from {{ ref('regions') }} join {{ ref('languages') }} using (language)",
    "schema.yml": "models: [{name: best, description: Mine., columns: [{name: model, data_tests: [unique, short]}]}]",
    "macros/twice.sql": "{% macro twice(value) %}2 * {{ value }}{% endmacro %}",
    "seeds/regions.csv": "language,region\nde,Europe\n",
    "tests/nobody_is_perfect.sql": "from {{ ref('best') }} where accuracy > 1",
    "tests/just_a_warning.sql": "{{ config(severity='warn') }} select 1",
    "tests/generic/short.sql": """{% test short(model, column_name) %}
        from {{ model }} where len({{ column_name }}) > 20 {% endtest %}""",
    "off.sql": "{{ config(enabled=false) }} select 1 as one",
    "more.yml": """models: [{name: 'off', columns: [{name: one, data_tests: [unique]}]},
        {name: widths, description: "It's a view.", columns: [{name: width, description: Twice.}]}]""",
    "tests/größe.sql": "from {{ ref('joined') }} where false",
    "tests/grüße.sql": "from {{ ref('joined') }} where false",
    "data/weights.csv": "language,weight\nde,2\n",
    "weighted.sql": "{{ config(materialized='view') }} from read_csv('data/weights.csv')",
    "target/compiled.sql": "not SQL",
}


def write_sql(study, files):
    for name, text in files.items():
        (study / "mine" / name).parent.mkdir(parents=True, exist_ok=True)
        (study / "mine" / name).write_text(text)
    edit_study(study, lambda settings: settings.update(sql="mine"))


def test_own_models_are_published_and_can_be_built_alone(study):
    results = study / "results"
    write_sql(study, FILES)
    assert "would be built" in cli("run", "study.yaml", "--dry-run", cwd=study).stdout
    cli("run", "study.yaml", cwd=study)
    assert query(results, "from widths order by all") == [("decoder", 64), ("encoder", 64)]
    assert query(results, "select region, genus from joined") == [("Europe", "Germanic")]
    assert query(results, "select comment from duckdb_tables() where table_name = 'best'") == [("Mine.",)]
    assert query(results, "select comment from duckdb_tables() where table_name = 'widths'") == [("It's a view.",)]
    assert ("Twice.",) in query(results, "select comment from duckdb_columns() where table_name = 'widths'")

    assert query(results, "from weighted") == [("de", 2)]
    assert Plan(open_project(study / "study.yaml", results)).due() is None
    write_sql(study, {"data/weights.csv": "language,weight\nde,3\n"})
    assert Plan(open_project(study / "study.yaml", results)).due() == "warehouse"

    graph = build_definitions(open_project(study / "study.yaml", results)).get_repository_def().asset_graph
    assert graph.get(dg.AssetKey("widths")).parent_keys == {dg.AssetKey("embeddings")}
    checks = {key.name for key in graph.get(dg.AssetKey("best")).check_keys}
    assert checks == {"unique_best_model", "short_best_model", "nobody_is_perfect", "is_current"}

    before = (results / "warehouse.duckdb").read_bytes()
    write_sql(study, {"best.sql": FILES["best.sql"].replace("max(accuracy)", "7")})
    output = cli("dbt", "study.yaml", "--", "build", "--select", "best", cwd=study, succeeds=False).stdout
    assert "PASS=3 WARN=0 ERROR=1" in output and "nobody_is_perfect" in output
    assert " 7 |" in cli("dbt", "study.yaml", "--", "show", "--select", "best", cwd=study).stdout
    cli("dbt", "study.yaml", "--", "docs", "generate", "--no-compile", cwd=study)
    assert (results / "dbt" / "target" / "catalog.json").exists()
    assert (results / "warehouse.duckdb").read_bytes() == before


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("embeddings.sql", "select 1", "named embeddings"),
        ("meta.sql", "select 1", "Dagster reserves"),
        ("macros/a.sql", "{% macro generate_schema_name(name, node) %}main{% endmacro %}", "would move our tables"),
        ("a.sql", "from {{ ref('absent') }}", "models/own/a.sql"),
    ],
)
def test_a_mistake_in_them_is_named_before_any_model_runs(study, name, text, message):
    write_sql(study, {name: text})
    edit_study(study, lambda settings: settings.update(max_new_tokens=7))
    (line,) = messages(cli("run", "study.yaml", cwd=study, succeeds=False))
    assert message in line


@pytest.mark.parametrize(("folder", "message"), [("absent", "not a folder"), (".", "holds the study")])
def test_the_folder_must_be_their_own(tmp_path, folder, message):
    with pytest.raises(GlottoscopeError, match=message):
        dbt_files(load_study(write_study(tmp_path, models=[{"name": "a", "answers": "a.csv"}], sql=folder)))


def test_dbt_needs_its_command_after_two_dashes(tmp_path):
    assert "after --" in cli("dbt", "build", cwd=tmp_path, succeeds=False).stderr
    assert list(tmp_path.iterdir()) == []
