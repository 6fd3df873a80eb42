"""Models made up from real FLORES sentences each get the figures that they deserve."""

import re

import pytest

from glottoscope import read_table
from tests.saved import json_lines, write_files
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
    "right-in-english": lambda code, _, other: f"{other['en']} The answer is 1945.",
    "thinker": lambda code, _, other: f"<think>{other['en']}" + ("" if code == "fi" else f"</think>{other[code]}"),
}


def write_partial_files(folder, texts):
    """Writes answer files that each lack something, and returns their models."""
    de, en, header = texts["de"], texts["en"], ("id", "language", "prompt", "response", "answers", "is_correct")
    right = [f"{text} The answer is 1945." for text in en[500 : 500 + N]]
    files = {
        "no-prompts": [("de", "", de[at], "", "") for at in range(N)],
        "some-prompts": [("de", de[at] if at < 10 else "", de[at % 5], "", "") for at in range(N)],
        "no-fidelity": [("de", de[at], right[at], "1945", "") for at in range(N)],
        "unrecognised": [("kri", "When?", right[at], "1945", "") for at in range(N)],
        # In German, the tool misses 2 of the 10 right answers that have a gold answer, and calls the other 10 wrong.
        "harsh": [
            (code, "When?", f"<b>{at}</b> Answer: 1945", "1945" * (at < 10), code == "en" or 2 <= at < 10)
            for code in ("de", "en")
            for at in range(N)
        ],
    }
    for name, rows in files.items():
        write_csv(folder / f"{name}.csv", header, [(at % N, *row) for at, row in enumerate(rows)])
    sources = {name: {"path": f"{name}.csv", "dataset": name} for name in files}
    sources["no-fidelity"]["fidelity"] = False

    write_csv(folder / "verdicts.csv", ("id", "language", "is_correct"), [(at, "de", True) for at in range(N)])
    write_csv(folder / "labels.csv", ("id", "language", "detected_language"), [(at, "de", "de") for at in range(N)])
    ends = [("First, 1900 + 45 = 1945. Then we take", "length")] * 3 + [("Answer: 1945. That is", "length")] * 2
    batch = [
        {"custom_id": f"{at}-de", "response": {"body": {"choices": [{"text": text, "finish_reason": reason}]}}}
        for at, (text, reason) in enumerate(ends + [("1945.", "stop")] * 15)
    ]
    write_files(folder, {"batch.jsonl": json_lines(batch)})
    sources |= {"verdicts": "verdicts.csv", "labels": "labels.csv", "batch": "batch.jsonl"}
    return [{"name": name, "answers": [source]} for name, source in sources.items()]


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
        models += write_partial_files(folder, texts)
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
    "terse": {"unclear_share": 1, "n_language_fidelity": 0, "n_script_fidelity": 0, "faithful_accuracy": 1},
    "right-in-english": {"accuracy": 1, "faithful_accuracy": 0.1, "n_faithful_accuracy": 200},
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


@pytest.mark.parametrize(
    ("model", "deserved"),
    {
        "no-prompts": {"echo_share": None, "loop_share": 0, "truncated_share": None, "unfinished_share": None},
        "some-prompts": {"echo_share": 0.5},
        "no-fidelity": {"accuracy": 1, "faithful_accuracy": None, "n_faithful_accuracy": 0},
        "unrecognised": {"accuracy": 1, "faithful_accuracy": None},
        "verdicts": {"accuracy": 1, "faithful_accuracy": None, "echo_share": None, "english_share": None},
        "labels": {"language_fidelity": 1, "echo_share": None, "empty_share": None, "cut_off_share": None},
        "batch": {"truncated_share": 0.25, "unfinished_share": 0.15, "cut_off_share": 0, "accuracy": 0.85},
    }.items(),
)
def test_what_a_file_cannot_show_is_null(workspace, model, deserved):
    (found,) = query(workspace, f"select {', '.join(deserved)} from fidelity_by_model where model = ?", model)
    assert dict(zip(deserved, found, strict=True)) == deserved


def test_imported_verdicts_that_differ_from_ours_are_announced_and_shown(workspace):
    output, report = (workspace.parent / "output.txt").read_text(), (workspace / "report.html").read_text()
    warning = "in 1 language. They differ most in German: 80.0% imported, and 100.0% by the gold answers, of 10 "
    assert output.index(warning) < output.index("same language") and "`rescore: true`" in output
    assert report.index(warning) < report.index("<section")
    shown = re.findall(r"&lt;b&gt;(\d+)&lt;/b&gt; Answer: 1945", report)
    assert sorted(shown) == ["0", "1"]
    assert query(workspace, "select distinct stated_answer from responses where model = 'harsh' and own_verdict") == [
        ("1945",)
    ]


def test_gold_answers_are_advised_only_where_there_are_none(workspace):
    notes = re.findall(r"No accuracy for (.*?) \((.*)", (workspace.parent / "output.txt").read_text())
    is_advised = {model: "add `answers`" in note for models, note in notes for model in models.split(", ")}
    assert (is_advised["no-prompts"], is_advised["labels"]) == (True, False)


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
    assert output.count("were cut off") == 3
    assert re.search(
        "of batch to flores .* \\(up to 15%\\).* counts as wrong. Raise the token limit of the tool", output
    )


def test_every_flores_code_has_a_genus_and_no_creole_that_of_its_words(workspace):
    genera = dict(query(workspace, "select prompt_code, prompt_genus from responses where model = 'every'"))
    assert len(genera) == 204 and all(genera.values())
    assert {genera[f"{code}-Latn"] for code in ("kea", "hat", "pap", "tpi")} == {"Creoles and Pidgins"}
    assert genera["fur-Latn"] == "Romance"


def test_the_profile_gives_no_syntax_distance_from_a_dozen_features(workspace):
    found = dict(query(workspace, "select language, syntax_distance from language_profile where model = 'every'"))
    assert found["bem"] is None and found["hr"] is None
    assert 0.2 < found["sv"] < found["ja"]
