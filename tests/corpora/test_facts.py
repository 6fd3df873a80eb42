import csv

import pytest

from glottoscope.corpora.facts import read_facts
from glottoscope.corpora.schemas import FACTS
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes

HEADER = "Prompt\tAns\tCandidate Ans\tSubject\n"
ENGLISH = "Bonn is in <mask>.\tGermany\tChad, Germany\tBonn\nOslo is in <mask>.\tNorway\tPeru, Mali, Norway\tOslo\n"
FIRST = "Bonn ligger i <mask>.\tTyskland\tTsjad, Tyskland\tBonn\n"
SECOND = "Oslo ligger i <mask>.\tNorge\tPeru, Mali, Norge\tOslo\n"


def read(folder, norwegian=HEADER + FIRST + SECOND, languages=None, limit=None):
    (folder / "en.tsv").write_text(HEADER + ENGLISH)
    (folder / "no.tsv").write_bytes(norwegian.encode())
    notes = Notes()
    return read_facts(folder, "facts", languages, limit, notes), notes


def keys(table):
    return [row["language"] + row["question_id"] for row in table.to_pylist()]


def test_rows_are_numbered_by_position(tmp_path):
    table, notes = read(tmp_path)
    assert table.schema == FACTS and not notes.left_out
    assert keys(table) == ["en1", "en2", "no1", "no2"]
    last = ["facts", "no", "2", "no", "Oslo ligger i <mask>.", ["Peru", "Mali", "Norge"], 2]
    assert list(table.to_pylist()[-1].values()) == last
    assert keys(read(tmp_path, limit=1)[0]) == ["en1", "no1"]
    assert keys(read(tmp_path, languages=("no",))[0]) == ["no1", "no2"]


def test_a_file_as_a_spreadsheet_saves_it(tmp_path):
    quoted = FIRST.replace("Tsjad, Tyskland", '"Tsjad,\u00a0Tyskland "')
    saved = "\ufeffFakta\n" + HEADER.upper() + quoted + "\t\t\t\n" + SECOND
    assert read(tmp_path, saved.replace("\n", "\r\n"))[0] == read(tmp_path)[0]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("<mask>", "[Y]", "prompt without exactly one <mask>"),
        ("<mask>", "<mask> <mask>", "prompt without exactly one <mask>"),
        ("Tsjad", " ", "fact with an empty candidate"),
        ("Tsjad", "Tsjad, Tyskland", "fact whose candidates do not list the answer exactly once"),
        (", Tyskland", ", Italia", "fact whose candidates do not list the answer exactly once"),
    ],
)
def test_a_row_that_cannot_be_scored_goes_in_its_own_language(tmp_path, old, new, reason):
    table, notes = read(tmp_path, HEADER + FIRST.replace(old, new) + SECOND)
    assert keys(table) == ["en1", "en2", "no2"]
    assert notes.left_out == {reason: 1}


@pytest.mark.parametrize("candidates", ["Tyskland, Tsjad", "Tsjad, Republikken, Tyskland"])
def test_candidates_that_do_not_line_up_go_in_every_language(tmp_path, candidates):
    table, notes = read(tmp_path, HEADER + FIRST.replace("Tsjad, Tyskland", candidates) + SECOND)
    assert keys(table) == ["en2", "no2"]
    assert notes.left_out == {"fact whose candidates do not line up across languages": 2}


@pytest.mark.parametrize("candidates", ["Tyskland", "Tyskland, Tyskland"])
def test_a_fact_that_cannot_be_got_wrong_in_one_language_goes_in_every_language(tmp_path, candidates):
    table, notes = read(tmp_path, HEADER + FIRST.replace("Tsjad, Tyskland", candidates) + SECOND)
    assert keys(table) == ["en2", "no2"]
    assert notes.left_out == {"fact with fewer than two distinct candidates in some language": 1}


def test_the_answer_need_not_be_last_nor_the_others_distinct(tmp_path):
    table, _ = read(tmp_path, HEADER + "I <mask>.\tNorge\tNorge, Mali, Mali\t\n", ("no",))
    assert table["gold_index"].to_pylist() == [0]
    assert table["candidates"].to_pylist() == [["Norge", "Mali", "Mali"]]


@pytest.mark.parametrize(
    ("text", "limit", "message"),
    [
        (HEADER + SECOND, 1, r"no.tsv has 1 facts and en.tsv has 2"),
        (HEADER + SECOND + FIRST, None, "no fact's candidates line up"),
        (HEADER + (FIRST + SECOND).replace("<mask>", "[MASK]"), None, r"no.tsv, line 2: a prompt without"),
        (HEADER.replace("Candidate Ans", "Options") + FIRST, None, "no column named candidate_ans"),
        (HEADER, None, r"no.tsv has no facts"),
    ],
)
def test_bad_files_are_named(tmp_path, text, limit, message):
    with pytest.raises(GlottoscopeError, match=message):
        read(tmp_path, text, limit=limit)


def test_two_files_for_one_language_are_refused(tmp_path):
    (tmp_path / "no_old.tsv").write_text(HEADER + FIRST + SECOND)
    with pytest.raises(GlottoscopeError, match="Keep one file a language"):
        read(tmp_path)


def test_real_bmlama_loses_only_the_facts_without_a_choice(corpora):
    notes = Notes()
    table = read_facts(corpora / "bmlama53", "bmlama53", None, None, notes)
    assert len(table) == 53 * 3036
    assert notes.left_out == {"fact with fewer than two distinct candidates in some language": 34}
    # Hebrew is the one file with quoted cells.
    hebrew = table.slice(table["language"].to_pylist().index("he"), 3036).to_pylist()
    with (corpora / "bmlama53/he.tsv").open(newline="") as file:
        expected = [row[:3] for row in csv.reader(file, delimiter="\t") if ", " in row[2]]
    found = [[row["prompt"], row["candidates"][row["gold_index"]], ", ".join(row["candidates"])] for row in hebrew]
    assert found == expected
