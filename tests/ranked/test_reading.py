"""The files under `ranked`, and the catalogue's two data sets."""

import json
from collections import Counter

import pytest

from glottoscope import load_study
from glottoscope.errors import GlottoscopeError
from glottoscope.planning.project import Project
from glottoscope.workspace.layout import Workspace
from tests.corpora.test_question_settings import BELEBELE, hub  # noqa: F401
from tests.studies import write_study

HEADER = "id,language,prompt,choices,answers\n"
PAIRS = {"path": "pairs/{language}.tsv", "columns": {"choices": ["sen", "wrong_sen"], "gold": "sen"}}


def read(folder, ranked, data=None, **keys):
    path = write_study(folder, models=[{"name": "m", "hub": "m"}], data={"ranked": ranked} | (data or {}), **keys)
    return Project(load_study(path), Workspace.at(folder / "results")).corpora["ranked"]


def asked(corpus):
    return [(row["prompt"], row["choices"], row["gold_index"]) for row in corpus.rows().to_pylist()]


def test_a_plain_file_keeps_the_end_of_its_prompt_and_lists_no_options(tmp_path):
    (tmp_path / "q.csv").write_text(HEADER + '1,de,"A:\n",Ulm|Rom,rom\n2,de,Sie sagt,sie|Sie,Sie\n')
    assert asked(read(tmp_path, "q.csv")) == [("A:\n", ["Ulm", "Rom"], 1), ("Sie sagt", ["sie", "Sie"], 1)]
    assert read(tmp_path, "q.csv", {"questions": "q.csv"}).dataset == "q-ranked"


def test_belebeles_layout_is_read_through_a_prompt_and_columns(tmp_path):
    row = {"link": "x", "question_number": 2, "flores_passage": "P.", "question": "Q?", "a1": "no", "a2": "yes"}
    (tmp_path / "deu_Latn.jsonl").write_text(json.dumps(row | {"right": "2"}))
    columns = {"id": ["link", "question_number"], "choices": ["a1", "a2"], "gold_number": "right"}
    source = {"path": "{language}.jsonl", "prompt": "{flores_passage}\nQ: {question}\nA:", "columns": columns}
    assert asked(read(tmp_path, source)) == [("P.\nQ: Q?\nA:", ["no", "yes"], 1)]


@pytest.mark.usefixtures("hub")
def test_a_data_set_on_the_hub_can_be_ranked(tmp_path):
    Workspace.at(tmp_path / "results").create()
    source = {"path": "hf://datasets/org/reading/data/{language}.jsonl", "columns": BELEBELE}
    assert [choices[gold] for _, choices, gold in asked(read(tmp_path, source, limit=1))] == ["de 1", "en 1"]


def test_minimal_pairs_need_no_prompt_or_id_and_are_not_taken_for_parallel(tmp_path):
    (tmp_path / "pairs").mkdir()
    for code, count in {"deu": 2, "eng": 5}.items():
        rows = "".join(f"Good {at}.\tgood {at}.\tx\n" for at in range(count))
        (tmp_path / "pairs" / f"{code}.tsv").write_text("sen\twrong_sen\tverb\n" + rows)
    corpus = read(tmp_path, PAIRS, limit=3)
    assert corpus.rows()["question_id"].to_pylist() == ["deu-1", "deu-2", "eng-1", "eng-2", "eng-3"]
    assert asked(corpus)[0] == ("", ["Good 0.", "good 0."], 0)
    assert "warnings" not in corpus.details()


def test_a_prompt_under_an_unknown_name_is_not_passed_over_in_silence(tmp_path):
    (tmp_path / "q.csv").write_text("id,language,stem,choices,answers\n1,de,Wo?,Ulm|Rom,Rom\n")
    assert "no prompt" in read(tmp_path, "q.csv").details()["warnings"][0]
    with pytest.raises(GlottoscopeError, match="no column named prompt"):
        read(tmp_path, {"path": "q.csv", "choices": ["Ulm", "Rom"]}).rows()


@pytest.mark.parametrize(
    ("row", "settings", "message"),
    [
        ("a|b,2", {"columns": {"gold_index": "answers"}}, "line 3: the gold answer '2' is none of the 2 choices"),
        ("a|b,-1", {"columns": {"gold_index": "answers"}}, "line 3: the gold answer '-1' is none of the 2"),
        ("a|b,a", {"prompt": "{premise}"}, r"line 1: `prompt` has \{premise\}, but there is no such column"),
        ("a|b| a,b", {}, "line 3: two choices are both 'a'"),
        ("a,a", {}, "line 3: ranking needs two choices or more"),
        ("a|b,", {}, "line 3: ranking needs one right choice, and the row has none"),
        ("a|b|c,a|b", {}, "line 3: ranking needs one right choice, and the row has 2"),
    ],
)
def test_bad_input_is_refused_with_its_file_and_row(tmp_path, row, settings, message):
    (tmp_path / "q.csv").write_text(f"{HEADER}1,de,Wo?,0|1,1\n2,de,Wer?,{row}\n")
    with pytest.raises(GlottoscopeError, match=rf"q\.csv, {message}"):
        read(tmp_path, {"path": "q.csv"} | settings, limit=1).rows()


def test_sib200_has_the_order_of_its_questions_and_one_word_for_each_topic(catalogued, tmp_path):
    corpus = read(tmp_path, "sib200", {"questions": "sib200"}, languages=["en"], limit=28)
    questions = Project(corpus.study, corpus.workspace).corpora["questions"].rows().to_pylist()
    assert [(row["question_id"], row["prompt"]) for row in corpus.rows().to_pylist()] == [
        (row["question_id"], row["prompt"] + "\nThe topic of this text is") for row in questions
    ]
    golds = Counter(choices[gold] for _, choices, gold in asked(corpus))
    assert (len(golds), golds["science"], corpus.dataset) == (7, 7, "sib200-ranked")
    assert "seven topics" in corpus.details()["descriptions"]["sib200-ranked"]


def test_xcopa_asks_what_the_estonian_file_says_in_any_study(catalogued, tmp_path):
    def own(code):
        return list(map(json.loads, (catalogued / "xcopa" / code / f"test.{code}.jsonl").read_text().splitlines()))

    corpus = read(tmp_path, ["xcopa", "sib200"], languages=["th", "tr", "de"])
    rows = asked(corpus)
    assert [prompt for prompt, *_ in rows[:500]] == [
        f"{thai['premise'].strip()} {'เพราะ' if estonian['question'] == 'cause' else 'ดังนั้น'}"
        for thai, estonian in zip(own("th"), own("et"), strict=True)
    ]
    turkish = own("tr")[1]
    choices = [turkish[name].lower() for name in ("choice1", "choice2")]
    assert rows[501] == (turkish["premise"].removesuffix(".") + " bu yüzden", choices, turkish["label"])
    assert not any("\N{COMBINING DOT ABOVE}" in "".join(choices) for _, choices, _ in rows[500:1000])
    assert corpus.details()["languages_read"]["xcopa-ranked"] == ["th", "tr"]
    assert corpus.details()["languages_absent"] == ["de (in xcopa-ranked)"]
