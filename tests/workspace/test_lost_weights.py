"""A model whose folder is gone keeps all that it has, and never gets what it has not."""

import csv
import os
import shutil
from dataclasses import replace

import pandas as pd
import pytest

from glottoscope import GlottoscopeError
from glottoscope.planning.analyses import STEPS
from glottoscope.planning.plan import Plan
from glottoscope.planning.pruning import spares
from glottoscope.steps import partitions
from glottoscope.steps.making import make_partition
from orchestration.cli.lost_weights import describe_lost_weights
from orchestration.cli.offline import begin_records, stay_offline_if_fetched
from orchestration.cli.prune import prune_workspace
from tests.models.test_pins import write_adapter
from tests.models.tiny import byte_tokenizer
from tests.studies import STARTER, edit_study, write_csv, write_study
from tests.workspace.checkpoints import save_checkpoint, write_texts
from tests.workspace.counting import counting, make, partitions_in, project_in, rows

GROWING = ("embeddings", "sentence_losses", "text_losses", "generations")


def change(folder, **keys):
    edit_study(folder, lambda study: study.update(keys))


def statuses(folder):
    plan = Plan(project_in(folder))
    assert not plan.work and not plan.errors
    return {own.analysis: own.status for own in plan.statuses if own.status != "not applicable"}


def said(folder):
    return describe_lost_weights(Plan(project_in(folder)))[1:]


def prune(folder):
    prune_workspace(project_in(folder, for_writing=False), is_confirmed=True)


@pytest.fixture(scope="module")
def measured(tiny_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("measured")
    save_checkpoint(tiny_model("llama"), folder / "out/final")
    write_texts(folder, en=["One line.", "And another."], es=["Una línea."], zh=["一行。"])
    shutil.copy(STARTER / "sentences.tsv", folder)
    data = {"sentences": "sentences.tsv", "texts": "held-out", "pos": "starter", "questions": "starter"}
    limit = {"sentences": 5, "questions": 2}
    models = [{"name": "m", "hub": "out/final"}]
    write_study(folder, models=models, data=data, languages=["en", "es"], limit=limit, max_new_tokens=3)
    make(folder)
    (folder / "out/final").rename(folder / "away")
    return folder


@pytest.fixture
def gone(measured, tmp_path):
    with counting() as count:
        yield shutil.copytree(measured, tmp_path / "study")
    assert count.loads == 0 or (tmp_path / "study/out/final").exists()


def test_it_is_current_is_not_forced_and_is_not_pruned(gone):
    plan = Plan(project_in(gone))
    assert len(statuses(gone)) == 6 and set(statuses(gone).values()) == {"published"}
    assert describe_lost_weights(plan) == ["m: the weights are gone (out/final). The results are kept."]
    assert spares(plan) == [] and make(gone, forced=["m"]) == []
    assert make_partition(partitions_in(gone), STEPS["embeddings"], is_forced=True) is None


def test_a_new_language_is_counted_and_is_made_when_the_weights_are_back(gone):
    before = {name: rows(gone, name) for name in (*GROWING, "probe_results", "pair_similarities")}
    change(gone, languages=["en", "es", "zh"])
    make(gone)
    prune(gone)
    assert set(statuses(gone).values()) == {"published"}
    for name, old in before.items():
        pd.testing.assert_frame_equal(rows(gone, name), old)
    n_words = sum(own == "zh" for own in project_in(gone).corpora["pos"].rows()["language"].to_pylist())
    [line] = said(gone)
    lacks = [
        "5 items of embeddings",
        "1 item of text_losses",
        "2 items of generations",
        f"{n_words} items of probe_res",
    ]
    assert line.startswith("Not possible without the weights, for m: ") and all(own in line for own in lacks)
    assert "zh" in set(rows(gone, "subword_counts")["language"]), "the tokenizer was kept"

    (gone / "away").rename(gone / "out/final")
    make(gone)
    assert all("zh" in set(rows(gone, name)["language"]) for name in GROWING)
    assert "zh" in set(rows(gone, "probe_results")["source_language"]) and not Plan(project_in(gone)).not_possible


def test_an_edited_text_loses_its_row_and_a_moved_one_takes_its_row_along(gone):
    before = rows(gone, "text_losses").set_index(["language", "item_id"])["bits"]
    write_texts(gone, en=["New, and first.", "One line.", "And anothex."])
    with (gone / "sentences.tsv").open(encoding="utf-8") as file:
        header, first, *others = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    first[header.index("es")] += "!"
    write_csv(gone / "sentences.csv", header, [first, *others])
    edit_study(gone, lambda study: study["data"].update(sentences="sentences.csv"))
    make(gone)
    after = rows(gone, "text_losses").set_index(["language", "item_id"])["bits"]
    assert after.to_dict() == {("en", "2"): before["en", "1"], ("es", "1"): before["es", "1"]}
    assert set(rows(gone, "pair_similarities")["n_items"]) == {4}
    assert set(rows(gone, "alignment_scores").query("language == 'es'")["n_items"]) == {4}


def test_results_for_other_settings_or_other_data_are_not_published_and_come_back(gone):
    study, before = (gone / "study.yaml").read_text(), rows(gone, "generations")
    change(gone, max_new_tokens=4)
    write_texts(gone, en=["Nothing is as it was."], es=["Nada."])
    edit_study(gone, lambda study: study["data"].update(facts="starter"))
    make(gone)
    prune(gone)
    found = statuses(gone)
    assert (found["answers"], found["facts"], found["modeling"]) == ("not possible", "not possible", "published")
    assert ("text_losses", "m") not in Plan(project_in(gone)).partitions
    assert all(name in said(gone)[0] for name in ("generations", "fact_rankings", "text_losses"))

    (gone / "study.yaml").write_text(study)
    write_texts(gone, en=["One line.", "And another."], es=["Una línea."])
    make(gone)
    assert set(statuses(gone).values()) == {"published"} and said(gone) == [] and len(rows(gone, "text_losses")) == 3
    pd.testing.assert_frame_equal(rows(gone, "generations"), before)


def test_the_tables_of_deleted_vectors_stay_through_new_code_and_more_data_but_not_other_data(gone, monkeypatch):
    before = rows(gone, "pair_similarities")
    change(gone, keep_vectors=False)
    make(gone)
    assert len(rows(gone, "embeddings")) == 0
    monkeypatch.setattr(partitions, "code_inputs", lambda *_: {"code": "of a later release"})
    change(gone, limit={"sentences": 7, "questions": 2})
    assert "subword_counts" in {step for _, step in make(gone)}
    for analyses in ("probes", None):
        change(gone, analyses=analyses)
        prune(gone)
    assert statuses(gone)["similarity"] == "published" and "4 items of embeddings" in said(gone)[0]
    pd.testing.assert_frame_equal(rows(gone, "pair_similarities"), before)
    text = (gone / "sentences.tsv").read_text(encoding="utf-8")
    (gone / "sentences.tsv").write_text(
        text.partition("\n")[0] + "\n" + text.partition("\n")[2].replace("a", "á"), "utf-8"
    )
    make(gone)
    assert statuses(gone)["similarity"] == statuses(gone)["alignment"] == "not possible"


def test_a_new_version_of_a_model_pass_is_not_passed_off_as_made(gone):
    own = partitions_in(gone)
    assert own.found(STEPS["probe_results"]) and own.stored.look_again() is None
    assert own.found(replace(STEPS["probe_results"], version=2)) is None


def test_another_path_is_never_taken_for_it_and_another_name_is(gone):
    edit_study(gone, lambda study: study["models"][0].update(hub="./out/fnal"))
    assert "out/fnal is not a folder" in Plan(project_in(gone)).errors["m"]
    edit_study(gone, lambda study: study["models"][0].update(hub="./out/final", name="renamed"))
    prune(gone)
    make(gone)
    prune(gone)
    assert len(rows(gone, "text_losses", "renamed")) == 3 and not list(gone.glob("results/parquet/*/model=m"))
    write_study(gone, models=[{"name": "tok", "tokenizer": "away"}])
    prune(gone)
    assert not list(gone.glob("results/parquet/*/model=*")) and not list(gone.glob("results/remembered/*/*"))


def test_a_damaged_copy_of_its_tokenizer_is_not_used(gone):
    [path] = gone.glob("results/remembered/files/*/tokenizer.json")
    path.write_text(path.read_text().replace("<mask>", "<mast>"))
    assert "config and tokenizer, is damaged" in Plan(project_in(gone)).errors["m"]


def test_a_folder_that_changes_during_a_run(tiny_model, tmp_path):
    folder = save_checkpoint(tiny_model("llama"), tmp_path / "m")
    write_study(tmp_path, models=[{"name": "m", "hub": "m"}], data={"sentences": "starter"}, limit=2)
    own = partitions_in(tmp_path)
    make_partition(own, STEPS["embeddings"])
    save_checkpoint(tiny_model("llama"), folder, seed=1)
    with pytest.raises(GlottoscopeError, match="m changed while the run was using it"):
        make_partition(own, STEPS["pair_similarities"])
    (folder / "model.safetensors").unlink()
    for step in own.steps:
        make_partition(own, step)
    assert set(statuses(tmp_path).values()) == {"published"}


def test_an_adapter_outlives_its_base_and_a_lone_tokenizer_its_folder(tiny_model, tmp_path):
    save_checkpoint(tiny_model("llama"), tmp_path / "base")
    write_adapter(tmp_path / "lora", "base")
    shutil.copy(tmp_path / "base/model.safetensors", tmp_path / "lora/adapter_model.safetensors")
    byte_tokenizer("llama").save_pretrained(tmp_path / "tok")
    models = [{"name": "lora", "hub": "lora"}, {"name": "tok", "tokenizer": "tok"}]
    write_study(tmp_path, models=models, data={"sentences": "starter"}, analyses=["tokenization"])
    make(tmp_path)
    for name, first_gone in (("base", "base"), ("lora", "lora"), ("tok", "lora")):
        shutil.rmtree(tmp_path / name)
        assert statuses(tmp_path) == {"tokenization": "published"}
        assert partitions_in(tmp_path).inputs.pin.gone == first_gone
    change(tmp_path, limit=3)
    assert len(make(tmp_path)) == 2


@pytest.mark.parametrize("keys", [{"untrained": True}, {}], ids=["random weights", "token costs only"])
def test_a_folder_that_never_had_weights_is_not_taken_for_one_that_lost_them(tiny_model, tmp_path, keys):
    folder = save_checkpoint(tiny_model("llama"), tmp_path / "m")
    (folder / "model.safetensors").unlink()
    models = [{"name": "m", "hub": "m"} | keys]
    write_study(tmp_path, models=models, data={"sentences": "starter"}, analyses=["tokenization"])
    make(tmp_path)
    (folder / "added_tokens.json").write_text("{}")
    assert make(tmp_path) == [("m", "subword_counts")] and not Plan(project_in(tmp_path)).not_possible


def test_a_lost_folder_is_not_taken_for_something_to_fetch(gone, monkeypatch, capsys):
    monkeypatch.setenv("HF_HUB_OFFLINE", "0")
    begin_records(project_in(gone).workspace)
    stay_offline_if_fetched(str(gone / "study.yaml"), str(gone / "results"))
    assert (os.environ["HF_HUB_OFFLINE"], capsys.readouterr().err) == ("1", "")
