import pyarrow as pa
import pytest

from glottoscope import GlottoscopeError, load_study
from glottoscope.generation.templates import in_template
from glottoscope.planning.project import Project
from glottoscope.study import PRESETS
from glottoscope.workspace.layout import Workspace

MODEL = "models:\n  - {name: a, hub: b}\n"


def load(tmp_path, text):
    (tmp_path / "study.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_study(tmp_path / "study.yaml")


def test_defaults(tmp_path):
    study = load(tmp_path, MODEL)
    assert (study.data.wals, study.max_new_tokens, study.thresholds) == ("wals", 256, (20, 50, 100))
    assert (study.languages, study.limit.words, study.identifier, study.schedule) == (
        None,
        None,
        "cld2",
        "0 2 * * *",
    )


def test_yaml_does_not_turn_text_into_other_things(tmp_path):
    text = "\ufeffmodels:\r\n- {name: 1.10, hub: x, revision: 0123e45}\r\nlanguages: [no, nan, NA, ZH_tw]\r\njudge:\r\n"
    study = load(tmp_path, text)
    assert study.languages == ("no", "nan", "na", "zh-TW")
    assert (study.models[0].name, study.models[0].revision, study.judge) == ("1.10", "0123e45", None)


def test_numbers_and_booleans_keep_their_types_under_options_and_tags(tmp_path):
    options = "{top_p: 0.9, n_probs: 3, think: false, stop: [END, '7'], deep: {on: True, off: null}}"
    tags = "{step: 500, rate: 1e-5, lang: no, id: 007, quoted: '5', done: true}"
    [model] = load(tmp_path, f"models: [{{name: a, hub: b, options: {options}, tags: {tags}}}]").models
    deep = {"on": True, "off": None}
    assert repr(model.options) == repr({"top_p": 0.9, "n_probs": 3, "think": False, "stop": ["END", "7"], "deep": deep})
    assert repr(model.tags) == repr({"step": 500, "rate": 1e-5, "lang": "no", "id": "007", "quoted": "5", "done": True})


def test_a_template_fills_in_only_its_own_two_places():
    questions = pa.table({"prompt_code": ["de", "zh-TW"], "prompt": ["Was ist {language}?", "誰？"]})
    asked = in_template(questions, 'Reply in {language} as {"answer": ...}. {prompt}')["prompt"]
    assert asked.to_pylist() == [
        'Reply in German as {"answer": ...}. Was ist {language}?',
        'Reply in Chinese (Traditional) as {"answer": ...}. 誰？',
    ]


def test_limit_is_one_number_or_one_per_data_set(tmp_path):
    assert set(load(tmp_path, MODEL + "limit: 7").limit.model_dump().values()) == {7}
    limit = load(tmp_path, MODEL + "limit: {sentences: 7}").limit
    assert (limit.sentences, limit.words) == (7, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "models: this key is required"),
        (MODEL + "treshold: 3", r"line 3: unknown key `treshold`. Did you mean `thresholds`\?"),
        (MODEL + "data: {word: x}", "line 3: data: unknown key `word`"),
        (MODEL + "languages: [en, xx]", r"line 3: languages\[1\]: 'xx' is not a language code"),
        (MODEL + "limit: 0", "line 3: limit: give a whole number above 0"),
        (MODEL + "dtype: float16", "line 3: dtype"),
        (MODEL + "schedule: nightly", "line 3: schedule.*cron"),
        (MODEL + "limit: 1\nlimit: 2", "line 4: `limit` is given twice"),
        (MODEL + "  - {name: A, hub: c}", "two models are named a"),
        (MODEL + "  - {name: c}", r"line 3: models\[1\]: give exactly one of"),
        (MODEL + "data: [", "line 3"),
        ("models: [{name: a, hub: b, random_init: true}]", r"Did you mean `untrained`\?"),
        ("models: [{name: a, hub: b, template: Answer.}]", "must hold {prompt}"),
        ("models: [{name: a, hub: b, template: '{lang}: {prompt}'}]", "{lang} would be sent as it is"),
        ("models: [{name: a, hub: b, system: 'Use {language}.'}]", "only under `template`"),
        ("models: [{name: a, hub: b, options: {enable_thinking: no}}]", "write true or false"),
        ("models: [{name: a, hub: b, options: {temperature: 1}}]", "Put it beside `options`"),
        ("models: [{name: a, hub: b, seed: 1}]", "a `temperature` or"),
        ("models: [{name: a, answers: b, system: Hi}]", "are not asked"),
        ("models: [{name: a, answers: b, revision: v1}]", "`hub` or `endpoint` only"),
        ("models: [gpt2]", "expected `key: value` pairs"),
        ("models: [{name: a, endpoint: {url: 'http://me:secret@host/v1', model: m}}]", "no password"),
        ("models: [{name: a, endpoint: {url: 'http://h/v1', model: m, key_env: sk-secret}}]", "not the key"),
        ("models: []\n# é".encode("latin-1"), "line 2: this is not UTF-8"),
        pytest.param(MODEL + "#" * 2**20, "larger than the limit", id="large"),
        pytest.param("models: " + "[" * 5000, "study.yaml", id="deep"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, message):
    with pytest.raises(GlottoscopeError, match=message) as error:
        load(tmp_path, text)
    assert "study.yaml" in str(error.value)
    assert "secret" not in str(error.value)


@pytest.mark.parametrize("name", ["../up", "a/b", "..", ".hidden", "a b", "a'b", "a*", "a\\\\b", "a\\n", "x" * 101])
def test_a_name_cannot_leave_its_folder(tmp_path, name):
    with pytest.raises(GlottoscopeError, match="cannot be a model's name"):
        load(tmp_path, f'models: [{{name: "{name}", hub: b}}]')


@pytest.mark.parametrize("preset", sorted(PRESETS.glob("*.yaml")), ids=lambda path: path.stem)
def test_presets_name_only_data_that_the_catalogue_has(tmp_path, preset):
    project = Project(load_study(preset), Workspace.at(tmp_path))
    named = [corpus.files for corpus in project.corpora.values()]
    named += [files for model in project.study.models for files in project.inputs(model).answer_files]
    assert {files.origin for files in named} == {"starter" if preset.stem == "starter" else "catalogue"}


def test_apertus_is_ready_to_switch_on(tmp_path):
    text = (PRESETS / "genus-paper.yaml").read_text().replace("# - {name", "- {name").replace("# judge:", "judge:")
    study = load(tmp_path, text)
    assert (study.models[-1].name, study.identifier, study.judge.min_exam_score) == (
        "apertus-8b",
        "glotlid-v2",
        0.85,
    )
