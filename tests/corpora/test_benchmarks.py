"""MGSM, XQuAD, SIB-200 and XCOPA, by their names in the catalogue and by the paths of their published files."""

import csv
import json
from collections import Counter

import pytest

from glottoscope.errors import GlottoscopeError
from glottoscope.steps.estimates import answer_tokens, size_of
from tests.answers.studied import imported, project_of
from tests.saved import json_lines, write_files


@pytest.fixture(autouse=True)
def downloaded(corpora, monkeypatch):
    monkeypatch.setenv("GLOTTOSCOPE_DATA", str(corpora))


def questions(folder, source, **study):
    return project_of(folder, "unused.csv", data={"questions": source}, **study).corpora["questions"].rows().to_pylist()


def test_mgsm_is_asked_as_it_is_written(tmp_path, corpora):
    rows = questions(tmp_path, "mgsm")
    assert len(rows) == 11 * 250
    for row in rows[::50]:
        lines = (corpora / "mgsm" / f"mgsm_{row['prompt_code']}.tsv").read_text(encoding="utf-8").split("\n")
        question, gold = lines[int(row["question_id"])].split("\t")
        assert (row["prompt"], row["gold_answers"], row["instruction"]) == (question.strip(), [gold], None)
    for path in ("mgsm", "mgsm/mgsm_{language}.tsv"):
        assert questions(tmp_path, {"path": str(corpora / path), "max_new_tokens": 1024}) == rows


def test_one_language_brings_english_for_the_judge_and_no_other_file(tmp_path):
    corpus = project_of(tmp_path, "a.csv", data={"questions": "mgsm"}, languages=["sw"], limit=1).corpora["questions"]
    (row,) = corpus.rows().to_pylist()
    assert row["language"] == "sw" and row["english_prompt"].startswith("Janet")
    assert [file.file for file in corpus.files.remote] == ["mgsm/mgsm_en.tsv", "mgsm/mgsm_sw.tsv"]
    assert len(corpus.details()["prompt_languages"]["mgsm"]) == 11


def test_word_problems_that_a_spreadsheet_has_quoted(tmp_path):
    (row,) = questions(write_files(tmp_path, {"en.tsv": '"Say ""1,000""."\t"1,000"\r\n'}), "en.tsv")
    assert (row["prompt"], row["gold_answers"]) == ('Say "1,000".', ["1,000"])


def test_word_problems_that_lost_a_line_are_not_misaligned(tmp_path):
    write_files(tmp_path, {"sums/en.tsv": "One?\t1\nTwo?\t2\n", "sums/de.tsv": "Zwei?\t2\n"})
    with pytest.raises(GlottoscopeError, match=r"aligned by line, but .*de\.tsv has 1 and .*en\.tsv has 2"):
        questions(tmp_path, "sums")


@pytest.mark.parametrize(
    ("own", "study", "expected"),
    [({}, {}, 1024), ({}, {"max_new_tokens": 256}, None), ({"max_new_tokens": 9}, {"max_new_tokens": 256}, 9)],
)
def test_an_answers_length_is_the_sources_then_the_studys_then_the_catalogues(tmp_path, own, study, expected):
    (row,) = questions(tmp_path, {"path": "mgsm", **own}, languages=["en"], limit=1, **study)
    assert row["max_new_tokens"] == expected


def test_xquad_asks_each_question_after_its_passage(tmp_path, corpora):
    def published(code):
        articles = json.loads((corpora / "xquad" / f"xquad.{code}.json").read_text(encoding="utf-8"))["data"]
        return [(own["context"].strip(), qa) for one in articles for own in one["paragraphs"] for qa in own["qas"]]

    rows = questions(tmp_path, "xquad", languages=["th"])
    assert len(rows) == 1190
    for row, (passage, qa), (english, same) in zip(rows, published("th"), published("en"), strict=True):
        assert (row["question_id"], row["context"]) == (qa["id"], passage)
        assert row["prompt"] == f"{passage}\n\n{qa['question'].strip()}"
        assert row["english_prompt"] == f"{english}\n\n{same['question'].strip()}"
        assert row["gold_answers"][0] == qa["answers"][0]["text"].strip()
    assert questions(tmp_path, {"path": str(corpora / "xquad"), "max_new_tokens": 256}, languages=["th"]) == rows


def test_any_limit_has_sib200s_topics_in_proportion(tmp_path, corpora):
    with (corpora / "sib200" / "deu_Latn" / "test.tsv").open(encoding="utf-8") as file:
        published = {row["index_id"]: row for row in csv.DictReader(file, delimiter="\t")}
    rows = questions(tmp_path, "sib200", languages=["de"])
    assert {row["question_id"]: row["prompt"] for row in rows} == {
        name: row["text"].strip() for name, row in published.items()
    }
    assert all(topic in rows[0]["instruction"] for topic in rows[0]["choices"])
    totals = Counter(row["category"] for row in published.values())
    for limit in range(1, 205):
        counts = Counter(row["gold_answers"][0] for row in rows[:limit])
        assert all(abs(counts[topic] - limit * total / 204) < 1 for topic, total in totals.items())


@pytest.mark.parametrize("data", [{}, {"questions": "sib200"}])
def test_the_released_answers_are_to_the_same_questions_under_a_limit(tmp_path, data):
    first = [row["question_id"] for row in questions(tmp_path, "sib200", languages=["de"])[:20]]
    study = {"languages": ["sw", "zh"], "limit": 20}
    asked = [(own["dataset"], own["prompt_code"], own["question_id"]) for own in questions(tmp_path, "sib200", **study)]
    assert asked == [("sib200", code, name) for code in ("swh-Latn", "zho-Hans", "zho-Hant") for name in first]
    assert imported(tmp_path, "sib200-gpt-4", "dataset prompt_code question_id", data=data, **study) == asked


def test_sib200_by_its_path(tmp_path, corpora):
    columns = {"id": "index_id", "prompt": "text", "gold": "category"}
    source = {"path": str(corpora / "sib200/{language}/test.tsv"), "columns": columns, "stratify": True}
    ours, theirs = (questions(tmp_path, own, languages=["am"], limit=9) for own in (source, "sib200"))
    for name in ("dataset", "question_id", "prompt", "gold_answers"):
        assert [row[name] for row in ours] == [row[name] for row in theirs]
    with pytest.raises(GlottoscopeError, match=r"as in data/\{language\}/test.tsv"):
        questions(tmp_path, source | {"path": str(corpora / "sib200")})


def test_xcopa_shows_its_alternatives(tmp_path, corpora):
    columns = {"id": "idx", "choices": ["choice1", "choice2"], "gold_index": "label"}
    path = str(corpora / "xcopa/{language}/test.{language}.jsonl")
    rows = questions(tmp_path, {"path": path, "prompt": "{premise} ({question})", "columns": columns}, languages=["et"])
    published = map(json.loads, (corpora / "xcopa/et/test.et.jsonl").read_text(encoding="utf-8").splitlines())
    for row, own in zip(rows, published, strict=True):
        premise, first, second = (own[name].strip() for name in ("premise", "choice1", "choice2"))
        assert row["prompt"] == f"{premise} ({own['question']})\nA. {first}\nB. {second}"
        assert (row["dataset"], row["gold_answers"]) == ("xcopa", [(first, second)[own["label"]]])


@pytest.mark.parametrize(
    ("settings", "columns", "message"),
    [
        ({}, {}, r"Add `choices: \[choice1, choice2\]`"),
        ({}, {"prompt": "premise", "gold": "label"}, "the model would not see them"),
        ({"choices": ["0", "1"]}, {"prompt": "premise", "gold": "label"}, "the model would not see them"),
        ({"prompt": "{premise}"}, {}, "the model would not see them"),
        ({"prompt": "{premise} {choice1}"}, {}, "the model would not see them"),
        ({"prompt": "{premise} {choice1}"}, {"choices": ["choice1", "choice2"]}, "only some of the choices"),
        ({}, {"choices": ["choice1", "choice2"], "gold_index": "label"}, "would not see premise"),
        ({}, {"prompt": "premise", "choices": ["choice1", "choice2"], "gold": "label"}, "as gold_index"),
        ({}, {"prompt": "premise", "choices": ["choice1", "choice2"], "gold_number": "label"}, "none of the 2"),
    ],
)
def test_xcopa_does_not_pass_without_its_parts(tmp_path, corpora, settings, columns, message):
    source = {"path": str(corpora / "xcopa/it"), "language": "it", "columns": {"id": "idx"} | columns, **settings}
    with pytest.raises(GlottoscopeError, match=message):
        questions(tmp_path, source)


def test_a_dry_run_counts_every_set_that_is_still_to_be_downloaded(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOTTOSCOPE_DATA", str(tmp_path / "empty"))
    write_files(tmp_path, {"de.csv": "id,prompt\n1,Wo?\n"})
    project = project_of(
        tmp_path, "a.csv", data={"questions": ["mgsm", "sib200", "de.csv"]}, languages=["de"], limit=10
    )
    assert size_of(project.inputs(project.study.models[0]), "questions").items == 21
    assert answer_tokens(project) == 10 * 1024 + 10 * 64 + 256


@pytest.mark.parametrize(
    ("name", "task", "settings"),
    [("mgsm", "mgsm_direct", {"dataset": "mgsm"}), ("xquad", "xquad", {"columns": {"id": "id"}})],
)
def test_the_harnesss_answers_join_the_catalogues_questions(tmp_path, name, task, settings):
    asked = questions(tmp_path, name, languages=["de"], limit=3)
    samples = []
    for at, row in enumerate(asked):
        doc = {"id": row["question_id"], "context": row["context"], "question": row["prompt"].rpartition("\n")[2]}
        arguments = [[f"Kontext: {doc['context']} Frage: {doc['question']}", {}]]
        samples.append({"doc_id": at, "doc": doc, "arguments": arguments, "resps": [["So."]], "exact_match": 0})
    write_files(tmp_path, {f"out/samples_{task}_de_2025-01-01T00-00-00.jsonl": json_lines(samples)})
    found = imported(
        tmp_path,
        {"path": "out", **settings},
        "dataset question_id prompt",
        data={"questions": name},
        languages=["de"],
        limit=3,
    )
    assert found == [(name, row["question_id"], row["prompt"]) for row in asked]
