"""What a study says about baselines and requirements is checked before any model loads."""

import re

import pytest

from glottoscope import GlottoscopeError
from glottoscope.planning.opening import open_project
from glottoscope.planning.plan import Plan
from glottoscope.warehouse.score_lookups import LOOKUPS
from tests.studies import write_csv, write_study

IMPORTED = [{"name": name, "answers": [{"path": "a.csv", "dataset": "mine"}]} for name in ("base", "tuned")]
ACCURACY = {"metric": "accuracy", "at_least": 0.7}


def planned(folder, models=IMPORTED, **study):
    write_csv(folder / "a.csv", ("id", "language", "is_correct"), [(1, "de", True)])
    plan = Plan(open_project(write_study(folder, models=models, **study), folder / "results", for_writing=False))
    plan.check(plan.project.study.models)
    return plan


def lookup(plan, name):
    return next(own for own in LOOKUPS if own.name == name).rows(plan, None)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"metric": "acuracy"}, "require[0].metric: 'acuracy' is not a metric that can be required. Did you mean"),
        ({"models": ["tuned", "bse"]}, "require[0].models: the study has no model named 'bse'. Did you mean base?"),
        ({"languages": ["de", "xx1"]}, "'xx1' is not a language code"),
        ({"at_least": None}, "give `at_least`, `at_most` or both"),
        ({"at_least": 70}, "For 70%, write 0.7"),
        ({"at_least": "nan"}, "finite"),
        ({"at_most": 0.5}, "`at_least` must be below `at_most`"),
        ({"dataset": "mgsm"}, "none of that name that can give accuracy. Those that can are mine."),
        ({"dataset": "mine", "metric": "bits_per_byte"}, "Those that can are sentences."),
    ],
)
def test_a_mistake_in_a_requirement_is_named(tmp_path, change, message):
    with pytest.raises(GlottoscopeError, match=re.escape(message)):
        planned(tmp_path, data={"sentences": "starter"}, require=[ACCURACY | change])


@pytest.mark.parametrize(
    ("baseline", "message"),
    [
        ("bass", r"line \d+: models\[1\].baseline: the study has no model named 'bass'. Did you mean base\?"),
        ("tuned", "tuned cannot be its own `baseline`"),
    ],
)
def test_a_mistake_in_a_baseline_is_named(tmp_path, baseline, message):
    with pytest.raises(GlottoscopeError, match=message):
        planned(tmp_path, [IMPORTED[0], IMPORTED[1] | {"baseline": baseline}])


def test_data_sets_that_are_not_yet_downloaded_are_known_by_their_names(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOTTOSCOPE_DATA", str(tmp_path / "empty"))
    study = {"models": [*IMPORTED, {"name": "gpt", "answers": ["sib200-gpt-4"]}], "data": {"questions": "mgsm"}}
    assert planned(tmp_path, **study, require=[ACCURACY | {"dataset": name} for name in ("mgsm", "sib200", "mine")])
    with pytest.raises(GlottoscopeError, match=r"requirement 1 names the data set 'xquad'.* mgsm, mine, sib200"):
        planned(tmp_path, **study, require=[ACCURACY | {"dataset": "xquad"}])


def test_baselines_and_requirements_change_the_warehouse_and_no_result(tmp_path):
    plans = [
        planned(tmp_path),
        planned(tmp_path, IMPORTED[::-1]),
        planned(tmp_path, [IMPORTED[0] | {"baseline": "tuned"}, IMPORTED[1]]),
        planned(tmp_path, require=[ACCURACY]),
    ]
    assert len({plan.fingerprint for plan in plans}) == len(plans)
    steps = [(plan.project.partitions(plan.project.study.model("base")), list(plan.work["base"])) for plan in plans]
    first, *others = (partitions.made_from(work[0]) for partitions, work in steps)
    assert others == [first] * 3


def test_a_model_without_current_results_is_told_from_one_that_cannot_have_the_metric(tmp_path):
    plan = planned(tmp_path, require=[ACCURACY | {"models": "base"}, {"metric": "bits_per_byte", "at_most": 2}])
    found = [(row["model"], row["is_behind"], row["can_have_metric"]) for row in lookup(plan, "required_scores")]
    assert found == [("base", True, True), ("base", False, False), ("tuned", False, False)]


def test_an_entry_is_set_against_the_first_with_its_weights_or_served_model(tmp_path, tiny_model):
    folder, server = tiny_model("llama").files.location, {"url": "http://127.0.0.1:9/v1", "model": "m"}
    models = [
        IMPORTED[0],
        {"name": "local", "hub": str(folder)},
        {"name": "served", "endpoint": server},
        {"name": "untrained", "hub": str(folder), "untrained": True},
        {"name": "another", "endpoint": server | {"model": "n"}},
        {"name": "local-told", "hub": f"{folder}/", "system": "Be brief."},
        {"name": "served-told", "endpoint": server, "system": "Be brief."},
        {"name": "named", "hub": str(folder), "baseline": "served"},
    ]
    found = {row["model"]: row["baseline"] for row in lookup(planned(tmp_path, models), "baselines") if row["baseline"]}
    assert found == {"local-told": "local", "served-told": "served", "named": "served"}


def test_a_steered_entry_is_set_against_the_plain_one_and_a_later_checkpoint_against_its_series(tmp_path, tiny_model):
    hub = str(tiny_model("llama").files.location)
    models = [
        {"name": "steered", "hub": hub, "steer": {"layer": 1}, "system": "Be brief."},
        {"name": "plain", "hub": hub},
        {"name": "told", "hub": hub, "system": "Be brief."},
        *({"name": f"run-{step}", "hub": hub, "tags": {"series": "run", "step": step}} for step in (2, 1)),
    ]
    rows = lookup(planned(tmp_path, models, data={"sentences": "starter", "questions": "starter"}), "baselines")
    assert [(row["model"], row["baseline"], row.get("series")) for row in rows] == [
        *(("plain", None, None), ("told", "plain", None), ("run-2", None, "run"), ("run-1", "plain", "run")),
        ("steered", "told", None),
    ]
