"""A real run with an untrained model, two scripts of a language and the study's own distances."""

from itertools import combinations

import numpy as np
import pytest

from glottoscope import read_table
from tests.models.tiny import MINILM
from tests.statistics.test_partial import plain_partial_r
from tests.studies import built_once, query, write_csv, write_study

FILES = "arb_Arab arb_Latn zho_Hans zho_Hant eng_Latn deu_Latn nld_Latn fra_Latn spa_Latn ita_Latn rus_Cyrl ces_Latn"
FILES += " hin_Deva tur_Latn fin_Latn jpn_Jpan kor_Hang"
OWN = "<b>it's mine</b>"


@pytest.fixture(scope="module")
def workspace(corpora, tmp_path_factory):
    def write(folder):
        (folder / "texts").mkdir()
        for name in FILES.split():
            [path] = (corpora / "flores200").rglob(f"{name}.*")
            (folder / "texts" / f"{name}.txt").write_bytes(path.read_bytes())
        pairs = combinations(["ar", "de", "en", "es", "fi", "ja", "ko", "ru", "zh"], 2)
        rows = [(OWN, a, b, 100 * abs(ord(a[0]) - ord(b[0]))) for a, b in pairs]
        write_csv(folder / "own.csv", ("feature_set", "language_a", "language_b", "distance"), rows)
        models = [{"name": "trained"}, {"name": "blank", "untrained": True, "seed": 1}]
        models = [model | {"hub": MINILM.location} for model in models]
        data = {"sentences": "texts", "distances": "own.csv", "wals": "wals"}
        write_study(folder, models=models, data=data, limit=20)

    return built_once(tmp_path_factory, "controls", write, {"GLOTTOSCOPE_DATA": str(corpora)}) / "results"


def test_only_the_trained_model_follows_syntax_beyond_its_tokenizer(workspace):
    table = read_table("structure_headlines", workspace).query("signal == 'sentence' and feature_set == 'syntax'")
    blank, trained = table.sort_values("model").itertuples()
    assert blank.r_surface == trained.r_surface > 0.3
    assert blank.r > 0.2 > abs(blank.r_partial)
    assert blank.n_layers_significant == 0 < trained.n_layers_significant
    assert query(workspace, "select model, is_untrained, seed, dtype, kind from models") == [
        ("blank", True, 1, "float32", "encoder"),
        ("trained", False, None, "float32", "encoder"),
    ]


def test_two_scripts_share_genus_and_typology_and_are_never_a_pair(workspace):
    assert query(workspace, "select language, genus from languages where language[:2] in ('ar', 'zh')") == [
        ("ar", "Semitic"),
        ("ar-Latn", "Semitic"),
        ("zh", "Chinese"),
        ("zh-Hant", "Chinese"),
    ]
    sql = "select feature_set, distance from typological_distances where language_a = ? and language_b = 'en'"
    assert query(workspace, sql, "ar") == query(workspace, sql, "ar-Latn")
    sql = "select distinct n_pairs, n_languages from typology_correlations where feature_set = ?"
    assert query(workspace, sql, "genealogy") == [(17 * 16 // 2 - 2, 15)]
    assert query(workspace, sql, OWN) == [(11 * 10 // 2 - 2, 9)]


@pytest.mark.parametrize("feature_set", ["syntax", "phonology", OWN])
@pytest.mark.parametrize(("signal", "cosine"), [("sentence", "cosine"), ("sentence_centered", "centered_cosine")])
def test_partial_r_equals_least_squares_on_the_published_distances(workspace, signal, cosine, feature_set):
    sql = f"""
        select distance, 1 - {cosine}, subwords, positions, script
        from (pivot surface_distances on control in ('subwords', 'positions', 'script') using first(distance))
        join language_similarity using (model, language_a, language_b)
        join typological_distances using (language_a, language_b)
        where (model, layer, signal, feature_set) = ('trained', 2, ?, ?)
            and distance is not null and language_a[:2] < language_b[:2]
    """
    values = np.array(query(workspace, sql, signal, feature_set))
    sql = """select r_partial, r_surface from typology_correlations
        where (model, layer, signal, feature_set) = ('trained', 2, ?, ?)"""
    expected = plain_partial_r(*values.T[:2], values[:, 2:]), np.corrcoef(values[:, 0], values[:, 2])[0, 1]
    assert query(workspace, sql, signal, feature_set) == [pytest.approx(expected, abs=1e-8)]


def test_a_difference_is_that_of_the_two_medians(workspace):
    medians = read_table("structure_headlines", workspace).set_index(["model", "signal", "feature_set"])
    differences = read_table("correlation_differences", workspace)
    assert len(differences) == 2 * 9 * 2 * 2
    for row in differences.itertuples():
        a, b = (medians.loc[model, row.signal, row.feature_set][row.metric] for model in (row.model_a, row.model_b))
        assert row.difference == pytest.approx(a - b, abs=1e-8)
        assert row.difference_low < row.difference < row.difference_high
        assert row.is_same_precision


def test_the_terminal_and_the_report_give_the_partial_r_with_its_languages(workspace):
    [(r_partial, r)] = query(
        workspace,
        """select round(r_partial, 2), round(r, 2) from structure_headlines
        where (model, signal, feature_set) = ('trained', 'sentence', 'syntax')""",
    )
    line = next(
        line for line in (workspace.parent / "output.txt").read_text().splitlines() if "trained  sentence" in line
    )
    assert [float(line.split()[at]) for at in (2, -3, -1)] == [r_partial, r, 15]
    report = (workspace / "report.html").read_text(encoding="utf-8")
    assert f"median partial r +{r_partial:.2f}, raw r +{r:.2f}" in report
    assert OWN not in report
