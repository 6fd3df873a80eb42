import csv
from collections import Counter

import pytest

from glottoscope.answers.files.imported import read_answers
from glottoscope.corpora.questions import read_questions
from glottoscope.corpora.schemas import QUESTIONS
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.study.data import PLAIN

NONE = QUESTIONS.empty_table()


@pytest.fixture
def read(tmp_path):
    def read(*contents, questions=None, languages=None, limit=None, columns=("prompt_code", "question_id")):
        paths = [tmp_path / f"{number}.csv" for number in range(len(contents) + 1)]
        for path, content in zip(paths, (questions or "", *contents), strict=True):
            path.write_text(content, encoding="utf-8")
        asked = read_questions(paths[0], "quiz", languages, limit, Notes()) if questions else NONE
        rows = (
            read_answers([(path, PLAIN) for path in paths[1:]], asked, languages, limit, Notes())
            .select(columns)
            .to_pylist()
        )
        return [tuple(row.values()) for row in rows]

    return read


def test_files_join_on_id_and_language_in_any_order(read):
    labels = "id,language,model_completion,detected_language\n1,he,a,heb\n1,iw,b,\n"
    verdicts = 'language,id,eval_completion,model_completion\niw,1,No,b\nhe,1,"Yes, mostly",a\nen,1,yes,\n'
    assert read(labels, verdicts, columns=("language", "response", "imported_label", "imported_verdict")) == [
        ("he", "a", "heb", "Yes, mostly"),
        ("he", "b", None, "No"),
        ("en", "", None, "yes"),
    ]


def test_files_that_cannot_be_joined_are_refused(read):
    with pytest.raises(GlottoscopeError, match="no id and language in common"):
        read("id,language,response\n1,en,a\n", "id,language,is_correct\nq1,en,yes\n")
    with pytest.raises(GlottoscopeError, match="write one language as iw and he"):
        read("id,language,response\n1,en,a\n1,iw,b\n", "id,language,is_correct\n1,en,yes\n1,he,no\n")
    with pytest.raises(GlottoscopeError, match=r"2\.csv, line 2: id 1 in en has another response"):
        read("id,language,response\n1,en,a\n", "id,language,response\n1,en,b\n")
    with pytest.raises(GlottoscopeError, match="no column named response"):
        read("id,language,text\n1,en,a\n")


def test_answers_take_the_data_set_and_prompts_of_their_questions(read):
    questions, columns = "id,language,prompt\n1,en,Why?\n2,en,How?\n", ("dataset", "prompt_code", "prompt")
    assert read("id,language,response\n2,eng,a\n", questions=questions, columns=columns) == [("quiz", "en", "How?")]
    assert read("id,language,response\n9,en,a\n", questions=questions, columns=columns) == [("answers", "en", None)]


def test_limit_keeps_the_same_questions_in_every_language(read):
    answers = "id,language,response\n2,en,a\n1,en,b\n1,de,c\n2,de,d\n2,fr,e\n"
    assert read(answers, limit=1, languages=("en", "de")) == [("en", "2"), ("de", "2")]
    assert read(answers, limit=1, languages=("en", "de"), questions="id,language,prompt\n1,en,a\n2,en,b\n") == [
        ("en", "1"),
        ("de", "1"),
    ]


def test_ids_that_match_by_accident_do_not_borrow_other_questions(read):
    questions = "id,language,prompt\n1,en,Why?\n"
    for prompt, dataset in (("Which planet?", "answers"), ("[INST] Why ? [/INST]", "quiz")):
        assert read(f"id,language,prompt,response\n1,en,{prompt},a\n", questions=questions, columns=["dataset"]) == [
            (dataset,)
        ]


def test_limit_drops_no_language_that_has_ids_of_its_own(read):
    answers = "id,question_id,language,response\n1,e1,en,a\n2,e2,en,b\n3,d1,de,c\n4,d2,de,d\n"
    assert read(answers, limit=1) == [("en", "e1"), ("de", "d1")]


@pytest.mark.parametrize(("cell", "gold"), [("['Paris' 'Parigi']", ["Paris", "Parigi"]), ("4.0", ["4.0", "4"])])
def test_gold_answers_as_pandas_writes_them(tmp_path, cell, gold):
    (tmp_path / "q.csv").write_text(f'id, language, prompt, gold\n1, en, "Well, what?", {cell}\n')
    (row,) = read_questions(tmp_path / "q.csv", "q", None, None, Notes()).to_pylist()
    assert (row["prompt"], row["gold_answers"]) == ("Well, what?", gold)


def test_a_data_sets_prompt_languages_do_not_depend_on_the_selection(tmp_path):
    (tmp_path / "a.csv").write_text("id,language,response\n1,ms,a\n1,id,b\n")
    notes = Notes()
    assert len(read_answers([(tmp_path / "a.csv", PLAIN)], NONE, ("ms",), None, notes)) == 1
    assert notes.details["prompt_languages"] == {"answers": ["id", "ms"]}


def test_gold_answers_and_the_english_prompt(tmp_path):
    path = tmp_path / "q.csv"
    path.write_text("id,language,prompt,gold\n1,de,Wo?,Rom | Roma\n2,de,Wer?,\"['a', 7]\"\n3,de,Was?,\n1,en,Where?,\n")
    rows = read_questions(path, "q", ("de",), None, Notes()).to_pylist()
    assert [(row["gold_answers"], row["english_prompt"]) for row in rows] == [
        (["Rom", "Roma"], "Where?"),
        (["a", "7"], None),
        ([], None),
    ]


def test_choices_are_read_like_gold_answers(tmp_path):
    path = tmp_path / "q.csv"
    path.write_text(
        'id,language,prompt,gold,Choices\n1,en,a,ROME|Roma,Rome | Milan\n2,en,b,4.0,"[3, 4]"\n3,en,c,x,\n4,en,d,,x|y\n'
    )
    choices = read_questions(path, "q", None, None, Notes())["choices"].to_pylist()
    assert choices == [["Rome", "Milan"], ["3", "4"], [], ["x", "y"]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2,en,b,Paris,Rome|Milan", "the gold answer 'Paris' is not among the choices 'Rome.Milan'. Write it"),
        ("2,en,b,a,A|B", "the gold answer 'a' is not among"),
        ('2,en,b,Rome,"Rome, Milan"', "the gold answer .* Put . between choices"),
        ("1,en,a,x,x|z", "question 1 in en differs"),
    ],
)
def test_choices_that_do_not_fit_are_refused(tmp_path, row, message):
    (tmp_path / "q.csv").write_text(f"id,language,prompt,gold,choices\n1,en,a,x,x|y\n{row}\n")
    with pytest.raises(GlottoscopeError, match=rf"q\.csv, line 3: {message}"):
        read_questions(tmp_path / "q.csv", "q", None, None, Notes())


def test_multiq_has_137_codes_for_132_languages(corpora):
    table = read_questions(corpora / "multiq" / "MultiQ.csv", "multiq", None, None, Notes())
    assert (len(table), len(table["prompt_code"].unique()), len(table["language"].unique())) == (
        27_400,
        137,
        132,
    )


@pytest.mark.parametrize("model", ["command-r", "gpt-4-turbo", "llama-2-instruct"])
def test_language_confusion_files_lose_no_row(corpora, model):
    path = corpora / "language-confusion" / f"{model}.csv"
    with path.open(encoding="utf-8") as file:
        expected = Counter(
            (row["task"], row["language"], f"{row['source']}:{row['id']}", row["completion"])
            for row in csv.DictReader(file)
        )
    rows = read_answers([(path, PLAIN)], NONE, None, None, Notes()).to_pylist()
    assert (
        Counter((row["dataset"], row["prompt_code"], row["question_id"], row["response"]) for row in rows) == expected
    )
