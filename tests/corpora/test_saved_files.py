"""A file as people really save it gives the clean file's result, or a message that names the cause."""

import csv
import datetime
import gzip
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glottoscope.answers.files.imported import read_answers
from glottoscope.corpora import containers
from glottoscope.corpora.distances import read_distances
from glottoscope.corpora.facts import read_facts
from glottoscope.corpora.parallel import read_sentences, read_words
from glottoscope.corpora.questions import read_questions
from glottoscope.corpora.resources import read_resources
from glottoscope.corpora.schemas import QUESTIONS
from glottoscope.corpora.wals import read_wals
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.study.data import PLAIN
from glottoscope.text_files import MAX_FILE_BYTES, read_lines
from tests.saved import CONTAINERS, as_text

NO_QUESTIONS = QUESTIONS.empty_table()
AWKWARD = 'He said "oui; non",\nthen left'
KINDS = {
    "questions": (
        lambda path: read_questions(path, "own", None, None, Notes()),
        [
            ["id", "language", "prompt", "answers"],
            ["1", "no", AWKWARD, "NA"],
            ["1", "zh-TW", "為什麼？", "a|b"],
        ],
    ),
    "answers": (
        lambda path: read_answers([(path, PLAIN)], NO_QUESTIONS, None, None, Notes()),
        [
            ["id", "language", "response", "is_correct"],
            ["1", "no", AWKWARD, "yes"],
            ["1", "zh-TW", "NA", "no"],
        ],
    ),
    "words": (
        lambda path: read_words(path, None, None, Notes()),
        [["concept", "no", "zh-TW", "nan"], ["not", "NA", "為", "nan"], ["odd", AWKWARD, "", "null"]],
    ),
    "northeuralex": (
        lambda path: read_words(path, None, None, Notes()),
        [["Language_ID", "Concept_ID", "Word_Form"], ["nor", "a::N", "NA"], ["nan", "a::N", 'é; "b"']],
    ),
    "sentences": (
        lambda path: read_sentences(path, None, None, Notes()),
        [["en", "zh-TW"], [AWKWARD, "為什麼？"], ["NA", "不"]],
    ),
}


SAVED = {
    "bom": lambda rows: "\ufeff" + as_text(rows),
    "crlf": lambda rows: as_text(rows).replace("\n", "\r\n"),
    "old mac": lambda rows: as_text(rows).replace("\n", "\r"),
    "semicolons": lambda rows: as_text(rows, delimiter=";"),
    "tabs": lambda rows: as_text(rows, delimiter="\t"),
    "all quoted": lambda rows: as_text(rows, quoting=csv.QUOTE_ALL, delimiter="\t"),
    "header case": lambda rows: as_text([[f" {name.upper().replace('_', ' ')} " for name in rows[0]], *rows[1:]]),
    "extra columns": lambda rows: as_text(
        [[*rows[0], "Notes", "pos", ""], *([*row, "ok", "N", ""] for row in rows[1:])]
    ),
    "pandas index": lambda rows: as_text([[number or "", *row] for number, row in enumerate(rows)]),
    "empty rows": lambda rows: as_text([[], rows[0], [], rows[1], [""] * len(rows[0]), *rows[2:], [" "]]),
    "title": lambda rows: "My language study, version 2\n\n" + as_text(rows),
    "padded title": lambda rows: as_text([["English", *[""] * (len(rows[0]) - 1)], *rows], delimiter=";"),
    "sep hint": lambda rows: "sep=;\n" + as_text(rows, delimiter=";"),
    "two files joined": lambda rows: as_text([*rows[:2], rows[0], *rows[2:]]),
    "code spelling": lambda rows: as_text(rows).replace("zh-TW", "ZH_tw"),
    "no last line break": lambda rows: as_text(rows).rstrip("\n"),
}


def read(kind, tmp_path, content):
    path = tmp_path / "file.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return KINDS[kind][0](path).to_pylist()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("saved", SAVED)
def test_gives_the_clean_result(kind, saved, tmp_path):
    rows = KINDS[kind][1]
    clean = read(kind, tmp_path, as_text(rows))
    assert read(kind, tmp_path, SAVED[saved](rows)) == clean
    assert "'NA'" in str(clean)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("encoding", ["utf-16-le", "big5"])
def test_another_encoding_is_named_with_its_line(kind, encoding, tmp_path):
    content = as_text(KINDS[kind][1]).replace("é", "e").replace("NA", "為").encode(encoding)
    with pytest.raises(GlottoscopeError, match=r"file.csv, line \d: this is not UTF-8"):
        read(kind, tmp_path, content)


@pytest.mark.parametrize("kind", ["questions", "answers", "words"])
def test_two_rows_for_one_key_must_agree(kind, tmp_path):
    rows = KINDS[kind][1]
    assert read(kind, tmp_path, as_text([*rows, rows[1]])) == read(kind, tmp_path, as_text(rows))
    with pytest.raises(GlottoscopeError, match=r"file.csv, line 5: "):
        read(kind, tmp_path, as_text([*rows, [*rows[1][:2], "other", rows[1][3]]]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "found no header row"),
        ("id,language\n1,en", "line 1: there is no column named prompt"),
        ("id,language,prompt,prompt\n1,en,a,b", "two columns are named prompt"),
        ("id,language,prompt\n1,en,Why, then?", "line 2: 4 cells under 3 columns"),
        ('id,language,prompt\n1,en,"Why?\n2,en,How?\n', "line 2: .*quote that is not closed"),
        ("id,language,prompt\n1,en,a\n2,enn-glish-x,b", "line 3: 'enn-glish-x' is not a language code"),
        ("id,language,prompt\n,en,a", "line 2: id is empty"),
        ("id,language,prompt\n", "no rows"),
        pytest.param("id,language,prompt\n1,en," + "a" * 1_000_001, "line 2: field larger", id="field"),
        pytest.param("id,language,prompt\n" + "a" * 4_000_001, "line 2: longer than the limit", id="line"),
    ],
)
def test_a_bad_file_is_explained(content, message, tmp_path):
    with pytest.raises(GlottoscopeError, match=message):
        read("questions", tmp_path, content)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(GlottoscopeError, match="larger than the limit of 2,048 MB"):
        KINDS["questions"][0](tmp_path / "huge.csv")


@given(
    responses=st.lists(st.text("ab ,;\t\"\n='\\語\u2028", max_size=8), min_size=1, max_size=5),
    delimiter=st.sampled_from(",;\t"),
)
def test_any_response_survives_any_delimiter(responses, delimiter, tmp_path_factory):
    rows = [["id", "language", "response"], *([number, "en", text] for number, text in enumerate(responses))]
    found = read("answers", tmp_path_factory.mktemp("any"), as_text(rows, delimiter=delimiter))
    assert [row["response"] for row in found] == responses


TABLES = KINDS | {
    "distances": (
        lambda path: read_distances(path, Notes()),
        [["feature_set", "language_a", "language_b", "distance"], ["km", "no", "nan", 0.25], ["km", "no", "de", 12]],
    ),
    "resources": (
        lambda path: read_resources(path, Notes()),
        [["language", "amount"], ["no", 0.25], ["nan", 1_500_000_000_000], ["de", None]],
    ),
    "wals": (
        lambda path: read_wals(path, Notes()),
        [["ID", "ISO639P3code", "Genus", "Family"], ["nan", "niq", "Nilotic", "Sudanic"], ["x", None, "A", "B"]],
    ),
    "facts": (
        lambda path: read_facts(path.rename(path.with_name(f"no_{path.name}")).parent, "own", None, None, Notes()),
        [["Prompt", "Ans", "Candidate Ans"], ["Én og én er <mask>.", 2, "1, 2"], ["Null er <mask>.", 0, "0, 7"]],
    ),
    "typed answers": (
        lambda path: KINDS["answers"][0](path).drop_columns("imported_verdict"),
        [["id", "language", "response", "is_correct"], [1.0, "de", "1945", True], [2.0, "de", None, False]],
    ),
}


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_gives_the_result_of_csv(kind, container, tmp_path):
    read_file, rows = TABLES[kind]
    for name in ("plain", "other"):
        (tmp_path / name).mkdir()
    (tmp_path / "plain" / "file.csv").write_text(as_text(rows), encoding="utf-8")
    CONTAINERS[container](rows, tmp_path / "other" / container)
    assert read_file(tmp_path / "other" / container) == read_file(tmp_path / "plain" / "file.csv")


def workbook(path, *sheets, formats=None):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell, number_format in (formats or {}).items():
            sheet[cell].number_format = number_format
    book.save(path)
    return path


HEADER = ["id", "language", "prompt", "answers", "checked"]


def test_a_workbooks_cells_are_read_as_they_are_shown(tmp_path):
    rows = [HEADER, [1, "en", "Half_x000D_\nof it?", 0.5, datetime.date(2024, 1, 2)], [2, "en", "When?", 1945.0, "=A1"]]
    found = KINDS["questions"][0](workbook(tmp_path / "q.xlsx", rows, formats={"D2": "0%"})).to_pylist()
    assert [(row["prompt"], row["gold_answers"]) for row in found] == [("Half\nof it?", ["50%"]), ("When?", ["1945"])]


@pytest.mark.parametrize(
    ("cell", "message"),
    [(datetime.date(2024, 1, 2), "a date"), ("=1+1", "a formula without its result"), ("#NAME?", "the error #NAME")],
)
def test_a_cell_that_a_spreadsheet_has_changed_is_refused(tmp_path, cell, message):
    with pytest.raises(GlottoscopeError, match=f"q.xlsx, sheet Sheet1, row 2: answers is {message}.* as text"):
        KINDS["questions"][0](workbook(tmp_path / "q.xlsx", [HEADER, [1, "en", "What?", cell]]))


def test_a_second_sheet_of_rows_is_not_passed_over(tmp_path):
    sheets = ([HEADER, [1, code, "?"]] for code in ("en", "de"))
    with pytest.raises(GlottoscopeError, match=r"sheet Sheet1, row 1: there is another table in .* sheet Sheet2"):
        KINDS["questions"][0](workbook(tmp_path / "q.xlsx", *sheets))


ROW = b'{"id": 1, "language": "en", "prompt": "Why?"}\n'


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("q.jsonl", ROW + b"\n" + ROW[:20], "line 3: this is not valid JSON"),
        ("q.jsonl", ROW + b"[1]", "line 2: not an object"),
        ("q.jsonl", ROW.replace(b"}", b', "id": 2}'), "line 1: .*'id' is given twice"),
        ("q.jsonl", ROW.replace(b'"Why?"', b'[{"role": "user"}]'), "line 1: prompt is a list or an object"),
        ("q.jsonl", ROW + ROW.replace(b'"en"', b"null"), "line 2: language is empty"),
        pytest.param("q.jsonl", ROW.replace(b"Why?", b"a" * 1_000_001), "prompt is longer than the limit", id="cell"),
        pytest.param("q.json", b"[" * 100_000, "nested too deeply", id="deep"),
        ("q.json", b"[]", "found no header row"),
        ("q.json", '[{"prompt": "é"}]'.encode("cp1252"), "line 1: this is not UTF-8"),
        ("q.csv.gz", gzip.compress(ROW, mtime=0)[:-9], "cannot be unpacked"),
        ("q.csv", "id,language,prompt".encode("utf-16")[:-1], "starts as UTF-16 but is damaged"),
        ("q.csv", gzip.compress(ROW, mtime=0), "needs its ending"),
        ("q.parquet", ROW, "cannot be read as Parquet"),
        ("q.xlsx", ROW, "cannot be read as a workbook"),
        ("q.xls", ROW, "Save it as .xlsx"),
    ],
)
def test_a_bad_container_is_explained(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(GlottoscopeError, match=f"{name}.*{message}"):
        KINDS["questions"][0](tmp_path / name)


def test_the_size_limit_holds_after_unpacking(tmp_path, monkeypatch):
    message = "larger than the limit of 1 MB once unpacked"
    (tmp_path / "q.csv.gz").write_bytes(gzip.compress(b"\n" * (2**20 + 1)))
    with pytest.raises(GlottoscopeError, match=message):
        next(read_lines(tmp_path / "q.csv.gz", 2**20))

    check_size = containers.check_size
    monkeypatch.setattr(containers, "check_size", lambda path, size: check_size(path, size, 2**20))
    pq.write_table(pa.table({"id": range(2000), "prompt": ["a" * 1000] * 2000}), tmp_path / "q.parquet")
    with zipfile.ZipFile(workbook(tmp_path / "q.xlsx", [HEADER]), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/more.xml", " " * 2**20)
    for name in ("q.parquet", "q.xlsx"):
        with pytest.raises(GlottoscopeError, match=message):
            KINDS["questions"][0](tmp_path / name)
