"""The ranked analysis grows item by item, and its verdicts reach the warehouse's tables."""

import csv

import pytest

from glottoscope.planning.plan import Plan
from glottoscope.ranked.analysis import CHOICE_RANKINGS
from glottoscope.steps.growth import estimate
from tests.models.tiny import save_tiny_model
from tests.orchestration.in_process import build
from tests.studies import STARTER, query, write_csv, write_study
from tests.workspace.counting import make, project_in, rows


def write_ranked_study(folder, data=None, **keys):
    """The starter's questions are the prompts, and the last one is too long for the model."""
    with (STARTER / "questions.csv").open(encoding="utf-8") as file:
        asked = [(row["id"], row["language"], row["prompt"]) for row in csv.DictReader(file)]
    asked.append(("long", "en", "x" * 3000))
    lines = [(*own, "a|b", "ab"[at % 3 % 2], "set") for at, own in enumerate(asked)]
    write_csv(folder / "r.csv", ["id", "language", "prompt", "choices", "answers", "dataset"], lines)
    save_tiny_model("llama", folder / "m")
    write_study(folder, models=[{"name": "m", "hub": "./m"}], data={"ranked": "r.csv"} | (data or {}), **keys)
    return len(asked) - 1


def tokens_to_read(folder):
    project = project_in(folder)
    return estimate(project.partitions(project.study.model("m")), CHOICE_RANKINGS).tokens_read


def test_a_higher_limit_runs_only_the_new_questions(tmp_path, monkeypatch):
    from glottoscope.ranked import ranking

    write_ranked_study(tmp_path, languages=["en", "es"], limit=2)
    make(tmp_path)
    write_ranked_study(tmp_path, languages=["en", "es"], limit=3)
    left, seen, rank = tokens_to_read(tmp_path), [], ranking.rank_choices
    monkeypatch.setattr(ranking, "rank_choices", lambda model, own: seen.extend(own.to_pylist()) or rank(model, own))
    assert make(tmp_path) == [("m", "choice_rankings")]
    assert (len(seen), len(rows(tmp_path, "choice_rankings"))) == (2, 6)
    assert left == sum(1 + len(f"{own['prompt']} a b".encode()) for own in seen)
    assert make(tmp_path) == []


def test_a_data_set_that_is_both_answered_and_ranked_needs_two_names(tmp_path):
    write_ranked_study(tmp_path, {"questions": "r.csv"}, limit=1)
    project = project_in(tmp_path)
    (plan := Plan(project)).check(project.study.models)
    assert "`questions` and `ranked` both have a data set named set" in plan.errors["m"]


@pytest.mark.whole_run
def test_the_verdicts_reach_every_table(tmp_path):
    count = write_ranked_study(tmp_path, {"sentences": "starter"}, thresholds=[1], limit={"sentences": 8})
    build(tmp_path)
    results, stored = tmp_path / "results", rows(tmp_path, "choice_rankings")
    answers = query(results, "select choice, is_correct, gold, log_probabilities from ranked_answers")
    assert len(answers) == count
    assert all(own[:2] == (best := "ab"[own[3][1] > own[3][0]], best == own[2]) for own in answers)
    headline = query(results, "select kind, n_accuracy, accuracy, chance_accuracy from answer_headlines")
    assert headline == [("ranked", count, pytest.approx(stored["is_correct"].mean()), 0.5)]
    profile = dict(query(results, "select language, accuracy from language_profile where accuracy is not null"))
    assert profile == pytest.approx(stored.groupby("language")["is_correct"].mean().to_dict())
    for table in ("switch_matrix", "switch_scores"):
        assert query(results, f"select distinct dataset from {table}") == [("set",)]
    assert query(results, "select count(*) > 0 from geometry_links where behaviour = 'carry_over'") == [(True,)]
    assert "question longer than the model's context" in str(query(results, "from left_out"))
