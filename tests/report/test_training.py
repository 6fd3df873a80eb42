"""The page, the terminal and the export for a series of checkpoints, and for very many models."""

import json
import re

import altair as alt
import numpy as np
import pytest

from glottoscope.report.export import export_report
from glottoscope.report.findings import findings
from glottoscope.report.page import render_report
from glottoscope.report.sections.conditions import conditions_section
from glottoscope.report.sections.training import training_section
from glottoscope.report.shown import MOST_MODELS, models_to_show
from glottoscope.warehouse.headline import headline
from glottoscope.warehouse.rows import once, one_reading
from glottoscope.workspace.layout import Workspace
from tests.report.pages import drawn, marks
from tests.report.warehouses import keep_only, saved
from tests.warehouse.scored_items import items, run_tags, score

FORGETTING = {"en": [3.4, 3.6, 4, 4.48], "de": [3.2, 3.2, 3.2, 3.2], "fi": [6, 4, 3, 3.5]}


def plant(connection, levels, tags, baselines=()):
    """Leaves a study of `texts` alone, with each language's bits per byte in each model."""
    keep_only(connection)
    connection.execute("delete from models; delete from analyses")
    means = np.array([*levels.values()]).T[..., None]
    noise = np.random.default_rng(0).normal(0, 0.05, (*means.shape[:2], 10))
    found = items([*tags], [*levels], means + noise - noise.mean(axis=2, keepdims=True))
    score(connection, found, tags, baselines)
    connection.execute(
        "insert into models by name select unnest(?) as model, unnest(?) as tags, 'out' as source, 'decoder' as kind",
        [[*tags], [json.dumps(own) for own in tags.values()]],
    )
    connection.execute(
        "insert into analyses by name select model, 'modeling' as analysis, 'published' as status from models"
    )


def test_forgetting_is_the_first_finding_and_is_drawn_from_the_base_model(warehouse, visit, tmp_path):
    run = run_tags("run", [5, 25, 100])
    plant(warehouse, FORGETTING, {"base": {}} | run, dict.fromkeys(run, "base"))
    first = findings(warehouse)[0]
    assert "got clearly worse in English (from 3.400 to 4.480), and clearly better in Finnish" in first.text
    assert f"Over training: {first.text}" in headline(Workspace(saved(warehouse, tmp_path / "results")))

    page = visit(warehouse, first.address)
    figure = drawn(page, "training-curves")
    points = {(own["language"], own["step"]): own for own in marks(figure, "symbol")}
    assert [points["en", step]["value"] for step in (5, 25, 100)] == pytest.approx([3.6, 4, 4.48])
    assert points["en", 5]["baseline_value"] == pytest.approx(3.4)
    assert {key for key, own in points.items() if own["is_left_behind"]} == {("en", 5), ("fi", 25)}
    assert figure.locator(".mark-area.role-mark path").count() == 3
    assert {own["language"] for own in marks(drawn(page, "language-curve", language_name="German"), "symbol")} == {"de"}
    assert re.search(r"Finnish.*3\.500", page.locator("#language-table .panel:visible").inner_text(), re.S)
    assert "4 models, in 3 languages" in page.locator("#measured").inner_text()


def test_two_series_have_their_own_lines_and_files_and_valid_charts(warehouse, tmp_path):
    plant(warehouse, FORGETTING, run_tags("a", [1, 3]) | run_tags("b", [2, 4]))
    curves, *_ = training_section(warehouse).blocks
    alt.LayerChart.validate(curves.specs[""])
    found = curves.source.table.to_pylist()
    assert {(row["series"], row["model"]) for row in found} == {
        (name[0], name) for name in ("a-1", "a-3", "b-2", "b-4")
    }
    export_report(warehouse, tmp_path)
    assert {path.name for path in tmp_path.glob("training-*.svg")} == {
        f"training-curves_{series}_Bits-per-byte-on-texts.svg" for series in "ab"
    }


def test_no_curve_shows_parity_and_unequal_items_are_announced(warehouse):
    warehouse.execute("""
        update models set tags = json_object('step', length(model));
        update language_profile set information_parity = 1;
        insert into checkpoints select model, 'Models', length(model) from models where model != 'encoder';
        update answer_headlines set n_questions = 5 where model = 'imported';
    """)
    (curves,) = (block for block in conditions_section(warehouse).blocks if getattr(block, "id", "") == "tag-curves")
    metrics = set(curves.source.table["metric"].to_pylist())
    assert "accuracy" in metrics and "information_parity" not in metrics
    unordered, unequal, *_ = training_section(warehouse).blocks
    assert "encoder" in unordered and unequal.startswith("On starter, some checkpoints were measured on more items")


def test_a_long_series_is_drawn_whole_and_only_a_few_checkpoints_get_their_own_views(warehouse, tmp_path):
    steps = np.arange(1, 31)
    levels = {f"x{at}": 3 + (at - 10) * steps / 300 for at in range(20)}
    plant(warehouse, levels, run_tags("run", steps.tolist()))
    assert models_to_show(warehouse, ["run-2"]) == ["run-1", "run-2", "run-8", "run-16", "run-23", "run-30"]
    curves = training_section(warehouse).blocks[0]
    alt.LayerChart.validate(curves.specs["All languages"])
    found = curves.source.table.to_pylist()
    assert len(found) == 600
    assert {row["language"] for row in found if row["moved_most"]} == {"x0", "x1", "x2", "x17", "x18", "x19"}

    page = render_report(warehouse)
    assert "have 5 of the 30 models" in page and "30 checkpoints, steps 1 to 30" in page
    assert re.findall(r"All languages: (run-\d+)", page) == ["run-1", "run-8", "run-16", "run-23", "run-30"]
    terminal = headline(Workspace(saved(warehouse, tmp_path / "results")))
    assert re.findall(r"(?m)^run-\d+", terminal) == ["run-1", "run-30"]


def test_among_many_models_the_page_has_the_one_that_a_finding_links_to(warehouse):
    plant(warehouse, {"en": [3] * 14 + [5]}, {f"m{at}": {} for at in range(15)})
    assert findings(warehouse)[0].view["model"] == "m14"
    shown = re.findall(r"All languages: (m\d+)", render_report(warehouse))
    assert len(shown) == MOST_MODELS and {"m0", "m14"} < set(shown)


def test_one_reading_calls_a_function_once_and_forgets_it_afterwards():
    calls = []
    read = once(calls.append)
    with one_reading():
        read(1), read(1)
    read(1)
    assert len(calls) == 2
