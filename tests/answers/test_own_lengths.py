"""A question's own `instruction` and `max_new_tokens`."""

import pytest

from glottoscope import load_study
from glottoscope.answers.analysis import GENERATIONS
from glottoscope.answers.asking import generate
from glottoscope.errors import GlottoscopeError
from glottoscope.generation.local import generator as local
from glottoscope.generation.local.generator import LocalGenerator
from glottoscope.generation.replies import Reply
from glottoscope.generation.served.endpoint import EndpointGenerator
from glottoscope.planning.project import Project
from glottoscope.steps.growth import estimate
from glottoscope.steps.making import make_partition
from glottoscope.workspace.layout import Workspace
from tests.answers.rows import questions
from tests.studies import write_study

MIXED = questions(
    "Hi",
    {"dataset": "sums", "prompt": "Hi", "max_new_tokens": 9},
    {"dataset": "topics", "prompt": "a {language}", "instruction": "{x} {prompt} Topic:", "max_new_tokens": 2},
)


def test_a_server_is_asked_each_instruction_inside_the_template_at_its_own_length(server, journal, notes):
    table = generate(EndpointGenerator(server.endpoint(), 7), MIXED, journal, notes, "{language}: {prompt}")
    asked = [("German: Hi", 7), ("German: Hi", 9), ("German: {x} a {language} Topic:", 2)]
    assert [(request.prompt, request.body["max_tokens"]) for request in server.requests] == asked
    assert table["response"].to_pylist() == [f"Answer to {prompt}" for prompt, _ in asked]
    assert table["prompt"].to_pylist() == ["German: Hi", "German: Hi", "German: a {language}"]
    assert notes.details["max_new_tokens"] == {"quiz": 7, "sums": 9, "topics": 2}


def test_a_reply_that_was_saved_at_the_studys_length_serves_a_source_of_that_length(server, journal, notes):
    journal.complete(["Hi"], {"max_new_tokens": 9, "temperature": 0}, lambda _: [("Hi", Reply("Saved"))])
    table = generate(EndpointGenerator(server.endpoint(), 7), MIXED.slice(0, 2), journal, notes)
    assert (table["response"].to_pylist(), len(server.requests)) == (["Answer to Hi", "Saved"], 1)


def test_a_sources_settings_make_its_answers_stale_and_only_its_prompts_are_planned_and_asked(server, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(f"id,language,prompt\n1,en,{name}\n")

    def run(**settings):
        models = [{"name": "m", "endpoint": {"url": server.url, "model": "mock"}}]
        data = {"questions": ["a.csv", {"path": "b.csv", **settings}]}
        study = load_study(write_study(tmp_path, models=models, data=data, languages=["en"], max_new_tokens=7))
        project, [model] = Project(study, Workspace.at(tmp_path / "results")), study.models
        server.requests.clear()
        planned = estimate(project.partitions(model), GENERATIONS).tokens_written
        is_made = make_partition(project.partitions(model), GENERATIONS) is not None
        return is_made, planned, sorted((request.prompt, request.body["max_tokens"]) for request in server.requests)

    assert run() == (True, 14, [("a", 7), ("b", 7)])
    assert run(answer_pattern="Result: (.+)") == (False, 0, [])
    assert run(max_new_tokens=90) == (True, 90, [("b", 90)])
    assert run(max_new_tokens=90, instruction="{prompt} Sum:") == (True, 90, [("b Sum:", 90)])


def test_a_local_model_is_loaded_once_for_all_lengths(tiny_model, journal, notes, monkeypatch):
    model, loads = local.load_model(tiny_model("llama"), "causal"), []
    monkeypatch.setattr(local, "load_model", lambda *_: loads.append(1) or model)
    table = generate(LocalGenerator(tiny_model("llama"), 4), MIXED, journal, notes)
    asked = [("Hi", 4), ("Hi", 9), ("{x} a {language} Topic:", 2)]
    alone = [reply.text for prompt, length in asked for _, reply in local.answer_prompts(model, [prompt], length)]
    assert table["response"].to_pylist() == alone
    assert (len(loads), len(set(alone))) == (1, 3)


@pytest.mark.parametrize(("own", "place"), [(2048, "in the source's settings"), (None, "at the top of the study")])
def test_the_length_that_leaves_no_room_is_named(tiny_model, journal, notes, own, place):
    rows = questions({"prompt": "Hi", "max_new_tokens": 2}, {"dataset": "sums", "prompt": "Hi", "max_new_tokens": own})
    with pytest.raises(GlottoscopeError, match=f"of sums fits .* 2048 tokens. Lower `max_new_tokens` {place}"):
        generate(LocalGenerator(tiny_model("gpt2"), 2048), rows, journal, notes)
