"""A model's part is computed again exactly when something that it depends on has changed."""

import shutil
from pathlib import Path
from uuid import uuid4

import duckdb
import pytest

from glottoscope.errors import GlottoscopeError
from glottoscope.warehouse.parts import Table, build_by_model, run_sql
from glottoscope.warehouse.table_rows import File, create_list_of_files, create_view
from glottoscope.workspace import code

VERDICTS, GENERA, THRESHOLDS, PAIRS, COUNTS = (
    f'"main"."{name}"' for name in ("verdicts", "genera", "thresholds", "pairs", "counts")
)
COUNTING = f"""select model, genus, count(*) as n from {VERDICTS} join {GENERA} using (language), {THRESHOLDS}
    where is_correct group by all having n >= min(threshold) order by all"""


class Draft:
    """Three models' verdicts, each in a file, beside two tables that they share."""

    def __init__(self):
        self.connection = duckdb.connect()
        self.connection.execute(
            """create table genera as from (values ('de', 'Germanic'), ('nl', 'Germanic')) own(language, genus);
            create table thresholds as select 1 as threshold;
            create table pairs as from (values ('b', 'a'), ('c', 'b')) own(model, other)"""
        )
        create_list_of_files(self.connection)
        self.models = set()
        for model in "abc":
            self.store(model, "true")

    def store(self, model, is_correct):
        rows = f"select '{model}' as model, unnest(['de', 'nl']) as language, {is_correct} as is_correct"
        self.connection.sql(rows).write_parquet(f"{model}.parquet")
        self.show(self.models | {model})

    def show(self, models):
        self.models = models
        files = [File(model, f"{model}.parquet", f"from '{model}.parquet'") for model in models]
        self.connection.execute("drop view if exists verdicts")
        create_view(self.connection, VERDICTS, " union all ".join(file.query for file in files), files)

    def build(self, sql=COUNTING, meanwhile=lambda: None, **options):
        """Builds the table, checks it against the plain query, and returns the number of parts that were computed."""
        calls = []

        def compute(connection, queries):
            calls.append(meanwhile())
            return run_sql(connection, sql, queries)

        inputs = [name for name in (VERDICTS, GENERA, THRESHOLDS, PAIRS) if name in sql]
        self.connection.execute("drop view if exists counts")
        build_by_model(self.connection, Table(COUNTS, sql, compute, inputs, **options), uuid4().hex)
        found, expected = self.connection.sql("from counts"), self.connection.sql(sql)
        assert (found.types, found.fetchall()) == (expected.types, expected.fetchall())
        assert len(parts()) == len(self.models)
        return len(calls)


def parts():
    return sorted(Path("parts", "counts").iterdir())


@pytest.fixture
def draft(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    draft = Draft()
    assert draft.build() == 3
    return draft


def test_nothing_is_computed_twice_unless_the_parts_are_deleted(draft):
    assert draft.build() == 0
    shutil.rmtree("parts")
    assert draft.build() == 3


@pytest.mark.parametrize("model", ["b", "new"])
@pytest.mark.parametrize("is_correct", ["language = 'de'", "false"])
def test_a_changed_or_new_model_costs_one_part(draft, model, is_correct):
    draft.store(model, is_correct)
    assert [draft.build(), draft.build()] == [1, 0]


def test_a_removed_or_renamed_model_leaves_nothing_behind(draft):
    draft.show({"a", "b"})
    assert draft.build() == 0
    draft.store("renamed", "true")
    draft.show({"a", "renamed"})
    assert draft.build() == 1


@pytest.mark.parametrize(
    "change",
    [
        "update thresholds set threshold = 2",
        "update genera set genus = 'Frisian' where language = 'nl'",
        "insert into genera from genera",
        "alter table thresholds alter threshold type double",
    ],
)
def test_a_change_to_a_shared_table_reaches_every_model(draft, change):
    draft.connection.execute(change)
    assert draft.build() == 3


def test_a_table_is_known_by_each_models_rows_in_any_order(draft):
    draft.connection.execute(
        "create table own as from verdicts; drop view verdicts; alter table own rename to verdicts"
    )
    draft.build()
    draft.connection.execute("create or replace table verdicts as from verdicts order by language desc")
    assert draft.build() == 0
    draft.connection.execute("update verdicts set is_correct = null where model = 'a' and language = 'nl'")
    assert draft.build() == 1


def test_no_rows_still_have_their_columns(draft):
    draft.connection.execute("update thresholds set threshold = 9")
    draft.build()
    assert draft.connection.sql("from counts").columns == ["model", "genus", "n"]


def test_a_change_to_the_query_or_to_a_seed_that_it_imports_reaches_every_model(draft, tmp_path, monkeypatch, request):
    assert draft.build(COUNTING.replace("count(*)", "2 * count(*)")) == 3

    library = tmp_path / "glottoscope"
    for package in ("statistics", "warehouse"):
        shutil.copytree(code._LIBRARY / package, library / package)
    monkeypatch.setattr(code, "_LIBRARY", library)
    request.addfinalizer(code.code_inputs.cache_clear)
    importing = f"/*\nfrom glottoscope.statistics.switch import switch_statistics\n*/{COUNTING}"
    draft.build(importing)
    bootstrap = library / "statistics" / "bootstrap.py"
    for text, n_computed in ((bootstrap.read_text(), 0), (bootstrap.read_text().replace("_SEED = ", "_SEED = 1"), 3)):
        bootstrap.write_text(text)
        code.code_inputs.cache_clear()
        assert draft.build(importing) == n_computed


@pytest.mark.parametrize("damage", [lambda _: b"", lambda content: content.replace(b"Germanic", b"Romanic!")])
def test_a_damaged_part_is_computed_again(draft, damage):
    parts()[0].write_bytes(damage(parts()[0].read_bytes()))
    Path("parts", "counts", "left by a killed run.draft").touch()
    assert draft.build() == 1


def test_a_part_is_not_kept_if_its_rows_were_replaced_while_it_was_computed(draft):
    draft.store("a", "language = 'de'")
    with pytest.raises(GlottoscopeError, match="The results of a changed during the build"):
        draft.build(meanwhile=lambda: draft.store("a", "false"))
    draft.store("a", "language = 'de'")
    assert draft.build() == 1


def test_a_model_that_is_set_beside_another_follows_that_ones_changes(draft):
    sql = f"""select pairs.model, count_if(a.is_correct = b.is_correct)::integer as n from {PAIRS} as pairs
        join {VERDICTS} as a on a.model = pairs.model
        join {VERDICTS} as b on b.model = pairs.other and a.language = b.language group by all order by all"""
    assert draft.build(sql, beside=(PAIRS, "other")) == 3
    draft.store("a", "language = 'de'")
    assert draft.build(sql, beside=(PAIRS, "other")) == 2
    draft.connection.execute("update pairs set other = 'a'")
    assert draft.build(sql, beside=(PAIRS, "other")) == 1


def test_a_type_that_parquet_would_round_is_refused(draft):
    with pytest.raises(GlottoscopeError, match="HUGEINT"):
        draft.build(COUNTING.replace("count(*)", "sum(1)"))
