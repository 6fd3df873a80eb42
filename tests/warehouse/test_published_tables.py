"""The warehouse of a real run, against plain Python and scipy."""

import csv
import re
import shutil
from collections import defaultdict
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import glottoscope
from tests.studies import STARTER, query

CONTRACT = {
    "languages": "language name iso639_3 genus family genus_source",
    "responses": "model dataset prompt_code question_id language prompt response response_language "
    "response_genus is_correct kind is_line_pass",
    "fidelity_by_model": "model dataset n_prompts language_fidelity genus_fidelity genus_fidelity_all family_fidelity "
    "english_share unidentified_share accuracy empty_share echo_share loop_share unclear_share cut_off_share "
    "script_fidelity line_pass_rate word_pass_rate accuracy_all",
    "fidelity_by_genus": "model dataset genus genus_fidelity",
    "fidelity_by_language": "model dataset language language_fidelity",
    "genus_confusion": "model dataset prompt_genus response_genus n_responses share",
    "switch_matrix": "model dataset threshold source_genus target_genus score score_with_self score_union",
    "switch_scores": "model dataset threshold switch_in switch_out switch_in_with_self genus_lift genus_lift_p "
    "genus_lift_q n_correct n_languages n_genera",
    "typological_distances": "feature_set language_a language_b distance n_features",
    "language_similarity": "model unit layer language_a language_b cosine centered_cosine retrieval n_items",
    "probe_transfer": "model layer source_language target_language accuracy majority_accuracy",
    "tree_distances": "model measure layer input_language gold_language distance normalized_distance "
    "baseline_distance bracket_f1",
    "typology_correlations": "model signal layer feature_set scope language r n_pairs p_pearson p_mantel q_mantel "
    "r_low r_high r_surface r_partial r_partial_low r_partial_high p_partial q_partial",
    "surface_distances": "model signal control language_a language_b distance",
    "correlation_differences": "signal feature_set metric model_a model_b difference difference_low difference_high",
    "models": "model source revision kind dtype is_untrained",
    "probe_tree_correlations": "model measure layer r n_pairs p_pearson p_mantel",
    "fact_consistency": "model language_a language_b rankc",
    "provenance": "model asset model_revision data_hashes settings device dtype versions seconds n_left_out",
}
SIGNALS = {
    "word": "1 - cosine, language_a, language_b, layer, model from language_similarity "
    "where unit = 'word' and language_a < language_b",
    "sentence_centered": "1 - centered_cosine, language_a, language_b, layer, model from language_similarity "
    "where unit = 'sentence' and language_a < language_b",
    "probe": "1 - accuracy, source_language, target_language, layer, model from probe_transfer",
    "attention_jsd": "distance, input_language, gold_language, layer, model "
    "from tree_distances where measure = 'attention_jsd'",
    "hidden_cosine_excess": "distance - baseline_distance, input_language, gold_language, layer, model "
    "from tree_distances where measure = 'hidden_cosine'",
    "rankc": "1 - rankc, language_a, language_b, null, model from fact_consistency where language_a < language_b",
}


@pytest.mark.parametrize("table", CONTRACT)
def test_promised_tables_are_filled(mixed_workspace, table):
    frame = glottoscope.read_table(table, mixed_workspace)
    assert frame[CONTRACT[table].split()].notna().any().all()


def test_an_unknown_table_lists_the_known_ones(mixed_workspace):
    with pytest.raises(glottoscope.GlottoscopeError, match="Its tables are analyses, answer_headlines, best_steps"):
        glottoscope.read_table("languages; drop table build", mixed_workspace)


def test_the_per_model_parquet_is_read_only_as_the_warehouse_knows_it(study):
    results = study / "results"
    vectors = glottoscope.read_table("embeddings", results, model="encoder")
    assert (set(vectors["model"]), len(vectors["vector"][0])) == ({"encoder"}, 32)
    assert set(glottoscope.read_table("models", results, model="encoder")["kind"]) == {"masked"}
    shutil.copytree(results / "parquet/verdicts/model=imported", results / "parquet/verdicts/model=removed")
    assert set(glottoscope.read_table("verdicts", results)["model"]) == {"decoder", "imported"}
    shutil.copy(results / "parquet/verdicts/model=imported/data.parquet", results / "parquet/verdicts/model=decoder")
    with pytest.raises(glottoscope.GlottoscopeError, match="has changed since the warehouse was built"):
        glottoscope.read_table("verdicts", results)


def test_only_described_tables_are_published(mixed_workspace):
    columns = query(
        mixed_workspace,
        "select schema_name, table_name, column_name, comment from duckdb_columns() where not internal",
    )
    assert {schema for schema, *_ in columns} == {"main"}
    assert [column for column in columns if not column[3] or "{{" in column[3]] == []
    assert query(mixed_workspace, "select table_name from duckdb_tables() where coalesce(comment, '') = ''") == []
    assert query(mixed_workspace, "select view_name from duckdb_views() where not internal") == []
    tags = query(mixed_workspace, "select tags from duckdb_databases() where database_name = 'warehouse'")
    assert tags[0][0]["storage_version"].startswith("v1.4")
    assert (mixed_workspace / "warehouse.duckdb").stat().st_mode & 0o222 == 0


def test_each_model_gets_the_analyses_that_it_can_do(mixed_workspace):
    sql = "select model, list(analysis order by analysis) from analyses where status = 'published' group by all"
    assert dict(query(mixed_workspace, sql)) == {
        "decoder": ["alignment", "answers", "facts", "modeling", "probes", "similarity", "tokenization", "trees"],
        "encoder": ["alignment", "facts", "probes", "similarity", "tokenization", "trees"],
        "imported": ["answers"],
    }
    assert "small, model-written sample" in (mixed_workspace.parent / "output.txt").read_text()


def count_known(vector):
    return (vector >= 0).sum()


def test_typological_distances_equal_numpy(mixed_workspace):
    folder = distribution("lang2vec").locate_file("lang2vec/data")
    sets = {
        "syntax": ("feature_averages", "S_"),
        "phonology": ("feature_averages", "P_"),
        "geography": ("geocoord_features", ""),
        "genealogy": ("family_features", ""),
    }
    lookups = {
        "ar": ("ara", "arb"),
        "zh": ("zho", "cmn"),
        "en": ("eng",),
        "it": ("ita",),
        "he": ("heb",),
        "ms": ("msa", "zsm"),
    }
    sql = "select language_a, language_b, distance, n_features from typological_distances where feature_set = ?"
    for feature_set, (name, prefix) in sets.items():
        file = dict(np.load(f"{folder}/{name}.npz"))
        rows = dict(
            zip(
                file["langs"],
                file["data"][:, np.char.startswith(file["feats"], prefix), 0].astype(float),
                strict=True,
            )
        )
        vectors = {
            key: max((rows[code] for code in codes), key=np.sum if feature_set == "genealogy" else count_known)
            for key, codes in lookups.items()
        }
        found = [row for row in query(mixed_workspace, sql, feature_set) if {*row[:2]} <= vectors.keys()]
        assert len(found) == 30
        for a, b, distance, n_features in found:
            known = (vectors[a] >= 0) & (vectors[b] >= 0)
            x, y = vectors[a][known], vectors[b][known]
            expected = 2 / np.pi * np.arccos(x @ y / np.linalg.norm(x) / np.linalg.norm(y)) if len(x) >= 10 else None
            assert (distance, n_features) == (pytest.approx(expected, abs=1e-7), len(x))


@pytest.mark.filterwarnings("ignore:An input array is constant")
@pytest.mark.parametrize("signal", SIGNALS)
def test_r_and_p_equal_scipy(mixed_workspace, signal):
    typology = {row[:3]: row[3] for row in query(mixed_workspace, "from typological_distances")}
    pairs = defaultdict(list)
    for distance, a, b, layer, model in query(mixed_workspace, f"select {SIGNALS[signal]}"):
        for feature_set in ("syntax", "phonology"):
            if a != b and typology[feature_set, a, b] is not None:
                for scope in (("matrix", None), ("row", a), ("column", b)):
                    pairs[model, layer, feature_set, *scope].append((typology[feature_set, a, b], distance))
    sql = """select model, layer, feature_set, scope, language, r, p_pearson, n_pairs from typology_correlations
        where signal = ? and feature_set in ('syntax', 'phonology')"""
    rows = query(mixed_workspace, sql, signal)
    assert {row[3] for row in rows} == ({"matrix"} if "<" in SIGNALS[signal] else {"matrix", "row", "column"})
    for *key, r, p, n_pairs in rows:
        own = pairs[tuple(key)]
        expected = stats.pearsonr(*np.transpose(own)) if len(own) > 1 else (np.nan, np.nan)
        assert n_pairs == len(own)
        assert (r, p) == ((None, None) if np.isnan(expected[0]) else pytest.approx(tuple(expected), rel=1e-6, abs=1e-9))


def test_p_mantel_is_near_that_of_other_permutations_and_q_is_benjamini_hochberg(mixed_workspace):
    rows = query(
        mixed_workspace,
        "select source_language, target_language, 1 - accuracy from probe_transfer "
        "where model = 'decoder' and layer = 1",
    )
    sql = """select language_a, language_b, distance from typological_distances
        where feature_set = 'phonology' and distance is not null"""
    typology = {(a, b): distance for a, b, distance in query(mixed_workspace, sql)}
    rows = [row for row in rows if row[:2] in typology]
    languages, draw = sorted({row[0] for row in rows}), np.random.default_rng(5)
    assert len(languages) == 9, "Italian, Portuguese, Dutch and Hebrew have too little phonology"

    def r(order):
        moved = dict(zip(languages, order, strict=True))
        return np.corrcoef([typology[moved[a], moved[b]] for a, b, _ in rows], [row[2] for row in rows])[0, 1]

    expected = np.mean([r(draw.permutation(languages)) >= r(languages) for _ in range(2000)])
    table = glottoscope.read_table("typology_correlations", mixed_workspace)
    family = table.query("model == 'decoder' and signal == 'probe' and feature_set == 'phonology'").dropna(subset="r")
    assert family.query("layer == 1 and scope == 'matrix'")["p_mantel"].item() == pytest.approx(expected, abs=0.06)
    by_row = family.query("scope == 'row'")
    ps = sorted(by_row["p_mantel"])
    plain = [min(other * len(ps) / rank for rank, other in enumerate(ps, 1) if other >= p) for p in by_row["p_mantel"]]
    assert list(by_row["q_mantel"]) == pytest.approx(plain)


def test_probe_against_tree_equals_scipy(mixed_workspace):
    probes = {row[:4]: row[4] for row in query(mixed_workspace, "from probe_transfer")}
    trees = query(mixed_workspace, "from tree_distances")
    for model, measure, layer, r, n_pairs, p, *_ in query(mixed_workspace, "from probe_tree_correlations"):
        pairs = [
            (1 - probes[model, layer, *t[3:5]], t[5])
            for t in trees
            if t[:3] == (model, measure, layer) and t[3] != t[4]
        ]
        assert (r, p, n_pairs) == pytest.approx((*stats.pearsonr(*np.transpose(pairs)), 156), rel=1e-6, abs=1e-9)


def test_rankc_equals_sets_of_top_candidates(mixed_workspace):
    facts = pd.read_parquet(mixed_workspace / "parquet" / "fact_rankings").query("model == 'encoder'")
    ranked = {(f.language, f.question_id): np.argsort(-f.scores, kind="stable") for f in facts.itertuples()}

    def consistency(a, b):
        sizes = np.arange(1, len(a) + 1)
        return special.softmax(len(a) - sizes) @ [len(set(a[:j]) & set(b[:j])) / j for j in sizes]

    rows = query(mixed_workspace, "select language_a, language_b, rankc from fact_consistency where model = 'encoder'")
    assert len(rows) == 12 * 11
    for a, b, rankc in rows:
        assert rankc == pytest.approx(
            np.mean([consistency(ranked[a, q], ranked[b, q]) for q in set(facts["question_id"])])
        )


def test_gold_answers_score_imported_responses(mixed_workspace):
    with (STARTER / "questions.csv").open(encoding="utf-8") as file:
        gold = {(row["id"], row["language"]): row["answers"].split("|")[0] for row in csv.DictReader(file)}
    rows = query(
        mixed_workspace,
        "select question_id, prompt_code, response, is_correct from responses where model = 'imported'",
    )
    assert all(is_correct for name, code, response, is_correct in rows if response.endswith(gold[name, code]))
    assert sum(is_correct for *_, response, is_correct in rows if response.endswith(" ?")) < 5


def documented_queries():
    root = Path(__file__).parents[2]
    pages = (root / "README.md", root / "docs" / "queries.md")
    return [
        sql for page in pages for sql in re.findall(r"```sql\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    ]


def test_documented_queries_give_rows(mixed_workspace, monkeypatch):
    monkeypatch.chdir(mixed_workspace.parent)
    assert len(documented_queries()) >= 10
    assert [sql for sql in documented_queries() if not query(mixed_workspace, sql)] == []
