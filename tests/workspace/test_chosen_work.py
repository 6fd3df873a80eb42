"""`analyses`, `keep_vectors` and a tokenizer alone."""

import re

import pandas as pd
import pytest

from glottoscope import GlottoscopeError, load_study
from glottoscope.planning.analyses import STEPS
from glottoscope.planning.plan import Plan
from glottoscope.steps import partitions
from glottoscope.steps.making import make_partition
from orchestration.cli.dry_run import describe_run
from tests.models.tiny import byte_tokenizer, save_tiny_model
from tests.studies import add_model, edit_study, write_study
from tests.workspace.counting import counting, make, partitions_in, project_in, rows

VECTORS, TABLES = ("embeddings", "weighted_vectors"), ("pair_similarities", "similarity_controls", "alignment_scores")


@pytest.fixture
def folder(tiny_model, tmp_path):
    models = [{"name": "m", "hub": tiny_model("llama").location}]
    write_study(tmp_path, models=models, data={"sentences": "starter"}, languages=["en", "es", "zh"])
    return tmp_path


def change(folder, **keys):
    edit_study(folder, lambda study: study.update(keys))


def vector_bytes(folder):
    return sum(path.stat().st_size for name in VECTORS for path in folder.glob(f"results/*/{name}/**/*.parquet"))


def dry_run(folder, capsys):
    project = project_in(folder, for_writing=False)
    assert describe_run(project, project.study.models, is_forced=False)
    kept, *more = map(float, re.findall(r"([\d.]+) MB", capsys.readouterr().out.partition("Disk:")[2].split(";")[0]))
    return kept * 1e6, sum(more) * 1e6


def test_only_the_chosen_analyses_run_and_only_their_data_is_read(folder):
    edit_study(folder, lambda study: study["data"].update(questions="no-such-file.csv"))
    change(folder, analyses=["modeling"])
    assert [step for _, step in make(folder)] == ["sentence_losses", "unknown_shares"] and vector_bytes(folder) == 0
    notes = {own.analysis: own.note for own in Plan(project_in(folder)).statuses}
    assert notes["modeling"] is None and notes["similarity"] == "Add `similarity` to the study's `analyses`."


@pytest.mark.parametrize(
    ("chosen", "message"), [("modelling", "Did you mean modeling"), ("ranked", "has no data. Add `ranked` under")]
)
def test_an_analysis_that_cannot_run_is_an_error(folder, chosen, message):
    change(folder, analyses=chosen)
    with pytest.raises(GlottoscopeError, match=message):
        project_in(folder)


def test_vectors_are_deleted_and_come_back_only_when_needed(folder, monkeypatch):
    change(folder, limit=8)
    make(folder)
    change(folder, limit=None)
    make(folder)
    before, full = {name: rows(folder, name) for name in TABLES}, vector_bytes(folder)
    change(folder, keep_vectors=False)
    add_model(folder, name="twin", hub=project_in(folder).study.models[0].hub)
    with counting() as count:
        assert Plan(project_in(folder)).to_compute("m") == []
        make(folder)
        assert make(folder) == [] and not Plan(project_in(folder)).lagging
    assert count.loads == 0 and vector_bytes(folder) < full / 4
    assert all(len(rows(folder, name, model)) == 0 for name in VECTORS for model in ("m", "twin"))
    with pytest.raises(GlottoscopeError, match="needs the vectors of embeddings, which were deleted"):
        make_partition(partitions_in(folder), STEPS["pair_similarities"], is_forced=True)

    monkeypatch.setattr(partitions, "code_inputs", lambda *_: {"code": "of a later release"})
    for forced, keep in (((), False), (["m"], False), ((), True)):
        change(folder, keep_vectors=keep)
        with counting() as count:
            make(folder, forced=forced)
        make(folder)
        assert count.loads == 1 and (len(rows(folder, "embeddings", "twin")) > 0) == keep
        for name, old in before.items():
            pd.testing.assert_frame_equal(rows(folder, name, "twin"), old, atol=1e-5)


def test_the_dry_run_gives_the_disk_space_of_each_choice(folder, capsys):
    change(folder, languages=None)
    kept, more = dry_run(folder, capsys)
    change(folder, keep_vectors=False)
    without, meanwhile = dry_run(folder, capsys)
    change(folder, analyses=["modeling"])
    assert dry_run(folder, capsys)[0] <= 0.1e6
    change(folder, keep_vectors=True, analyses=None)
    make(folder)
    assert kept == pytest.approx(vector_bytes(folder), rel=0.35) and without <= 0.1e6
    assert meanwhile == pytest.approx(kept + more, abs=0.11e6)


def test_own_sql_is_never_given_empty_vectors(folder):
    (folder / "sql").mkdir()
    (folder / "sql/mine.sql").write_text("select count(*) as n from {{ source('raw', 'embeddings') }}")
    change(folder, sql="sql", keep_vectors=False)
    with pytest.raises(GlottoscopeError, match="reads embeddings at each build"):
        Plan(project_in(folder)).check([])


def test_a_tokenizer_alone_costs_what_it_does_in_its_model_and_gets_nothing_else(folder):
    byte_tokenizer("llama").save_pretrained(folder / "whole")
    (folder / "bare").mkdir()
    byte_tokenizer("llama").backend_tokenizer.save(str(folder / "bare/tokenizer.json"))
    for name in ("whole", "bare"):
        add_model(folder, name=name, tokenizer=name)
    edit_study(folder, lambda study: study["data"].update(questions="starter"))
    assert {step.name for step in Plan(project_in(folder)).work["bare"]} == {"subword_counts"}
    make(folder, only=["subword_counts"])
    for name in ("whole", "bare"):
        pd.testing.assert_frame_equal(rows(folder, "subword_counts", name), rows(folder, "subword_counts"))


@pytest.mark.downloads
def test_a_tokenizer_from_the_hub(folder):
    import transformers

    change(folder, models=[{"name": "m", "tokenizer": "openai-community/gpt2", "revision": "main"}])
    make(folder)
    texts = project_in(folder).corpora["sentences"].rows().to_pandas().query("language == 'zh'")["text"]
    expected = sum(
        len(transformers.AutoTokenizer.from_pretrained("openai-community/gpt2").tokenize(t)) for t in texts[:1]
    )
    change(folder, limit=1)
    make(folder)
    assert rows(folder, "subword_counts").set_index("language")["n_tokens"]["zh"] == expected


@pytest.mark.parametrize("is_here", [True, False], ids=["from the study's folder", "from elsewhere"])
@pytest.mark.parametrize(
    ("hub", "message"),
    [
        ("out", r"holds checkpoints. For all of them, write `hub: out/checkpoint-\*`"),
        ("tok", "holds a tokenizer.*write `tokenizer: tok` in place of `hub`"),
        ("tok/tokenizer.json", "is a file. Give the folder"),
    ],
)
def test_a_folder_that_is_no_model_is_told_what_it_is(folder, monkeypatch, hub, message, is_here):
    save_tiny_model("llama", folder / "out/checkpoint-25")
    byte_tokenizer("llama").save_pretrained(folder / "tok")
    change(folder, models=[{"name": "m", "hub": hub}])
    monkeypatch.chdir(folder if is_here else folder.parent)
    assert re.search(message, Plan(project_in(folder)).errors["m"])


def test_a_tokenizer_alone_is_not_asked(folder):
    change(folder, models=[{"name": "m", "tokenizer": "tok", "system": "Be brief."}])
    with pytest.raises(GlottoscopeError, match="a tokenizer alone is not asked"):
        load_study(folder / "study.yaml")
