"""A force gives new replies only, says when it resumes, and leaves other entries' replies alone."""

import pytest

from glottoscope import GlottoscopeError
from glottoscope.planning.analyses import STEPS
from glottoscope.planning.forcing import end_forcing, left_to_force, preview_force
from glottoscope.planning.project import Project
from glottoscope.steps import making
from glottoscope.steps.growth import estimate
from glottoscope.steps.making import make_partition
from tests.answers.mock_server import MockServer, completion, failure
from tests.studies import contents, edit_study, write_study
from tests.workspace.counting import Count, Killed, counting, make, partitions_in, project_in, rows

GENERATIONS = STEPS["generations"]
QUESTIONS = {"data": {"questions": "starter"}, "languages": ["en"]}


def answers(folder, name="m"):
    return sorted(rows(folder, "generations", name)["response"])


def force(folder, name="m"):
    make(folder, ["generations"], [name], models=[name])


@pytest.fixture
def interrupted(tmp_path, caplog):
    """The server of a model whose force failed at the 7th of 10 prompts. It now has other weights."""
    with MockServer(lambda _: completion("first")) as server:
        entry = {"name": "m", "endpoint": {"url": server.url, "model": "mock", "concurrency": 1}}
        write_study(tmp_path, models=[entry], limit=10, **QUESTIONS)
        make(tmp_path, ["generations"])
        server.respond = lambda _: completion("second") if len(server.requests) <= 16 else failure(401)
        with pytest.raises(GlottoscopeError, match="401"):
            force(tmp_path)
        assert "Force it again to go on" in caplog.text
        server.respond, server.requests = lambda _: completion("third"), []
        yield server


def promised(folder):
    """Returns the number of prompts that a dry run of a force would ask."""
    own, before = project_in(folder, for_writing=False), contents(folder)
    project, model = Project(own.study, own.workspace, ["m"]), own.study.model("m")
    assert preview_force(project.partitions(model), [GENERATIONS]) == [GENERATIONS]
    written = estimate(project.partitions(model), GENERATIONS).tokens_written
    assert contents(folder) == before
    return written / project.study.max_new_tokens


@pytest.mark.parametrize(
    "run_plainly",
    [end_forcing, lambda partitions: make_partition(partitions, GENERATIONS)],
    ids=["cli", "ui"],
)
def test_a_plain_run_gives_an_interrupted_force_up(tmp_path, interrupted, caplog, run_plainly):
    run_plainly(partitions_in(tmp_path))
    assert answers(tmp_path) == ["first"] * 10 and "is given up (replies: 6)" in caplog.text
    assert promised(tmp_path) == 10
    force(tmp_path)
    assert (answers(tmp_path), len(interrupted.requests)) == (["third"] * 10, 10)
    assert "resumes" not in caplog.text


def test_a_force_that_resumes_says_so_and_how_to_begin_afresh(tmp_path, interrupted, caplog):
    assert promised(tmp_path) == 4
    force(tmp_path)
    assert (answers(tmp_path), len(interrupted.requests)) == (["second"] * 6 + ["third"] * 4, 4)
    said = [text for text in caplog.messages if "resumes an interrupted force" in text]
    assert len(said) == 2 and all("6 replies" in text and "To begin afresh" in text for text in said)
    caplog.clear()
    force(tmp_path)
    assert answers(tmp_path) == ["third"] * 10 and "resumes" not in caplog.text


def test_a_force_under_other_conditions_takes_nothing_from_an_interrupted_one(tmp_path, interrupted, caplog):
    edit_study(tmp_path, lambda study: study["models"][0].update(system="Be brief."))
    force(tmp_path)
    edit_study(tmp_path, lambda study: (study["models"][0].pop("system"), study.update(limit=9)))
    make(tmp_path, ["generations"])
    assert answers(tmp_path) == ["first"] * 9 and "resumes" not in caplog.text


def test_forced_replies_are_in_the_journal_before_their_result_is_current(tmp_path, interrupted, monkeypatch):
    """Otherwise a kill between the two would bring the old replies back at the next growth."""
    seen, make_current = [], making.make_current

    def look_first(*arguments):
        seen.append((tmp_path / "results/journals/model=m/generations.jsonl").read_text().count("third"))
        return make_current(*arguments)

    monkeypatch.setattr(making, "make_current", look_first)
    force(tmp_path)
    assert seen == [4]


@pytest.mark.parametrize(
    "other", [{"template": "Answer: {prompt}"}, {"template": "{prompt}"}, {"system": "Be brief."}, {"seed": 1}]
)
def test_forcing_one_entry_leaves_the_replies_of_another_on_the_same_server(tmp_path, other):
    with MockServer(lambda _: completion("old")) as server:
        entry = {"revision": "v1", "endpoint": {"url": server.url, "model": "mock"}}
        write_study(tmp_path, models=[{"name": "twin"} | entry | other, {"name": "m"} | entry], limit=3, **QUESTIONS)
        make(tmp_path, ["generations"])
        server.respond = lambda _: completion("new")
        force(tmp_path)
        edit_study(tmp_path, lambda study: study.update(limit=4))
        make(tmp_path, ["generations"])
    assert (answers(tmp_path), answers(tmp_path, "twin")) == (["new"] * 4, ["new", "old", "old", "old"])


def test_forcing_one_entry_leaves_the_replies_of_another_with_the_same_weights(tmp_path, tiny_model):
    entry = {"hub": tiny_model("llama").location}
    models = [{"name": "m"} | entry, {"name": "twin", "template": "Answer: {prompt}"} | entry]
    write_study(tmp_path, models=models, limit=3, max_new_tokens=2, **QUESTIONS)
    make(tmp_path, ["generations"])
    force(tmp_path)
    edit_study(tmp_path, lambda study: study.update(limit=2))
    with counting() as count:
        assert len(make(tmp_path, ["generations"])) == 2
    assert count == Count()


@pytest.mark.parametrize(("is_given_up", "n_texts"), [(False, 2), (True, 4)])
def test_the_finished_languages_of_a_forced_pass_are_resumed_or_given_up(
    tmp_path, tiny_model, caplog, is_given_up, n_texts
):
    models = [{"name": "m", "hub": tiny_model("bert").location}]
    write_study(tmp_path, models=models, data={"words": "starter"}, languages=["en", "es"], limit=2)
    make(tmp_path, ["embeddings"])
    with counting(kill_at_pass=1), pytest.raises(Killed):
        make(tmp_path, ["embeddings"], ["m"])
    if is_given_up:
        end_forcing(partitions_in(tmp_path))
    with counting() as count:
        make(tmp_path, ["embeddings"], ["m"])
    assert (count.texts, "resumes an interrupted force" in caplog.text) == (n_texts, not is_given_up)


def test_a_dry_run_leaves_out_the_steps_that_an_interrupted_force_has_finished(tmp_path, interrupted, caplog):
    steps = [GENERATIONS, STEPS["response_languages"]]
    left_to_force(partitions_in(tmp_path), steps)
    force(tmp_path)
    assert preview_force(partitions_in(tmp_path, for_writing=False), steps) == steps[1:]
    assert "keeps what that made: generations. To begin afresh" in caplog.text
