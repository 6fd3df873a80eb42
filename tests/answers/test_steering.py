"""Steering in a study: its directions, what it shares with the plain model, its mistakes and its manual."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from glottoscope import load_study
from glottoscope.answers.asking import generate
from glottoscope.answers.steps.steered import NO_SENTENCES, read_steering
from glottoscope.errors import GlottoscopeError
from glottoscope.generation import journal as journal_module
from glottoscope.generation.local import generator
from glottoscope.models import loading
from glottoscope.planning.analyses import STEPS
from glottoscope.planning.plan import Plan
from glottoscope.steps.growth import estimate
from glottoscope.steps.inputs import NEEDS_WEIGHTS
from glottoscope.steps.making import make_partition
from glottoscope.steps.task import Task
from glottoscope.workspace.store import read_parquet
from tests.answers.rows import questions
from tests.studies import edit_study, write_csv, write_study
from tests.workspace.counting import project_in

MANUAL = Path(__file__).parents[2] / "docs" / "steering.md"
SPANISH = "¿Cuántos meses hay en un año completo?"
SENTENCES = {
    "en": ["The cat sleeps.", "It rains today.", "We read a book."],
    "de": ["Die Katze schläft.", "Heute regnet es.", "Wir lesen."],
    "es": ["El gato duerme.", "Hoy llueve.", "Leemos un libro."],
    "sr-Latn": ["Mačka spava.", "Danas pada kiša.", "Čitamo knjigu."],
    "zh": ["猫在睡觉。", "今天下雨。", "我们读书。"],
}
ASKED = {"de": "Hotel?", "es": "Hotel?", "en": "Why?", "sr-Latn": "Zašto?", "zh-CN": "为什么？"}
UNSTEERABLE = {"sr": "Зашто?", "zh-TW": "為什麼？", "fi": "Miksi?"}


def write_sentences(folder, sentences):
    (folder / "sentences").mkdir(parents=True, exist_ok=True)
    for code, lines in sentences.items():
        (folder / "sentences" / f"{code}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")


@pytest.fixture
def write(tmp_path, tiny_model):
    def write(entries, family="llama", sentences=SENTENCES, asked=ASKED | UNSTEERABLE, **study):
        write_sentences(tmp_path, sentences)
        write_csv(tmp_path / "q.csv", ("id", "language", "prompt"), [("q", *own) for own in asked.items()])
        models = [{"name": name, "hub": tiny_model(family).location} | own for name, own in entries.items()]
        data = {"sentences": "sentences", "questions": "q.csv"}
        write_study(tmp_path, **{"models": models, "data": data, "max_new_tokens": 8} | study)
        return project_in(tmp_path)

    return write


@pytest.fixture
def asked(monkeypatch):
    """The prompts that reach a model."""
    found, real = [], generator.answer_prompts
    monkeypatch.setattr(
        generator, "answer_prompts", lambda *given, **named: found.extend(given[1]) or real(*given, **named)
    )
    return found


def made(project, name, asset):
    partitions = project.partitions(project.study.model(name))
    for step in (*STEPS[asset].upstream_for(partitions.inputs), STEPS[asset]):
        make_partition(partitions, step)
    return read_parquet(partitions.path(STEPS[asset])).to_pandas()


def answers(project, name):
    return made(project, name, "generations").set_index("prompt_code").response.to_dict()


def test_a_direction_is_the_mean_of_the_embeddings_less_that_of_their_english_translations(write):
    project = write({"steered": {"steer": {}}})
    vectors = made(project, "steered", "embeddings").set_index(["language", "layer", "item_id"]).vector.sort_index()
    directions = made(project, "steered", "directions")
    assert len(directions) == 5 * 3
    for language, layer, vector in directions.itertuples(index=False):
        differences = vectors[language, layer] - vectors["en", layer]
        np.testing.assert_allclose(vector, np.stack(differences).mean(axis=0), atol=1e-4)
        assert vector.any() == (language != "en")


def test_each_entry_has_its_own_answers_and_all_share_the_directions(write, monkeypatch):
    steers = {"steered": {}, "zero": {"strength": 0}, "spanish": {"toward": "spa"}, "random": {"toward": "random"}}
    entries = {name: {"steer": {"strength": 4} | own} for name, own in steers.items()}
    project = write(entries | {"plain": {}, "seeded": entries["random"] | {"seed": 1}})
    loads, load = [], Task.load
    monkeypatch.setattr(Task, "load", lambda task: loads.append(task.name) or load(task))
    steered, plain, zero, spanish = (answers(project, name) for name in ("steered", "plain", "zero", "spanish"))
    random, seeded = answers(project, "random"), answers(project, "seeded")
    assert loads == ["directions"]
    assert steered.keys() == random.keys() == ASKED.keys() and spanish.keys() == plain.keys() == {*ASKED, *UNSTEERABLE}
    assert zero == {code: plain[code] for code in ASKED}
    assert plain["de"] == plain["es"] and steered["de"] != steered["es"] == spanish["es"] == spanish["de"]
    for code in ASKED:
        assert len({own[code] for own in (plain, steered, random, seeded)}) == (1 if code == "en" else 4)

    ours, theirs = (project.partitions(project.study.model(name)) for name in ("steered", "plain"))
    assert ours.stamp(STEPS["generations"]).left_out == {NO_SENTENCES: 3}
    assert ours.stamp(STEPS["generations"]).inputs["steer"] == {"toward": "prompt", "layer": 1, "strength": 4}
    assert set(ours.steps) - set(theirs.steps) == {STEPS["directions"]}
    changed = {step.name for step in theirs.steps if ours.made_from(step) != theirs.made_from(step)}
    assert changed == {"generations", "response_languages", "verdicts"}
    assert not {"steer", "directions", "sentences"} & theirs.made_from(STEPS["generations"]).keys()

    path = ours.path(STEPS["directions"])
    real, drawn = (read_steering(project.inputs(project.study.model(name)), path) for name in ("steered", "random"))
    lengths = [np.linalg.norm(list(own.vectors.values()), axis=1) for own in (real, drawn)]
    np.testing.assert_allclose(*lengths, rtol=1e-5)


def test_only_the_prompts_whose_own_direction_changed_are_asked_again(write, asked, tmp_path):
    before = answers(write({"steered": {"steer": {}}}, max_new_tokens=2, analyses=["answers"]), "steered")
    asked.clear()
    write_sentences(tmp_path, {"fi": ["Kissa.", "Sataa.", "Luemme."], "de": ["Katze.", "Regen.", "Buch."]})
    project = project_in(tmp_path)
    assert estimate(project.partitions(project.study.models[0]), STEPS["generations"]).tokens_written == 2 * 2
    assert answers(project, "steered").keys() == {*before, "fi"}
    assert sorted(prompt.text for prompt in asked) == ["Hotel?", "Miksi?"]
    edit_study(tmp_path, lambda study: study["models"][0]["steer"].update(layer=1, strength=1))
    assert project_in(tmp_path).partitions(project.study.models[0]).stamp(STEPS["generations"])


def test_saved_answers_outlive_the_weights_also_in_another_precision(write, tiny_model, tmp_path, monkeypatch):
    folder = shutil.copytree(tiny_model("llama").location, tmp_path / "weights")
    entries = {"plain": {"hub": str(folder)}, "steered": {"hub": str(folder), "steer": {}}}
    with monkeypatch.context() as on_a_gpu:
        for module in (loading, generator):
            on_a_gpu.setattr(module, "actual_dtype", lambda _: "bfloat16")
        project = write(entries, asked={"de": "Hotel?", "es": "Hotel?"}, max_new_tokens=2)
        before = {name: answers(project, name) for name in entries}
    shutil.rmtree(folder)
    project = write(entries, asked={"de": "Hotel?", "es": "Nuevo?"}, max_new_tokens=2)
    for name, own in before.items():
        assert answers(project, name) == {"de": own["de"]}
        stamp = project.partitions(project.study.model(name)).stamp(STEPS["generations"])
        assert (stamp.left_out, stamp.details["dtype"]) == ({NEEDS_WEIGHTS: 1}, "bfloat16")
    assert not Plan(project).errors
    write_sentences(tmp_path, {"fi": ["Kissa.", "Sataa.", "Luemme."]})
    plan = Plan(project_in(tmp_path))
    assert plan.project.partitions(project.study.model("steered")).stamp(STEPS["generations"])


@pytest.mark.parametrize(
    ("entry", "study", "message"),
    [
        ({"steer": {"layer": 2}}, {}, "Give a `layer` from 1 to 1"),
        ({"steer": {"layer": 0}}, {}, "greater than or equal to 1"),
        ({"steer": {"strength": "inf"}}, {}, "finite"),
        ({"steer": {"toward": "eng"}}, {}, "English has none"),
        ({"steer": {"toward": "promt"}}, {}, "not a language code"),
        ({"steer": {"toward": "zh-TW"}}, {}, "toward zh-Hant, but .* only for de, en, es, sr-Latn, zh"),
        ({"steer": {}}, {"asked": UNSTEERABLE}, "toward fi, sr, zh-Hant, but"),
        ({"steer": {}, "seed": 1}, {}, "`seed` draws"),
        ({"steer": {}}, {"family": "bert"}, "only a decoder"),
        ({"steer": {}}, {"family": "t5"}, "only a decoder"),
        ({"steer": {}}, {"data": {"questions": "q.csv"}}, "no `sentences`"),
        ({"steer": {}}, {"data": {"sentences": "sentences"}}, "no `questions`"),
        ({"steer": {}}, {"languages": ["de", "es"]}, "Add en to `languages`"),
        ({"steer": {}}, {"analyses": ["similarity"]}, "Add `answers`"),
        ({}, {"models": [{"name": "m", "steer": {}, "answers": "q.csv"}]}, "with `hub` only"),
    ],
)
def test_a_mistake_is_found_before_any_model_loads(write, entry, study, message):
    with pytest.raises(GlottoscopeError, match=message):
        plan = Plan(write({"m": entry}, **study))
        plan.check(plan.project.study.models)
        raise GlottoscopeError(plan.errors.get("m", ""))


def test_the_manuals_study_is_valid_and_its_code_gives_our_answer(write, tiny_model, tmp_path, monkeypatch, capsys):
    study, code = re.findall(r"```\w+\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.S)
    (tmp_path / "manual.yaml").write_text(study)
    assert [bool(model.steer) for model in load_study(tmp_path / "manual.yaml").models] == [False, True, True]

    project = write({"plain": {}, "steered": {"steer": {}}}, asked={"es": SPANISH}, max_new_tokens=32)
    plain, steered = (answers(project, name)["es"] for name in ("plain", "steered"))
    monkeypatch.chdir(tmp_path)
    capsys.readouterr()
    exec(code.replace('"HuggingFaceTB/SmolLM2-360M-Instruct", 24', f"{tiny_model('llama').location!r}, 1"), {})
    assert capsys.readouterr().out == f"{steered}\n" != f"{plain}\n"


def test_the_journal_is_read_once_for_all_lengths(tiny_model, journal, notes, monkeypatch):
    table = questions("Hi", "Why?")
    table = table.set_column(table.column_names.index("max_new_tokens"), "max_new_tokens", [[1, 2]])
    reads, read = [], journal_module._read
    monkeypatch.setattr(journal_module, "_read", lambda *given: reads.append(given[0]) or read(*given))
    first, again = (generate(generator.LocalGenerator(tiny_model("llama"), 3), table, journal, notes) for _ in "12")
    assert first == again and reads == [journal.path] * 2
