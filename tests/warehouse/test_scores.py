"""Scores, differences and requirements, in whole runs."""

import re
import shutil
import sqlite3
import subprocess
from collections import Counter

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

import glottoscope
from glottoscope import read_table
from glottoscope.report.sections.conditions import conditions_section
from orchestration.cli.commands import main
from tests.report.warehouses import copy_of
from tests.studies import COMMAND, add_model, query
from tests.warehouse.scored_study import CODES, N, n_right, write_scored_study

KEYS = {"zh-CN": "zh", "zh-TW": "zh-Hant"}
pytestmark = pytest.mark.whole_run


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    write_scored_study(folder := tmp_path_factory.mktemp("scored"))
    result = subprocess.run([COMMAND, "run", "study.yaml"], cwd=folder, capture_output=True, text=True, timeout=900)
    assert result.returncode == 3, result.stderr
    return folder / "results", result.stdout


def test_a_share_has_scipys_wilson_interval_and_the_best_constant_guess(run):
    columns = "language, value, value_low, value_high, n, guess"
    found = query(run[0], f"select {columns} from language_scores where model = 'told'")
    right = {KEYS.get(code, code): n_right("told", code) for code in CODES}
    assert {language: row for language, *row in found} == {
        language: pytest.approx([k / N, *stats.binomtest(k, N).proportion_ci(method="wilson"), N, 12 / 20])
        for language, k in right.items()
    }
    assert query(run[0], "select distinct guess from language_scores where dataset = 'sums'") == [(None,)]
    assert query(run[0], "select guess from language_scores where model = 'partial'") == [(7 / 15,)]


def test_swahili_from_none_to_all_is_clearly_better_among_twelve_languages(run):
    workspace, output = run
    found = query(workspace, "select language, outcome, difference, q from language_differences where model = 'told'")
    assert {language: row for language, *row in found} == {
        **{KEYS.get(code, code): ["not clear", 0, 1] for code in CODES},
        "sw": ["better", 1, pytest.approx(12 * 2 / 2**N)],
    }
    assert re.search(r"told +plain +quiz +accuracy +12 +sw \+1.000 +-\n", output)
    blocks = conditions_section(copy_of(workspace)).blocks
    (table,) = (block for block in blocks if getattr(block, "id", None) == "language-changes")
    assert [[getattr(cell, "text", cell) for cell in row[:6]] for row in table.rows] == [
        ["partial", "quiz", "Swahili", "Accuracy", "clearly worse", "−100.0"],
        ["told", "quiz", "Swahili", "Accuracy", "clearly better", "+100.0"],
    ]


def test_the_table_of_conditions_names_the_language_that_changed(run):
    connection = copy_of(run[0])
    connection.execute("""
        update models set source = 'm', baseline = null where model in ('plain', 'told');
        update models set conditions = '{"system": "Be brief."}' where model = 'told'
    """)
    _, told = conditions_section(connection).blocks[0].rows
    assert told[-1].detail.endswith("clearly better in Swahili")


def test_baselines_are_named_or_the_first_with_the_data_set_and_only_shared_items_count(run):
    found = query(run[0], "select distinct model, baseline, n from language_differences where metric = 'accuracy'")
    assert set(found) == {("partial", "told", 15), ("plain", "partial", 15), ("told", "plain", N), ("long", "short", N)}


def test_no_difference_is_claimed_where_over_a_tenth_of_the_responses_are_unfinished(run):
    tested = (
        "select language, outcome, q is null, difference_low is null from language_differences where model = 'long'"
    )
    assert query(run[0], f"{tested} and metric = 'accuracy'") == [
        ("de", "unfinished", True, True),
        ("en", "not clear", False, False),
        ("sr", "unfinished", True, True),
    ]


def test_each_requirement_has_its_status(run):
    found = {}
    for number, *row in query(run[0], "select requirement, model, language, status from requirements"):
        found.setdefault(number, set()).add(" ".join(map(str, row)))
    assert found == {
        1: {"plain sw fail", "plain de undecided", "told sw pass", "told de undecided"},
        2: {"told zh pass", "told zh-Hant fail", "told ja missing"},
        3: {"told de pass"},
        4: {"partial sw undecided", *(f"partial {KEYS.get(code, code)} missing" for code in CODES if code != "sw")},
        5: {"plain None missing"},
        6: {"short en pass", "short de undecided", "short sr undecided", "short ko missing"}
        | {"long en pass", "long de pass", "long sr pass", "long ko missing"},
        7: {"long sr pass", "long sr-Cyrl missing"},
    }
    assert "23 of 31 required scores did not pass." in run[1]
    assert "Requirement 1 (accuracy at least 70%) fails for plain on quiz in Swahili (0.0%, 0.0% to 16.1%)" in run[1]


def test_dagster_has_an_unmet_requirement_as_a_warning_and_the_report_is_written(run):
    (history,) = (run[0] / "dagster").rglob("index.db")
    with sqlite3.connect(history) as connection:
        checks = "select execution_status, evaluation_event from asset_check_executions where check_name = ?"
        ((status, event),) = connection.execute(checks, ["requirements_are_met"]).fetchall()
    assert status == "FAILED"
    assert "AssetCheckSeverity.WARN" in event
    assert (run[0] / "report.html").exists()


def test_the_exit_code_is_3_again_with_nothing_to_compute(run):
    result = CliRunner().invoke(main, ["run", str(run[0].parent / "study.yaml"), "--workspace", str(run[0])])
    assert (result.exit_code, "Nothing to recompute." in result.output) == (3, True)
    assert "did not pass" in result.output


def test_in_python_an_unmet_requirement_raises_nothing(run, capsys):
    glottoscope.run(run[0].parent / "study.yaml", run[0])
    assert "did not pass" in capsys.readouterr().out


def test_a_failure_comes_before_an_unmet_requirement(run, tmp_path):
    folder = shutil.copytree(run[0].parent, tmp_path / "study")
    add_model(folder, name="lost", answers=["lost.csv"])
    result = CliRunner().invoke(main, ["run", str(folder / "study.yaml"), "--workspace", str(folder / "results")])
    assert (result.exit_code, "lost.csv" in result.output) == (1, True)


def test_a_figure_has_one_value_in_all_tables(mixed_workspace):
    for metric in ("accuracy", "language_fidelity", "faithful_accuracy"):
        ours = f"""
            select model, dataset, language, value, value_low, value_high, n from language_scores
            where metric = '{metric}' and unfinished_share is not null order by all
        """
        theirs = f"""
            select model, dataset, language, {metric}, {metric}_low, {metric}_high, n_{metric}
            from fidelity_by_language where n_{metric} > 0 order by all
        """
        assert query(mixed_workspace, ours) == query(mixed_workspace, theirs) != []
    ours = "select model, language, value from language_scores where metric = 'bits_per_byte' order by all"
    theirs = "select model, language, bits_per_byte from language_profile where bits_per_byte is not null order by all"
    assert query(mixed_workspace, ours) == query(mixed_workspace, theirs) != []


def test_facts_and_bits_per_byte_equal_a_plain_loop(mixed_workspace):
    scores = read_table("language_scores", mixed_workspace, model="decoder").set_index(
        ["dataset", "language", "metric"]
    )
    rankings = read_table("fact_rankings", mixed_workspace, model="decoder")
    for (dataset, language), facts in rankings.groupby(["dataset", "language"]):
        row, right = scores.loc[dataset, language, "accuracy"], Counter(facts["is_correct"])
        assert (row["value"], row["n"]) == (right[True] / len(facts), len(facts))
        assert row["guess"] == pytest.approx(np.mean([1 / len(own) for own in facts["scores"]]))
    for language, losses in read_table("sentence_losses", mixed_workspace, model="decoder").groupby("language"):
        row = scores.loc["sentences", language, "bits_per_byte"]
        low, high = stats.bootstrap(
            (losses["bits"], losses["n_bytes"]),
            lambda bits, n_bytes, axis: bits.sum(axis) / n_bytes.sum(axis),
            paired=True,
            method="percentile",
            rng=0,
        ).confidence_interval
        assert (row["value_low"], row["value_high"]) == pytest.approx((low, high), abs=(high - low) / 5)
