"""Sources with settings, and the ways in which answers could be scored against the wrong thing."""

import csv
import json
import re
from unittest.mock import Mock

import pandas as pd
import pytest

from glottoscope.answers.grading.verdict_words import read_verdict
from glottoscope.answers.steps import importing
from glottoscope.corpora.cells import listed_answers
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.planning.analyses import STEPS
from glottoscope.planning.plan import Plan
from glottoscope.steps.making import make_partition
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.store import read_parquet
from orchestration.cli.reading_summary import describe_reading
from tests.answers.studied import imported, project_of
from tests.saved import as_text, write_files
from tests.studies import STARTER

GEO = "id,language,prompt,gold\n1,en,Where is Bonn?,Germany\n2,en,Where is Oslo?,Norway\n"
SUMS = "id,language,prompt,gold\n1,en,What is two and two?,4\n2,en,What is six and one?,7\n"


def verdicts(folder, answers, **study):
    project = project_of(folder, answers, **study)
    project.workspace.create()
    for name in ("generations", "response_languages", "verdicts"):
        make_partition(project.partitions(project.study.models[0]), STEPS[name])
    return read_parquet(project.partitions(project.study.models[0]).path(STEPS["verdicts"]))["is_correct"].to_pylist()


def test_a_file_with_gold_answers_is_parsed_once_and_no_copy_of_it_stays(tmp_path, monkeypatch):
    write_files(tmp_path, {"a.csv": "id,language,context,prompt,gold,response\n1,en,It is Rome.,Where?,Rome,Rome\n"})
    monkeypatch.setattr(importing, "read_answers", reader := Mock(wraps=importing.read_answers))
    assert verdicts(tmp_path, "a.csv") == [True]
    assert reader.call_count == 1 and not list((tmp_path / "results" / "cache" / "answers").iterdir())


@pytest.mark.parametrize("owner", ["questions", "answers"])
def test_without_fidelity_only_the_response_is_identified_and_a_change_of_mind_is_seen(tmp_path, owner):
    write_files(tmp_path, {"geo.csv": GEO, "a.csv": "id,language,response\n1,en,It is in the west of Germany.\n"})
    found = {}
    for has_fidelity in (False, True):
        sources = {"questions": {"path": "geo.csv"}, "answers": {"path": "a.csv"}}
        sources[owner]["fidelity"] = has_fidelity
        assert verdicts(tmp_path, sources["answers"], data={"questions": sources["questions"]}) == [True]
        rows = read_parquet(Workspace.at(tmp_path / "results").partition("response_languages", "m"))
        names = ["kind", "response_language", "is_prompt_checked", "line_languages", "has_english_word"]
        found[has_fidelity] = tuple(rows[name][0].as_py() for name in names)
    assert found == {False: ("answer", "en", False, [], None), True: ("answer", "en", True, [["en"]], True)}


def test_a_folder_with_a_table_per_language_and_its_own_column_names(tmp_path):
    table = "index_id,id,text,GPT-4,category\n7,x,Wer gewann?,Sports,sports\n"
    write_files(tmp_path, {"out/deu_Latn.csv": table, "out/zho_Hant.csv": table, "out/scores.csv": "a,b\n"})
    columns = {"id": "index_id", "prompt": "text", "response": "gpt-4", "gold": "category"}
    source = {"path": "out", "dataset": "topics", "columns": columns, "choices": ["sports", "war"], "fidelity": False}
    notes = Notes()
    assert imported(
        tmp_path, source, "dataset prompt_code question_id prompt response gold_answers choices", notes
    ) == [
        ("topics", code, "7", "Wer gewann?", "Sports", ["sports"], ["sports", "war"])
        for code in ("deu-Latn", "zho-Hant")
    ]
    found = [notes.details[key] for key in ("columns_ignored", "files_ignored", "without_fidelity")]
    assert found == [["id"], ["scores.csv"], ["topics"]]


def test_a_files_own_gold_and_choices_score_it_and_a_changed_setting_counts(tmp_path):
    rows = "id,language,response,gold\n1,en,It is war.,war\n2,en,Sports or war.,war\n3,en,It is sports.,war\n"
    write_files(tmp_path, {"a.csv": rows})
    assert verdicts(tmp_path, "a.csv") == [True, True, False]
    assert verdicts(tmp_path, {"path": "a.csv", "choices": ["sports", "war"]}) == [True, False, False]


def test_the_studys_gold_comes_before_a_files(tmp_path):
    write_files(tmp_path, {"geo.csv": GEO, "a.csv": "id,language,response,gold\n1,en,Peru,Peru\n2,en,Norway,\n"})
    assert verdicts(tmp_path, "a.csv", data={"questions": "geo.csv"}) == [False, True]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"columns": {"response": "outptu"}}, "gives outptu for response, but there is no such column. There are id"),
        ({"columns": {"respnse": "output"}}, r"line \d+: models\[0\].answers\[0\]: `columns` cannot name 'respnse'"),
        ({"columns": {"response": "output", "gold": "output"}}, "one column for two things"),
        ({"columns": ["output"]}, "give pairs"),
        ({"fidelty": False}, "Did you mean `fidelity`"),
        ({"filter": "none"}, "is a table, to which `filter` does not apply"),
        ({"language": "xx"}, "not a language code"),
        ({"pattern": "{lang}"}, "use {dataset}, {language} and {id}"),
        ({"columns": {"response": "output"}, "choices": ["a", "b"]}, "line 2: the gold answer 'c' is not among"),
        ({}, r"no column named response, but one named output. .*columns: \{response: output\}"),
    ],
)
def test_a_mistake_in_a_source(tmp_path, source, message):
    write_files(tmp_path, {"a.csv": "id,language,output,is_correct,gold\n1,en,Hi,yes,c\n"})
    with pytest.raises(GlottoscopeError, match=message):
        imported(tmp_path, [{"path": "a.csv", **source}], "response")


def test_a_lone_file_has_a_language_only_if_that_is_its_whole_name(tmp_path):
    write_files(tmp_path, dict.fromkeys(("de.csv", "my_answers.csv"), "id,response\n1,a\n"))
    assert imported(tmp_path, ["de.csv", {"path": "my_answers.csv", "language": "fr"}], "language") == [
        ("de",),
        ("fr",),
    ]
    with pytest.raises(GlottoscopeError, match="no column named language"):
        imported(tmp_path, "my_answers.csv", "language")


def test_a_folder_of_tables_that_name_their_languages_inside(tmp_path):
    parts = {"a/results_2024.csv": "id,language,response\n1,de,a\n", "a/my_part.csv": "id,language,response\n1,fr,a\n"}
    assert imported(write_files(tmp_path, parts), "a", "language") == [("fr",), ("de",)]


def test_several_question_sets_are_each_their_own(tmp_path):
    mine = {"sums/en.csv": "n,q\n1,Two?\n2,Six?\n", "sums/de.csv": "n,q\n1.0,Zwei?\n"}
    write_files(tmp_path, {"geo.csv": GEO} | mine)
    sums = {"path": "sums", "columns": {"id": "n", "prompt": "q"}, "fidelity": False}
    corpus = project_of(tmp_path, "geo.csv", data={"questions": ["geo.csv", sums]}, limit=1).corpora["questions"]
    assert [
        tuple(row.values()) for row in corpus.rows().select(["dataset", "prompt", "english_prompt"]).to_pylist()
    ] == [
        ("geo", "Where is Bonn?", "Where is Bonn?"),
        ("sums", "Zwei?", "Two?"),
        ("sums", "Two?", "Two?"),
    ]
    assert corpus.details()["without_fidelity"] == ["sums"]
    with pytest.raises(GlottoscopeError, match="two of the `questions` are named geo"):
        project_of(tmp_path, "geo.csv", data={"questions": ["geo.csv", sums | {"dataset": "geo"}]}).corpora[
            "questions"
        ].rows()


def test_answers_find_their_question_set_by_their_prompts_or_say_which(tmp_path):
    files = {
        "a.csv": "id,language,prompt,response\n1,en,Where is Bonn?,Germany\n",
        "b.csv": "id,language,response\n1,en,4\n",
    }
    write_files(tmp_path, {"geo.csv": GEO, "sums.csv": SUMS} | files)
    data = {"questions": ["geo.csv", "sums.csv"]}
    assert verdicts(tmp_path, ["a.csv", {"path": "b.csv", "dataset": "sums"}], data=data) == [True, True]
    with pytest.raises(GlottoscopeError, match=r"b\.csv: its ids are those of the questions geo and sums"):
        imported(tmp_path, "b.csv", "dataset", data=data)


def test_a_dataset_column_keeps_sets_apart(tmp_path):
    questions = "dataset,id,language,prompt,gold\ngeo,1,en,Where is Bonn?,Germany\nsums,1,en,Two and two?,4\n"
    answers = "dataset,id,language,response\nsums,1,en,4\nGeo,1,en,4\nother,1,en,4\n"
    write_files(tmp_path, {"q.csv": questions, "a.csv": answers})
    notes, data = Notes(), {"questions": "q.csv"}
    assert imported(tmp_path, "a.csv", "dataset", notes, data=data) == [("sums",), ("geo",), ("other",)]
    assert "other has ids of the questions geo" in notes.details["warnings"][0]
    assert verdicts(tmp_path, "a.csv", data=data) == [True, False, None]


@pytest.mark.parametrize("n_renumbered", [2, 5, 12])
def test_renumbered_ids_are_not_scored_against_other_questions(tmp_path, n_renumbered):
    with (STARTER / "questions.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["language"] == "en"]
    ids = [row["id"] for row in rows]
    ids[:n_renumbered] = [*ids[1:n_renumbered], ids[0]]
    answers = [(name, "en", row["prompt"], row["answers"]) for name, row in zip(ids, rows, strict=True)]
    write_files(tmp_path, {"a.csv": as_text([("id", "language", "prompt", "response"), *answers])})
    message = f"line 2: the prompt of id q02 in en is that of question q01 in starter, and {n_renumbered} rows"
    with pytest.raises(GlottoscopeError, match=message):
        imported(tmp_path, "a.csv", "response", data={"questions": "starter"})


def test_another_wording_needs_a_verdict_of_its_own(tmp_path):
    rows = "id,language,prompt,response,is_correct\n1,en,WHERE IS BONN ?,a,\n2,en,Where is Rome?,b,{}\n"
    source, data = {"path": "a.csv", "dataset": "geo"}, {"questions": "geo.csv"}
    write_files(tmp_path, {"geo.csv": GEO, "a.csv": rows.format("yes")})
    assert len(imported(tmp_path, source, "response", data=data)) == 2
    write_files(tmp_path, {"a.csv": rows.format("")})
    with pytest.raises(GlottoscopeError, match="line 3: the prompt of id 2 in en is not 'Where is Oslo"):
        imported(tmp_path, source, "response", data=data)


def test_ids_written_as_decimals_match(tmp_path):
    files = {
        "a.csv": "id,language,response\n1.0,en,Germany\n1.000,en,b\n",
        "b.csv": "id,language,detected_language\n1,en,en\n",
    }
    write_files(tmp_path, {"geo.csv": GEO} | files)
    found = imported(tmp_path, list(files), "dataset question_id imported_label", data={"questions": "geo.csv"})
    assert found == [("geo", "1", "en"), ("geo", "1.000", None)]


def test_codes_are_matched_within_their_script(tmp_path):
    questions = "id,language,prompt\n1,zh-CN,简\n1,zh-TW,繁\n1,sr-Cyrl,ж\n"
    write_files(
        tmp_path, {"q.csv": questions, "a.csv": "id,language,response\n1,zho_Hant,a\n1,zho_Hans,b\n1,srp_Latn,c\n"}
    )
    found = imported(tmp_path, "a.csv", "prompt_code prompt", data={"questions": "q.csv"})
    assert found == [("zh-TW", "繁"), ("zh-CN", "简"), ("srp-Latn", None)]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [("de NA N/A None nan na", ["de", "", "", "", "", "na"]), ("deu NA nan", ["deu", "", "nan"])],
)
def test_a_missing_label_is_no_language(tmp_path, labels, expected):
    rows = [(at, "de", label) for at, label in enumerate(labels.split())]
    write_files(tmp_path, {"a.csv": as_text([("id", "language", "detected_language"), *rows])})
    assert [label for (label,) in imported(tmp_path, "a.csv", "imported_label")] == expected


def test_a_missing_language_is_not_nauruan(tmp_path):
    with pytest.raises(GlottoscopeError, match="line 2: language is NA, which stands for a missing value"):
        imported(write_files(tmp_path, {"a.csv": "id,language,response\n1,NA,a\n"}), "a.csv", "language")


@pytest.mark.parametrize(
    ("cells", "word"),
    [
        ("eu:bai eu:no", "bai"),
        ("en:1 en:2", "2"),
        ("ms:ya ms:tak", "ya"),
        ("en:yes en:no eu:bai eu:no", "bai"),
        ("en:yes en:no en:maybe", None),
    ],
)
def test_an_unknown_word_for_yes_does_not_give_accuracy_0(tmp_path, cells, word):
    rows = [(at, *cell.split(":")) for at, cell in enumerate(cells.split())]
    write_files(tmp_path, {"a.csv": as_text([("id", "language", "is_correct"), *rows])})
    if word:
        with pytest.raises(GlottoscopeError, match=rf"line \d: cannot tell whether the verdict '{word}' means"):
            imported(tmp_path, "a.csv", "imported_verdict")
    else:
        assert [read_verdict(own) for (own,) in imported(tmp_path, "a.csv", "imported_verdict")] == [True, False, None]


@pytest.mark.parametrize(
    "cell",
    [
        json.dumps({"text": ["Rome", "𠮷"], "answer_start": [3, 9]}),
        json.dumps([{"text": "Rome", "answer_start": 3}, {"text": "𠮷", "answer_start": 9}]),
        json.dumps(["Rome", "𠮷", None]),
        "('Rome', '𠮷')",
        "[np.str_('Rome'), np.str_('𠮷')]",
        "['Rome', '\\ud842\\udfb7']",
        "{'text': ['Rome', '𠮷'], 'answer_start': [3, 9]}",
        "{'text': array(['Rome', '𠮷'],\n      dtype=object), 'answer_start': array([3, 9], dtype=int32)}",
    ],
)
def test_gold_as_squad_and_json_write_it(cell):
    assert listed_answers(cell, "here") == ["Rome", "𠮷"]


def test_gold_that_only_looks_like_an_object(tmp_path):
    for cell in ("{1, 2}", "(1, 2)", "[ʃ]", "[a] or [b]"):
        assert listed_answers(cell, "here") == [cell]
    assert listed_answers('["a\\ud83d"]', "here") == ["a\ufffd"]
    for cell in ('{"value": "Rome"}', "{'text': ['Rome'], 'answer_start': [...}", "[Rom, Rome]", "[1492 1493]"):
        with pytest.raises(GlottoscopeError, match=r"here: .* with \| between them"):
            listed_answers(cell, "here")


def test_a_gap_is_no_gold_answer_prompt_or_response(tmp_path):
    def scored(rows):
        return verdicts(write_files(tmp_path, {"a.csv": "id,language,response,gold\n" + rows}), "a.csv")

    assert scored("1,de,Rom,Rom\n2,de,Bonn,#N/A\n3,de,NA,NA\n") == [True, None, True]
    with pytest.raises(GlottoscopeError, match="gold: 1 and 2 are both NA"):
        scored("1,de,Rom,NA\n2,de,Bonn,NA\n")
    with pytest.raises(GlottoscopeError, match="line 2: the response is #N/A"):
        scored("1,de,#N/A,Rom\n")
    write_files(tmp_path, {"q.csv": "id,language,prompt\n1,de,#N/A\n"})
    with pytest.raises(GlottoscopeError, match="line 2: prompt is #N/A"):
        imported(tmp_path, "a.csv", "response", data={"questions": "q.csv"})


def test_a_number_as_gold_keeps_its_spelling(tmp_path):
    table = pd.DataFrame({"id": [1, 2], "language": "de", "response": "x", "gold": [3.14, 0.00001]})
    table.astype({"gold": "float32"}).to_parquet(tmp_path / "a.parquet")
    assert imported(tmp_path, "a.parquet", "gold_answers") == [(["3.14"],), (["0.00001"],)]
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="openpyxl") as book:
        table.assign(gold=[50, 0.5]).to_excel(book, index=False)
        book.book.active["D2"].number_format, book.book.active["D3"].number_format = '0"%"', "0%"
    assert imported(tmp_path, "a.xlsx", "gold_answers") == [(["50"],), (["50%"],)]


def test_no_table_with_its_own_languages_is_lost_and_the_sources_language_fills_gaps(tmp_path):
    header = "id,language,response\n"
    write_files(tmp_path, {"a/en.csv": header + "1,en,a\n", "a/others.csv": header + "1,de,b\n1,,c\n"})
    assert imported(tmp_path, {"path": "a", "language": "fr"}, "prompt_code") == [("en",), ("de",), ("fr",)]


def test_a_path_that_starts_with_a_tilde(tmp_path):
    with pytest.raises(GlottoscopeError, match=r"~\$answers.csv, which does not exist"):
        imported(tmp_path, "~$answers.csv", "response")
    write_files(tmp_path, {"~$answers.csv": "id,language,response\n1,en,a\n"})
    assert imported(tmp_path, "~$answers.csv", "response") == [("a",)]
    with pytest.raises(GlottoscopeError, match=r"Excel's lock on a workbook. Name answers.xlsx"):
        imported(tmp_path, "~$answers.xlsx", "response")


def test_multiqs_files_as_their_authors_code_writes_them(tmp_path, corpora):
    """The steps of detection_GlotLID.py and WALS_data_merge.py, on Llama 2's real responses to other prompts."""
    real = pd.read_csv(corpora / "language-confusion" / "llama-2-instruct.csv")["completion"][::3][:1200].tolist()
    real[:3] = ["", " \n", "None"]
    completions = pd.read_csv(corpora / "multiq" / "MultiQ.csv")[: len(real)].assign(model_completion=real)
    completions.assign(eval_completion=["Yes", "No."] * (len(real) // 2)).to_csv(tmp_path / "verdicts.csv", index=False)
    labels = pd.read_csv(tmp_path / "verdicts.csv").drop(columns="eval_completion")
    flat = ["" if pd.isna(text) else re.sub(r"\s+", " ", text).strip() for text in labels["model_completion"]]
    labels.assign(model_completion=flat, detected_language="eng").to_csv(tmp_path / "labels.csv", index=False)
    pd.read_csv(tmp_path / "labels.csv").fillna("Unknown").to_csv(tmp_path / "labels.csv", index=False)
    assert sum("\n" in text.strip() for text in real) > 500
    for files in (["labels.csv", "verdicts.csv"], ["verdicts.csv", "labels.csv"]):
        found = imported(tmp_path, files, "response imported_label")
        assert [(text.strip(), label) for text, label in found] == [(text.strip(), "eng") for text in real]


def summary(folder, answers, **study):
    project = project_of(folder, answers, **study)
    plan = Plan(project)
    plan.check(project.study.models)
    return describe_reading(plan, project.study.models), plan.errors


def test_local_files_are_read_and_described_before_any_download(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOTTOSCOPE_DATA", str(tmp_path / "empty"))
    texts = dict.fromkeys(("texts/de.txt", "texts/en.txt", "texts/ids.txt"), "a\n")
    write_files(tmp_path, texts | {"geo.csv": GEO, "a.csv": "id,language,response,Seconds\n1,en,Peru,3\n"})
    data = {"questions": ["multiq", "geo.csv"], "sentences": "texts", "wals": "wals"}
    assert summary(tmp_path, "a.csv", data=data)[0] == [
        "Read sentences (texts): 2 languages, de, en",
        "  files ignored: ids.txt",
        "Read questions (geo): 1 language, en",
        "Read m (geo): 1 language, en",
        "  columns ignored: seconds",
    ]
    write_files(tmp_path, {"a.csv": "id,language,response\n1,english-ish,a\n"})
    assert "a.csv, line 2" in summary(tmp_path, "a.csv", data=data)[1]["m"]
    assert not (tmp_path / "empty").exists()


def test_current_results_are_described_without_reading_their_files(tmp_path, monkeypatch):
    verdicts(write_files(tmp_path, {"a.csv": "id,language,is_correct,note\n1,de,ja,x\n"}), "a.csv")
    monkeypatch.setattr("glottoscope.answers.steps.importing.read_answers", None)
    assert summary(tmp_path, "a.csv") == (["Read m (answers): 1 language, de", "  columns ignored: note"], {})
