"""What answer files give to the grader: gold answers, options, passages, settings, failures and truncation."""

import gzip
import json
import tracemalloc
from pathlib import Path
from types import SimpleNamespace

import pytest
from openpyxl import Workbook

from glottoscope.answers.steps.importing import questions_with_gold
from glottoscope.corpora.distances import read_distances
from glottoscope.corpora.json_files import json_values
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.planning.analyses import STEPS
from glottoscope.steps.making import make_partition
from tests.answers.studied import imported, project_of
from tests.saved import json_lines, write_files

TOOLS = Path(__file__).with_name("tools")
ROW = {"id": 1, "language": "en", "response": "Rome"}


def for_grading(folder, answers, columns, **study):
    project, step = project_of(folder, answers, **study), STEPS["generations"]
    project.workspace.create()
    make_partition(project.partitions(model := project.study.models[0]), step)
    task = SimpleNamespace(inputs=project.inputs(model), rows=project.inputs(model).rows)
    rows = questions_with_gold(task, project.partitions(model).path(step))
    return [tuple(row.values()) for row in rows.select(columns.split()).to_pylist()]


def harness_log(folder, doc, target, asked="Question: Why?", score=(("exact_match", 0),)):
    sample = {"doc_id": 0, "doc": {"question": "Why?"} | doc, "target": target, "resps": [["So."]], **dict(score)}
    sample["arguments"] = {"gen_args_0": {"arg_0": asked, "arg_1": {}}}
    write_files(folder, {"out/samples_quiz_en_2025-01-01T00-00-00.jsonl": json_lines([sample])})


def test_an_answer_sources_settings_join_the_studys_questions(tmp_path):
    questions = "id,language,context,prompt,gold\n1,en,It is Rome.,Where?,Rome\n"
    write_files(tmp_path, {"q.csv": questions, "a.jsonl": json_lines([ROW | {"prompt": "Where?", "gold": "Bonn"}])})
    study = {"data": {"questions": {"path": "q.csv", "answer_pattern": "a", "max_new_tokens": 5}}}
    columns = "prompt context gold_answers answer_pattern rescore"
    assert for_grading(tmp_path, "a.jsonl", columns, **study)[0][3:] == ("a", None)
    source = {"path": "a.jsonl", "answer_pattern": "b", "rescore": True}
    assert for_grading(tmp_path, source, columns, **study) == [
        ("It is Rome.\n\nWhere?", "It is Rome.", ["Rome"], "b", True)
    ]


def test_a_table_of_answers_can_have_its_options_in_columns(tmp_path):
    write_files(tmp_path, {"a.csv": "id,language,question,a,b,label,response\n1,en,Where?,Bonn,Rome,1,B\n"})
    source = {"path": "a.csv", "columns": {"choices": ["a", "b"], "gold_index": "label"}, "grade": "judge"}
    judge = {"endpoint": {"url": "http://127.0.0.1:9/v1", "model": "never-asked"}}
    found = for_grading(tmp_path, source, "prompt choices gold_answers grade", judge=judge)
    assert found == [("Where?\nA. Bonn\nB. Rome", ["Bonn", "Rome"], ["Rome"], "judge")]


@pytest.mark.parametrize(
    ("doc", "target", "expected"),
    [
        ({}, " 18", ("Why?", ["18"], [])),
        ({}, "2 + 16 = 18\n#### 18", ("Why?", ["18"], [])),
        ({}, "|x|", ("Why?", ["|x|"], [])),
        ({}, "['Rome', 'Roma']", ("Why?", ["Rome", "Roma"], [])),
        ({"answers": {"text": ["Rome", "Roma"]}}, "Rome", ("Why?", ["Rome", "Roma"], [])),
        ({"choices": ["x", "y"]}, "(B)", ("Why?\nA. x\nB. y", ["y"], ["x", "y"])),
        ({"option_a": "x", "option_b": "y"}, "A", ("Why?\nA. x\nB. y", ["x"], ["x", "y"])),
        ({}, "(B)", ("Why?", ["B"], ["A", "B", "C", "D"])),
    ],
)
def test_the_harnesss_target_is_the_gold_answer(tmp_path, doc, target, expected):
    harness_log(tmp_path, doc, target)
    assert for_grading(tmp_path, "out", "prompt gold_answers choices") == [expected]


def test_the_harnesss_passage_counts_if_the_model_saw_it(tmp_path):
    harness_log(tmp_path, {"context": "It rains."}, "rains", "Context: It rains. Question: Why?")
    assert for_grading(tmp_path, "out", "prompt context") == [("It rains.\n\nWhy?", "It rains.")]
    harness_log(tmp_path, {"context": "It rains."}, "rains")
    assert for_grading(tmp_path, "out", "prompt context") == [("Why?", None)]


def test_a_reference_translation_is_no_gold_answer(tmp_path):
    harness_log(tmp_path, {}, "Warum?", score={"bleu": ["Warum?", "So."]})
    assert imported(tmp_path, "out", "gold_answers") == [(None,)]


def test_real_logs_can_be_rescored(tmp_path):
    source, columns = {"path": str(TOOLS / "lm-eval"), "rescore": True}, "dataset gold_answers rescore imported_verdict"
    study = {"languages": ["en"], "limit": 1}
    ranked = ("pick_mc1", None, None, "1")
    assert imported(tmp_path, source, columns, **study) == [("capitals", ["Madrid"], True, None), ranked]
    assert imported(tmp_path, source | {"filter": "strict-match"}, columns, **study)[0][1:] == (["Madrid"], True, "0")
    source = {"path": str(TOOLS / "inspect"), "scorer": "includes", "rescore": True}
    assert imported(tmp_path, source, columns, **study) == [("capitals", ["Madrid"], True, "1")]


def test_inspects_letter_names_one_of_its_choices(tmp_path):
    log = json.loads(gzip.decompress((TOOLS / "capitals.json.gz").read_bytes()))
    log["samples"][0] |= {"choices": ["Bonn", "Madrid"], "target": "B"}
    write_files(tmp_path, {"log.json": json.dumps(log)})
    found = for_grading(tmp_path, {"path": "log.json", "scorer": "match"}, "prompt gold_answers", languages=["de"])
    assert found[0] == ("Wie heißt die Hauptstadt von Spanien?\nA. Bonn\nB. Madrid", ["Madrid"])


def test_rescore_needs_gold_answers(tmp_path):
    write_files(tmp_path, {"a.jsonl": json_lines([ROW | {"is_correct": "yes"}])})
    with pytest.raises(GlottoscopeError, match="has `rescore`, but no response of it has a gold answer"):
        imported(tmp_path, {"path": "a.jsonl", "rescore": True}, "rescore")


def test_a_failed_request_is_left_out_and_counted(tmp_path):
    rows = [
        {"response": None, "error": "429"},
        {"response": "", "error": {"code": 500}, "is_correct": False},
        {"response": "", "error": None},
        {"response": "Rome", "error": "slow"},
        {"error": "429"},
    ]
    rows = [{"id": at, "language": "en"} | row for at, row in enumerate(rows)] + [ROW | {"id": 4}]
    files = {"a.jsonl": json_lines(rows), "b.csv": "id,language,is_correct,error\n0,en,no,typo\n3,en,no,typo\n"}
    write_files(tmp_path, files)
    notes = Notes()
    found = imported(tmp_path, list(files), "question_id response imported_verdict", notes)
    assert found == [("2", "", None), ("3", "Rome", "no"), ("4", "Rome", None)]
    assert notes.left_out["request that failed or was filtered"] == 2


def test_a_table_can_say_that_a_response_was_truncated(tmp_path):
    ends = [{"finish_reason": "length"}, {"finish_reason": "stop"}, {"is_truncated": True}, {"is_truncated": 0}, {}]
    write_files(tmp_path, {"a.jsonl": json_lines([ROW | {"id": at} | end for at, end in enumerate(ends)])})
    assert imported(tmp_path, "a.jsonl", "is_truncated") == [(True,), (False,), (True,), (False,), (None,)]


def sheet(path, header, rows):
    """Saves rows whose last two items are a number and its format."""
    book = Workbook()
    book.active.append(header)
    for at, (*cells, number_format) in enumerate(rows, 2):
        book.active.append(cells)
        book.active.cell(at, len(cells)).number_format = number_format
    book.save(path)


def test_a_spreadsheets_number_is_read_as_it_is_shown(tmp_path):
    cases = [
        (1067, "00000", "01067"),
        (3.5, "0.00", "3.50"),
        (2.675, "0.00", "2.68"),
        (-1234.5, '#,##0.00\\ "€";[Red]-#,##0.00', "-1234.50"),
        (3.5, '_("$"* #,##0.00_)', "3.50"),
        (3.5, "0.0##", "3.5"),
        (0.125, "0.00%", "12.50%"),
        (10671234, "00000\\-0000", "01067-1234"),
        (1 / 8, "General", "0.125"),
        (1500, "0.00E+00", "1500"),
        (True, "0.00", "True"),
    ]
    sheet(
        tmp_path / "a.xlsx",
        ["id", "language", "response", "gold"],
        [(at, "en", "x", *own[:2]) for at, own in enumerate(cases)],
    )
    assert imported(tmp_path, "a.xlsx", "gold_answers") == [([shown],) for *_, shown in cases]
    sheet(
        tmp_path / "d.xlsx", ["feature_set", "language_a", "language_b", "distance"], [("a", "de", "nl", 0.194, "0.0")]
    )
    assert read_distances(tmp_path / "d.xlsx", Notes())["distance"].to_pylist() == [0.194]


@pytest.mark.parametrize("depth", [50, 900, 100_000])
@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "python.csv", "samples_quiz_en_2025-01-01T00-00-00.jsonl"])
def test_deep_nesting_is_explained(tmp_path, name, depth):
    gold = "[" * depth + ("'a'" if name == "python.csv" else "1") + "]" * depth
    record = ROW | {"gold": "@"} if name == "a.jsonl" else {"doc_id": 0, "resps": [["a"]], "acc": 1, "target": "@"}
    text = f"id,language,response,gold\n1,en,a,{gold}\n" if "csv" in name else json.dumps(record).replace('"@"', gold)
    with pytest.raises(GlottoscopeError, match=rf"{name}, line \d: .* nested too deeply"):
        imported(write_files(tmp_path, {name: text}), name, "response")


def test_json_lines_are_not_held_whole(tmp_path):
    write_files(tmp_path, {"a.jsonl": json_lines([ROW | {"id": at, "log": "x" * 100_000} for at in range(200)])})
    imported(tmp_path, "a.jsonl", "response")  # loads the tables of languages
    tracemalloc.start()
    n_rows, peak = len(imported(tmp_path, "a.jsonl", "response")), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert n_rows == 200 and peak < 4e6


def test_json_values_may_share_lines_and_span_them(tmp_path):
    write_files(tmp_path, {"a.json": '1 [2,\n\n3]\n{\n"a":\n4} 5\n\n6\n{"b": 7,\n{"c": 8}\n9\n'})
    found = json_values(tmp_path / "a.json")
    assert [next(found) for _ in range(5)] == [(1, 1), (1, [2, 3]), (4, {"a": 4}), (6, 5), (8, 6)]
    with pytest.raises(GlottoscopeError, match="line 10: this is not valid JSON"):
        next(found)
