"""Other weights behind an unchanged address."""

import pytest

from glottoscope.answers.asking import generate
from glottoscope.answers.grading.judges import EndpointJudge
from glottoscope.errors import GlottoscopeError
from glottoscope.generation.served.endpoint import EndpointGenerator
from glottoscope.generation.served_models import ServedModel
from glottoscope.notes import Notes
from tests.answers.mock_server import completion
from tests.answers.rows import questions


@pytest.fixture
def ask(server, journal):
    def run(name, *rows, journal=journal):
        notes = Notes()
        server.respond = lambda _: completion(f"By {name}", model=name)
        table = generate(EndpointGenerator(server.endpoint(), 7), questions(*rows), journal, notes)
        return set(table["response"].to_pylist()), notes.details.get("served_model")

    return run


@pytest.mark.parametrize("added", ["b", {"prompt": "b", "dataset": "first", "max_new_tokens": 9}])
def test_a_new_model_stops_the_run_and_both_ways_out_work(ask, journal, tmp_path, added):
    assert ask("old", "a") == ({"By old"}, "old")
    with pytest.raises(GlottoscopeError, match=r"answers as 'new'.*from 'old'.*serve the earlier.*`--force`"):
        ask("new", added, "a")
    assert ask("old", added, "a") == ({"By old"}, "old")
    with journal.asking_again(tmp_path / "forced.jsonl", True) as fresh:
        ask("new", added, "a", journal=fresh)
    assert ask("new", added, "a", "c") == ({"By new"}, "new")


def test_a_change_in_the_middle_of_a_run(server, journal, notes, ask):
    server.respond = lambda request: (
        completion("By old", model="old") if request.prompt < "c" else completion("", model="new")
    )
    with pytest.raises(GlottoscopeError, match="answers as 'new'"):
        generate(EndpointGenerator(server.endpoint(concurrency=1), 7), questions(*"abcde"), journal, notes)
    assert server.prompts == list("abc")
    assert ask("old", *"abcde") == ({"By old"}, "old")


def test_replies_of_two_models_that_were_saved_apart_are_not_put_together(ask, server):
    ask("old", "a")
    ask("new", "b")
    with pytest.raises(GlottoscopeError, match=r"two models, 'old' and 'new'.*`revision`"):
        ask("new", "a", "b", "c")
    assert server.prompts == ["a", "b"]


def test_replies_that_name_no_model_agree_with_all(ask):
    assert ask(None, "a") == ({"By None"}, None)
    assert ask("new", "a", "b")[1] == ask("", "a", "b", "c")[1] == "new"


def test_a_judge_must_be_the_model_that_sat_the_exam(server, journal, notes):
    judge, served = EndpointJudge(server.endpoint()), ServedModel(notes, is_judge=True)
    server.respond = lambda request: completion("Yes", model="old" if request.prompt == "exam" else "new")
    served.complete(journal, ["exam"], judge.settings(), judge.answer)
    with pytest.raises(GlottoscopeError, match="give `judge` a new `revision`"):
        served.complete(journal, ["verdict"], judge.settings(), judge.answer)
    assert (notes.details, journal.saved(["verdict"], judge.settings(), 0)) == ({"served_judge": "old"}, {})


@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("Qwen/Qwen2.5-7B@main", "Qwen/Qwen2.5-7B@main"),
        ("llama3.1:8b", "llama3.1:8b"),
        ("/home/ada/run-1/model.gguf", "model.gguf"),
        ("C:\\Users\\ada\\model.gguf", "model.gguf"),
        ("https://gpu.example.org/models/llama/", "llama"),
        ("https://ada:secret@gpu.example.org:8443", "[address]"),
        ("llama@gpu.example.org:8000", "llama@[address]"),
        ("llama@127.0.0.1", "llama@[address]"),
    ],
)
def test_no_folder_or_address_is_published_with_the_name(ask, name, published):
    assert ask(name, "a")[1] == published


def test_files_of_one_name_in_two_folders_are_two_models(ask):
    ask("/run-1/model.gguf", "a")
    with pytest.raises(GlottoscopeError, match="run-2"):
        ask("/run-2/model.gguf", "a", "b")
