"""What a change makes stale, and what it must not."""

import shutil

import pytest

from glottoscope import GlottoscopeError, load_study, read_table
from glottoscope.planning.analyses import STEPS
from glottoscope.planning.plan import Plan
from glottoscope.planning.project import Project
from glottoscope.steps.making import make_partition
from glottoscope.workspace.layout import Workspace
from tests.studies import STARTER, edit_study, write_answers
from tests.workspace.counting import partitions_in

SIMILARITY = {"embeddings", "pair_similarities", "similarity_controls"}
STATES = {*SIMILARITY, "probe_results", "induced_trees", "tree_comparisons", "fact_rankings"}
STATES |= {"probe_controls", "tree_controls", "fact_controls"}
ALIGNMENT = {"weighted_vectors", "alignment_scores"}
STATES |= ALIGNMENT
ANSWERS = {"generations", "response_languages", "verdicts"}


def project(study):
    return Project(load_study(study / "study.yaml"), Workspace.at(study / "results").create())


def stale(study):
    return {model: {step.name for step in steps} for model, steps in Plan(project(study)).work.items()}


def test_a_copy_elsewhere_is_fresh(study):
    assert stale(study) == {}
    assert Plan(project(study)).due() is None


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"thresholds": [2]}, {}),
        ({"max_new_tokens": 7}, {"decoder": ANSWERS}),
        ({"max_reasoning_tokens": 7}, {}),
        ({"dtype": "bfloat16"}, {"decoder": STATES | ANSWERS | {"sentence_losses"}, "encoder": STATES}),
        ({"limit": {"words": 5}}, {"decoder": SIMILARITY, "encoder": SIMILARITY}),
        ({"limit": {"sentences": 5000}}, {}),
        (
            {"identifier": "glotlid-v3"},
            dict.fromkeys(("decoder", "imported"), ANSWERS - {"generations"}),
        ),
        ({"judge": {"hub": "./decoder"}}, {"decoder": {"verdicts"}, "imported": {"verdicts"}}),
    ],
)
def test_a_setting_reruns_only_what_it_affects(study, change, expected):
    edit_study(study, lambda settings: settings.update(change))
    assert stale(study) == expected
    assert Plan(project(study)).due() == (None if change == {"max_reasoning_tokens": 7} else "warehouse")


def test_a_data_file_counts_by_its_rows(study):
    text = (STARTER / "questions.csv").read_text(encoding="utf-8")
    path = study / "starter.csv"
    edit_study(study, lambda settings: settings["data"].update(questions=path.name))
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert stale(study) == {}
    path.write_text(f"{text.rstrip()}|another gold answer\n", encoding="utf-8")
    assert stale(study) == {"decoder": {"verdicts"}, "imported": {"verdicts"}}
    path.write_text(text.replace("?", " ?", 1), encoding="utf-8")
    assert stale(study) == {"decoder": ANSWERS, "imported": ANSWERS}


def test_new_weights_or_answers_under_the_old_name_are_noticed_and_not_published(study):
    with (study / "encoder" / "model.safetensors").open("r+b") as file:
        file.seek(-4, 2)
        file.write(b"\1\2\3\4")
    write_answers(study / "answers.csv", seed=1)
    assert stale(study) == {"encoder": STATES | {"subword_counts"}, "imported": ANSWERS}
    assert {model for _, model in Plan(project(study)).partitions} == {"decoder"}


def test_a_damaged_partition_is_made_again_from_the_saved_answers(study, monkeypatch):
    own = project(study)
    path = own.workspace.partition("generations", "decoder")
    path.write_bytes(path.read_bytes()[:-20])
    shutil.rmtree(own.workspace.partition("verdicts", "decoder").parent)
    assert stale(study) == {"decoder": ANSWERS}
    assert ("response_languages", "decoder") not in Plan(own).partitions, "an analysis goes in whole or not at all"

    monkeypatch.setattr("transformers.AutoModelForCausalLM.from_pretrained", None)
    with pytest.raises(
        GlottoscopeError, match=r"verdicts of decoder needs generations \(.* is damaged\) and response_lang"
    ):
        make_partition(own.partitions(own.study.model("decoder")), STEPS["verdicts"])
    assert make_partition(own.partitions(own.study.model("decoder")), STEPS["generations"]).n_rows == 288
    assert make_partition(own.partitions(own.study.model("decoder")), STEPS["generations"]) is None
    assert stale(study) == {"decoder": ANSWERS - {"generations"}}, "its labels are of the earlier file"


def test_answer_files_are_parsed_once_between_their_check_and_their_step(study, monkeypatch):
    write_answers(study / "answers.csv", seed=1)
    own = project(study)
    Plan(own).check(own.study.models)
    monkeypatch.setattr("glottoscope.answers.steps.importing.read_answers", None)
    stamp = make_partition(project(study).partitions(own.study.model("imported")), STEPS["generations"])
    assert (stamp.n_rows, list(stamp.details["prompt_languages"])) == (288, ["starter"])
    assert not list((study / "results" / "cache" / "answers").iterdir())


def test_a_hub_model_stays_at_the_commit_first_used(study, monkeypatch):
    edit_study(
        study,
        lambda settings: settings.update(models=[{"name": "a", "hub": "HuggingFaceTB/SmolLM2-135M-Instruct"}]),
    )
    first = partitions_in(study).inputs.pin
    monkeypatch.setattr("glottoscope.workspace.pins.resolve_commit", lambda *_: "a later commit")
    assert partitions_in(study).inputs.pin == first
    assert len(first.checkpoint.revision) == 40


def test_data_edited_under_running_work_is_never_taken_for_the_old(study):
    path = study / "starter.csv"
    lines = (STARTER / "questions.csv").read_text(encoding="utf-8").splitlines(keepends=True)
    path.write_text("".join(lines), encoding="utf-8")
    edit_study(study, lambda settings: settings["data"].update(questions=path.name))
    plan, running = Plan(project(study)), project(study)
    assert running.corpora["questions"].stamp() and not plan.is_replaced()

    path.write_text("".join(lines[:20]), encoding="utf-8")
    Plan(project(study))
    with pytest.raises(GlottoscopeError, match=r"starter\.csv changed while"):
        running.corpora["questions"].rows()
    assert plan.is_replaced()


def test_a_forced_partition_is_not_read_beside_the_old_results(study):
    own = project(study)
    make_partition(own.partitions(own.study.model("imported")), STEPS["generations"], is_forced=True)
    with pytest.raises(GlottoscopeError, match="has changed since the warehouse was built"):
        read_table("generations", study / "results")
