"""A file as people really save it gives the clean file's result, or a message that names the cause."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glottoscope.answers.imported import read_answers
from glottoscope.corpora.parallel import read_sentences, read_words
from glottoscope.corpora.questions import read_questions
from glottoscope.corpora.schemas import QUESTIONS
from glottoscope.corpora.text import MAX_FILE_BYTES
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.study.data import PLAIN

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


def as_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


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
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "big5"])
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
