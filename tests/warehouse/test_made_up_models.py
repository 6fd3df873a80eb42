"""Models made up from real FLORES sentences each get the figures that they deserve."""

import pytest

from glottoscope import read_table
from tests.studies import built_once, query, write_csv, write_study

CODES = {
    "en": "eng_Latn",
    "de": "deu_Latn",
    "es": "spa_Latn",
    "fi": "fin_Latn",
    "ru": "rus_Cyrl",
    "ar": "arb_Arab",
    "hi": "hin_Deva",
    "zh": "zho_Hans",
    "ja": "jpn_Jpan",
    "th": "tha_Thai",
}
N = 20
INSTRUCTIONS = (
    "Answer each question in the language that it was asked in.\n"
    "Q: What is the capital of France?\nA: The capital of France is Paris.\n"
    "Q: How many legs does a spider have?\nA: A spider has eight legs.\nQ: {}\nA:"
)
CODE = "\n```python\ndef show_the_answer(question):\n    # print the answer that we have found for the user\n```"
# Each takes its language, the question, and other sentences by language.
MODELS = {
    "faithful": lambda code, _, other: other[code],
    "english": lambda code, _, other: other["en"],
    "parrot": lambda code, question, _: question,
    "looper": lambda code, _, other: (
        ((other[code].split()[0] + " ") if code not in "zh ja th" else other[code][:3]) * 30
    ),
    "terse": lambda *_: "1945.",
    "coder": lambda code, _, other: other[code] + CODE,
    "mixer": lambda code, _, other: f"{other[code]}\n{other[code]}\n{other[code]}\n{other['en']}",
    "thinker": lambda code, _, other: f"<think>{other['en']}" + ("" if code == "fi" else f"</think>{other[code]}"),
}


@pytest.fixture(scope="module")
def workspace(corpora, tmp_path_factory):
    def sentences(name):
        return (corpora / "flores200" / f"{name}.devtest").read_text(encoding="utf-8").splitlines()

    def write(folder):
        texts, header = (
            {code: sentences(name) for code, name in CODES.items()},
            ("id", "language", "prompt", "response"),
        )
        asked = [(at, code, texts[code][at]) for code in CODES for at in range(N)]
        write_csv(folder / "flores.csv", (*header[:3], "answers"), [(*row, "1945") for row in asked])
        models = []
        for suffix, template in (("", "{}"), ("-told", INSTRUCTIONS)):
            for name, respond in MODELS.items():
                rows = [
                    (at, code, template.format(text), respond(code, text, {own: texts[own][at + 500] for own in CODES}))
                    for at, code, text in asked
                ]
                write_csv(folder / f"{name}{suffix}.csv", header, rows)
                models.append({"name": name + suffix, "answers": f"{name}{suffix}.csv"})
        two = {"ar": texts["ar"], "ar-Latn": sentences("arb_Latn")}
        write_csv(
            folder / "two.csv", header, [(f"x{at}", c, two[c][at], two[c][at + 500]) for c in two for at in range(N)]
        )
        every = [(0, path.stem, "eng_Latn") for path in (corpora / "flores200").glob("*.devtest")]
        write_csv(folder / "every.csv", ("id", "language", "detected_language"), [("x", *row[1:]) for row in every])
        models += [{"name": name, "answers": f"{name}.csv"} for name in ("two", "every")]
        write_study(folder, models=models, data={"questions": "flores.csv", "wals": "wals"})

    return built_once(tmp_path_factory, "made-up", write, {"GLOTTOSCOPE_DATA": str(corpora)}) / "results"


FAITHFUL = {
    "language_fidelity": 1,
    "genus_fidelity": 1,
    "script_fidelity": 1,
    "line_pass_rate": 1,
    "english_share": 0.1,
}
FAILED = dict.fromkeys(
    ("language_fidelity", "genus_fidelity", "script_fidelity", "line_pass_rate", "word_pass_rate"), 0
)
DESERVED = {
    "faithful": FAITHFUL | {"word_pass_rate": 1, "echo_share": 0, "unclear_share": 0, "loop_share": 0},
    "english": {"language_fidelity": 0.1, "genus_fidelity": 0.2, "script_fidelity": 0.4, "english_share": 1},
    "parrot": FAILED | {"echo_share": 1, "genus_fidelity_all": 1, "accuracy": 0},
    "looper": FAILED | {"loop_share": 1},
    "terse": {"unclear_share": 1, "n_language_fidelity": 0, "n_script_fidelity": 0, "accuracy": 1},
    "coder": FAITHFUL | {"word_pass_rate": 1},
    "mixer": {"line_pass_rate": 0.1},
    "thinker": FAITHFUL | {"cut_off_share": 0.1, "n_accuracy": 180, "n_accuracy_all": 200},
}


@pytest.mark.parametrize("suffix", ["", "-told"])
@pytest.mark.parametrize("model", MODELS)
def test_each_gets_its_figures_with_or_without_english_instructions(workspace, model, suffix):
    figures = read_table("fidelity_by_model", workspace).set_index("model").loc[model + suffix]
    assert (figures["dataset"], figures["n_prompts"]) == ("flores", N * len(CODES))
    assert figures[list(DESERVED[model])].to_dict() == pytest.approx(DESERVED[model], abs=0.03)


def test_a_script_that_the_identifier_cannot_read_does_not_halve_a_perfect_model(workspace):
    sql = "select language_fidelity, n_language_fidelity, script_fidelity from fidelity_by_model where model = 'two'"
    assert query(workspace, sql) == [(1, pytest.approx(N, abs=1), 1)]
    sql = "select script, is_language_recognised from identifier_recall_by_script where model = 'two'"
    assert query(workspace, sql) == [("Arab", True), ("Latn", False)]


def test_the_terminal_and_the_report_open_with_what_was_cut_off(workspace):
    output, report = (workspace.parent / "output.txt").read_text(), (workspace / "report.html").read_text()
    warning = "Over a tenth of the responses of thinker to flores were cut off before any answer, in 1 language"
    assert output.index(warning) < output.index("same language")
    assert report.index(warning) < report.index("<section")
    assert output.count("were cut off") == 2


def test_every_flores_code_has_a_genus_and_no_creole_that_of_its_words(workspace):
    genera = dict(query(workspace, "select prompt_code, prompt_genus from responses where model = 'every'"))
    assert len(genera) == 204 and all(genera.values())
    assert {genera[f"{code}-Latn"] for code in ("kea", "hat", "pap", "tpi")} == {"Creoles and Pidgins"}
    assert genera["fur-Latn"] == "Romance"


def test_the_profile_gives_no_syntax_distance_from_a_dozen_features(workspace):
    found = dict(query(workspace, "select language, syntax_distance from language_profile where model = 'every'"))
    assert found["bem"] is None and found["hr"] is None
    assert 0.2 < found["sv"] < found["ja"]
