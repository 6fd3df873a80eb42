"""A pattern under `hub` is a series, and two runs never share one."""

import json
import re
import shutil

import pytest
import torch
import transformers

from glottoscope import GlottoscopeError, load_study
from glottoscope.planning.plan import Plan
from glottoscope.planning.pruning import spares
from glottoscope.study.patterns import Pattern
from orchestration.cli.prune import prune_workspace
from tests.studies import contents, edit_study, write_study
from tests.workspace.checkpoints import save_checkpoint, write_texts
from tests.workspace.counting import counting, make, project_in


@pytest.fixture
def save(tiny_model, tmp_path):
    write_texts(tmp_path, en=["One line.", "And another."], sw=["Mstari mmoja."])
    write_study(tmp_path, models=[{"name": "run", "hub": "out/checkpoint-*"}], data={"texts": "held-out"})

    def steps(*numbers, into="out", **options):
        return [save_checkpoint(tiny_model("llama"), tmp_path / into / f"checkpoint-{n}", **options) for n in numbers]

    return steps


def names(folder):
    return [model.name for model in Plan(project_in(folder)).project.study.models]


def change(folder, **keys):
    edit_study(folder, lambda study: study["models"][0].update(keys))


def give_up(folder, *chosen):
    prune_workspace(project_in(folder, for_writing=False), is_confirmed=True, names=chosen)


@pytest.mark.parametrize(
    ("pattern", "name", "step"),
    [
        ("out/checkpoint-*", "checkpoint-500", 500),
        ("out/checkpoint-*000", "checkpoint-12000", 12000),
        ("out/checkpoint-1*", "checkpoint-150", 150),
        ("out/llama3-8b-*", "llama3-8b-00040", 40),
        ("out/*", "epoch=2-step=700", 700),
        ("out/step*", "step1000-tokens4B", 1000),
        ("out/global_step*/hf", "global_step60", 60),
        ("out/checkpoint-*", "checkpoint-best", None),
        ("out/*", "lr3-seed4", None),
    ],
)
def test_the_step_is_the_number_where_the_pattern_varies(pattern, name, step):
    own = Pattern.of(pattern)
    assert own.matches(name) and own.step(name) == step and own.name_in(own.path(name)) == name


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"hub": "runs/*/checkpoint-*"}, "one training run"),
        ({"tags": {"step": 1}}, "get the tag `step` by themselves"),
        ({"revision": "main"}, "`revision` does not go with a pattern"),
        ({"untrained": True}, "`untrained` does not go with a pattern"),
    ],
)
def test_what_does_not_go_with_a_pattern(tmp_path, entry, message):
    with pytest.raises(GlottoscopeError, match=f"line \\d+: .*{message}"):
        load_study(write_study(tmp_path, models=[{"name": "run", "hub": "out/checkpoint-*"} | entry]))


def test_each_checkpoint_is_a_model_in_the_order_of_its_step(save, tmp_path):
    save(100, 25, "best")
    (tmp_path / "out/checkpoint-7.tar").write_text("")
    change(tmp_path, tags={"mix": "a"}, baseline="run-100")
    study = project_in(tmp_path).study
    assert [(own.name, own.tags, own.baseline) for own in study.models] == [
        ("run-25", {"step": 25, "series": "run", "mix": "a"}, "run-100"),
        ("run-100", {"step": 100, "series": "run", "mix": "a"}, None),
    ]
    assert study.named("run") == list(study.models) and study.named("run-25") == [study.models[0]]
    assert study.remarks == ["run: ./out/checkpoint-best is left out, since its name does not give one step."]


def test_what_only_the_checkpoints_show_to_be_wrong(save, tmp_path):
    with pytest.raises(GlottoscopeError, match=r"`hub: out/checkpoint-\*` of run matches no folder"):
        names(tmp_path)
    (tmp_path / "out/checkpoint-25").mkdir(parents=True)
    with pytest.raises(GlottoscopeError, match=r"no complete checkpoint yet.*checkpoint-25 waits"):
        names(tmp_path)
    save(25, "025")
    with pytest.raises(GlottoscopeError, match="checkpoint-025 and checkpoint-25 are both step 25"):
        names(tmp_path)
    shutil.rmtree(tmp_path / "out/checkpoint-025")
    change(tmp_path, baseline="run-24")
    with pytest.raises(GlottoscopeError, match="run-24, which is no checkpoint"):
        names(tmp_path)
    change(tmp_path, baseline=None)
    edit_study(tmp_path, lambda study: study["models"].append({"name": "run-25", "hub": "out/checkpoint-25"}))
    with pytest.raises(GlottoscopeError, match="both named run-25"):
        names(tmp_path)


@pytest.mark.parametrize("form", ["one file", "shards", "pickle"])
def test_a_checkpoint_waits_at_every_moment_of_its_writing(save, tiny_model, tmp_path, form):
    """Each file is cut short in its turn, in the order in which a Trainer writes them."""
    _, whole = save(25, 50)
    if form != "one file":
        network = transformers.AutoModelForCausalLM.from_pretrained(tiny_model("llama").location)
        (whole / "model.safetensors").unlink()
        if form == "shards":
            network.save_pretrained(whole, max_shard_size="60KB")
        else:
            torch.save(network.state_dict(), whole / "pytorch_model.bin")
    first = ("config.json", "generation_config.json", "model", "pytorch", "chat_template", "tokenizer_c", "tokenizer.")
    order = [path for start in first for path in sorted(whole.glob(f"{start}*"), key=lambda own: "index" in own.name)]
    files = {path: path.read_bytes() for path in order}
    assert files.keys() == set(whole.iterdir())
    for path in files:
        path.unlink()
    for path, content in files.items():
        for size in (0, len(content) // 2, len(content) - 9):
            path.write_bytes(content[:size])
            study = project_in(tmp_path).study
            assert [model.name for model in study.models] == ["run-25"], (path.name, size)
            assert "checkpoint-50 waits until it is complete" in study.remarks[0]
        path.write_bytes(content)
    assert names(tmp_path) == ["run-25", "run-50"]


def test_a_deleted_checkpoint_stays_through_a_new_name_a_move_and_pruning(save, tmp_path):
    first, _, unseen = save(25, 50, 60)
    make(tmp_path, models=["run-25", "run-50"])
    for folder in (first, unseen):
        shutil.rmtree(folder)
    plan = Plan(project_in(tmp_path))
    assert (plan.work, plan.errors, plan.not_possible) == ({}, {}, {"run-25": []})
    assert plan.project.study.remarks == ["run: deleted before they were measured: steps 60."]
    assert spares(plan) == []

    (tmp_path / "out").rename(tmp_path / "archive")
    change(tmp_path, name="swahili", hub=str(tmp_path / "archive/checkpoint-*"))
    give_up(tmp_path)
    with counting() as count:
        assert {name for name, _ in make(tmp_path)} == {"swahili-25", "swahili-50"}
    assert count.loads == 0
    shutil.rmtree(tmp_path / "archive")
    give_up(tmp_path)
    assert names(tmp_path) == ["swahili-25", "swahili-50"] and not make(tmp_path)
    give_up(tmp_path, "swahili-25")
    assert names(tmp_path) == ["swahili-50"]
    with pytest.raises(GlottoscopeError, match="no series or checkpoint named 'swahili-25'"):
        give_up(tmp_path, "swahili-25")


@pytest.mark.parametrize(
    ("step", "into", "sign"),
    [
        (25, "out", "checkpoint-25 has other weights than step 25 had"),
        (80, "out", "checkpoint-80 logged other losses than step 25"),
        (80, "elsewhere", r"run-\d+ was ./out/checkpoint-\d+, and `hub` shows no sign of that run"),
    ],
)
def test_another_run_stops_everything_until_the_way_out_is_taken(save, tmp_path, step, into, sign):
    save(25, losses={10: 3.0, 20: 2.5})
    save(50, losses={10: 3.0, 20: 2.5, 30: 2.2, 40: 2.1})
    make(tmp_path)
    shutil.rmtree(tmp_path / "out")
    save(step, into=into, seed=1, losses={10: 3.0, 20: 2.6})
    change(tmp_path, hub=f"{into}/checkpoint-*")
    before = contents(tmp_path / "results")
    with pytest.raises(GlottoscopeError, match=f"would mix two training runs in one curve: .*{sign}") as caught:
        make(tmp_path)
    project = project_in(tmp_path)
    with pytest.raises(GlottoscopeError, match="would mix"):  # as a run from the UI would ask
        project.partitions(project.study.models[-1])
    assert contents(tmp_path / "results") == before

    change(tmp_path, name="again")
    assert names(tmp_path) == [f"again-{step}"]
    change(tmp_path, name="run")
    give_up(tmp_path, re.search(r"prune STUDY --model (\S+)`", str(caught.value))[1])
    assert {name for name, _ in make(tmp_path)} == {f"run-{step}"} == set(names(tmp_path))


def test_a_run_that_goes_on_is_the_same_run_and_so_is_one_with_a_mended_template(save, tmp_path):
    [first] = save(25, losses={10: 3.0, 20: float("nan")})
    make(tmp_path)
    save(50, losses={10: 3.0, 20: float("nan"), 30: 2.2})
    (first / "chat_template.jinja").write_text("{{ messages }}")
    assert {name for name, _ in make(tmp_path)} == {"run-25", "run-50"}


def test_a_damaged_record_is_not_taken_for_a_checkpoint_that_never_was(save, tmp_path):
    first, _ = save(25, 50)
    make(tmp_path)
    for step in (25, 50):
        record = tmp_path / f"results/remembered/models/run-{step}.json"
        record.write_text(json.dumps(json.loads(record.read_text()) | {"digest": ""}))
    shutil.rmtree(first)
    with pytest.raises(GlottoscopeError, match=r"run-25\.json, which says what run-25 was, is damaged"):
        names(tmp_path)
    give_up(tmp_path, "run-25")
    assert names(tmp_path) == ["run-50"] and not make(tmp_path)


def entries(folder, *models):
    edit_study(folder, lambda study: study.update(models=list(models)))


@pytest.mark.parametrize("first_to_go", ["generation_config.json", "tokenizer.json"])
def test_a_look_at_a_checkpoint_that_is_being_deleted_loses_nothing(save, tmp_path, first_to_go):
    first, _ = save(25, 50, losses={})
    make(tmp_path)
    (first / first_to_go).unlink()
    Plan(project_in(tmp_path))
    shutil.rmtree(first)
    plan = Plan(project_in(tmp_path))
    assert (plan.work, plan.errors, plan.not_possible) == ({}, {}, {"run-25": []})


def test_a_deleted_checkpoint_keeps_the_tokenizer_that_it_had(save, tiny_model, tmp_path):
    first, _ = save(25, 50)
    shutil.copytree(tiny_model("llama").location, tmp_path / "words")
    change(tmp_path, tokenizer="words")
    make(tmp_path)
    shutil.rmtree(first)
    (tmp_path / "words/added_tokens.json").write_text("{}")
    plan = Plan(project_in(tmp_path))
    assert (list(plan.work), plan.not_possible) == (["run-50"], {"run-25": []})


@pytest.mark.parametrize("name", ["run", "typed"])
def test_a_pattern_takes_over_the_checkpoints_that_were_listed_one_by_one(save, tmp_path, name):
    first, _ = save(25, 50)
    entries(tmp_path, *({"name": f"{name}-{step}", "hub": f"out/checkpoint-{step}"} for step in (25, 50)))
    make(tmp_path)
    shutil.rmtree(first)
    entries(tmp_path, {"name": "run", "hub": "out/checkpoint-*"})
    make(tmp_path)
    assert Plan(project_in(tmp_path)).not_possible == {"run-25": []}


def test_giving_a_checkpoint_up_leaves_it_to_another_series_of_the_same_folder(save, tmp_path):
    first, _ = save(25, 50)
    entries(tmp_path, *({"name": name, "hub": "out/checkpoint-*"} for name in ("run", "told")))
    make(tmp_path)
    shutil.rmtree(first)
    give_up(tmp_path, "told-25")
    assert names(tmp_path) == ["run-25", "run-50", "told-50"]


def test_two_runs_are_told_apart_by_their_logs_whenever_those_appear(save, tmp_path):
    save(40, losses={10: 3.0, 20: 2.5, 30: 2.4, 40: 2.3})
    [other] = save(30, seed=1)
    make(tmp_path)
    save(30, seed=1, losses={10: 3.0, 20: 2.6, 30: 2.5})
    for _ in ("when both have been measured", "when neither has"):
        with pytest.raises(GlottoscopeError, match="would mix two training runs"):
            names(tmp_path)
        shutil.rmtree(tmp_path / "results")
    shutil.rmtree(other)
    assert names(tmp_path) == ["run-40"]


def test_a_shared_first_checkpoint_does_not_join_two_runs_and_a_resumed_run_gives_up_all_later_steps(save, tmp_path):
    save(0, 20, 40, 60)
    make(tmp_path)
    save(0, into="other"), save(30, into="other", seed=1)
    change(tmp_path, hub="other/checkpoint-*")
    with pytest.raises(GlottoscopeError, match="would mix two training runs"):
        names(tmp_path)
    change(tmp_path, hub="out/checkpoint-*")
    save(40, seed=1)
    with pytest.raises(GlottoscopeError, match="use only `--model run-40 --model run-60`"):
        names(tmp_path)
