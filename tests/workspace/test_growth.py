"""Vectors, trees and fact scores are computed once for each item, and equal those of a fresh run."""

import shutil

import numpy as np
import pytest

from glottoscope.models import loading
from glottoscope.planning.analyses import STEPS
from glottoscope.steps.growth import estimate
from tests.studies import edit_study, write_csv, write_study
from tests.workspace.counting import GROWING, Count, Killed, counting, make, project_in, rows

DATA = dict.fromkeys(("words", "sentences", "treebanks", "facts"), "starter")
VALUES = {"embeddings": "vector", "induced_trees": "gaps", "fact_rankings": "scores"}


@pytest.fixture
def new(tmp_path, tiny_model):
    def write(name, family="llama", **settings):
        models = [{"name": "m", "hub": tiny_model(family).location}]
        write_study(
            tmp_path / name, **{"models": models, "data": DATA, "languages": ["en", "es"], "limit": 4} | settings
        )
        return tmp_path / name

    return write


def change(folder, **settings):
    edit_study(folder, lambda study: study.update(settings))
    with counting() as count:
        make(folder, GROWING)
    return count


def assert_same(folder, fresh, assets=GROWING, tolerance=1e-4):
    for asset in assets:
        found, expected, column = rows(folder, asset), rows(fresh, asset), VALUES[asset]
        assert found.drop(columns=column).equals(expected.drop(columns=column)), asset
        np.testing.assert_allclose(np.hstack(found[column]), np.hstack(expected[column]), rtol=0, atol=tolerance)


def tokens_left(folder):
    project = project_in(folder, for_writing=False)
    return np.array(
        [estimate(project.partitions(project.study.models[0]), STEPS[name]).tokens_read for name in GROWING]
    )


@pytest.mark.parametrize("family", ["llama", "bert"])
def test_only_what_is_new_is_run_and_less_loads_nothing(new, family):
    grown, only_added = new("grown", family), new("added", family, languages=["ru", "zh"])
    change(grown)
    edit_study(grown, lambda study: study.update(languages=["en", "es", "ru", "zh"]))
    assert list(tokens_left(grown)) == list(tokens_left(only_added))
    assert change(grown) == change(only_added) != Count()

    fresh = new("fresh", family, languages=["en", "es", "ru", "zh"], limit=6)
    assert 0 < change(grown, limit=6).texts < change(fresh).texts / 2
    assert_same(grown, fresh)

    smaller = new("smaller", family, languages=["es", "zh"], limit=5)
    edit_study(grown, lambda study: study.update(languages=["es", "zh"], limit=5))
    assert not tokens_left(grown).any()
    assert change(grown) == Count() != change(smaller)
    assert_same(grown, smaller)


@pytest.mark.parametrize("asset", GROWING)
@pytest.mark.parametrize("forced", [(), ("m",)])
def test_a_killed_pass_goes_on_after_its_last_finished_language(new, asset, forced):
    killed, whole = new("killed"), new("whole")
    with counting() as of_whole:
        make(whole, [asset])
    if forced:
        make(killed, [asset])
    with pytest.raises(Killed), counting(kill_at_pass=of_whole.passes - 1):
        make(killed, [asset], forced)
    assert (killed / "results" / "parquet" / asset).exists() == bool(forced)
    with counting() as rest:
        make(killed, [asset], forced)
    assert 0 < rest.texts <= 0.65 * of_whole.texts
    assert_same(killed, whole, [asset], tolerance=0)
    assert len(list((killed / "results" / "superseded" / asset).iterdir())) == len(forced), "no part is left"


def test_a_forced_run_trusts_nothing_earlier_even_later(new):
    folder = new("forced")
    full = change(folder)
    change(folder, limit=2)
    make(folder, GROWING, forced=["m"])
    assert 0 < change(folder, limit=4).texts < full.texts


def test_a_changed_text_is_run_again_and_a_renumbered_one_is_not(new):
    folder = new("edited", data={"sentences": "s.csv"})
    write_csv(folder / "s.csv", ("id", "en", "es"), [("a", "one", "uno"), ("b", "two", "dos")])
    assert change(folder).texts == 4
    before = rows(folder, "embeddings").set_index(["language", "item_id", "layer"])["vector"]
    write_csv(folder / "s.csv", ("id", "en", "es"), [("b", "one", "uno"), ("a", "two", "dós")])
    assert change(folder).texts == 1
    after = rows(folder, "embeddings").set_index(["language", "item_id", "layer"])["vector"]
    assert list(after["es", "b", 2]) == list(before["es", "a", 2])
    assert list(after["es", "a", 2]) != list(before["es", "b", 2])


def test_synonyms_tie_exactly_across_runs_and_a_sentence_too_long_leaves_every_language(new):
    folder = new("ties", data={"sentences": "s.csv"}, limit=2)
    texts = [("a", "same", "igual", "x"), ("b", "other", "otro", "y" * 3000), ("c", "same", "un texto más largo", "z")]
    write_csv(folder / "s.csv", ("id", "en", "es", "de"), texts)
    change(folder)
    assert change(folder, limit=3).texts == 1
    vectors = rows(folder, "embeddings").set_index(["language", "item_id", "layer"])["vector"]
    assert list(vectors["en", "a", 2]) == list(vectors["en", "c", 2])

    assert change(folder, languages=["en", "es", "de"]).texts == 2
    assert set(rows(folder, "embeddings")["item_id"]) == {"a", "c"}
    project = project_in(folder)
    left_out = project.partitions(project.study.models[0]).stamp(STEPS["embeddings"]).left_out
    assert left_out == {"sentence longer than the model's context": 1}


def test_rows_of_two_precisions_are_never_mixed(new, monkeypatch):
    folder, fresh = new("auto", data={"sentences": "starter"}), new("fresh", data={"sentences": "starter"}, limit=5)
    with monkeypatch.context() as on_a_gpu:
        on_a_gpu.setattr(loading, "actual_dtype", lambda _: "bfloat16")
        change(folder)
    assert change(folder, limit=3) == Count()
    project = project_in(folder)
    assert project.partitions(project.study.models[0]).stamp(STEPS["embeddings"]).details["dtype"] == "bfloat16"
    assert change(folder, limit=5) == change(fresh)
    assert_same(folder, fresh, ["embeddings"], tolerance=0)


def test_it_grows_in_a_copy_of_the_workspace(new, tmp_path):
    folder = new("first")
    change(folder)
    change(folder, limit=1)
    copy = shutil.copytree(folder, tmp_path / "copy")
    shutil.rmtree(folder)
    assert change(copy, limit=3) == Count()
