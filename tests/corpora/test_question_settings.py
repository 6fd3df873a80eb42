"""Any benchmark as questions: prompts from columns, choices, gold positions, paths with {language}, and the hub."""

import json
import threading
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
from huggingface_hub import constants

from glottoscope.corpora.questions import read_questions
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.planning.project import Project
from glottoscope.study.data import Source
from tests.answers.studied import project_of
from tests.saved import json_lines, write_files

OPTIONS = ["option_a", "option_b", "option_c"]
# The layouts are Global-MMLU's and Belebele's. The texts are model-written.
EXAM = [
    {"sample_id": "a/1", "question": "Which vitamin do limes give?", "option_a": "C", "option_b": "A", "option_c": "K"},
    {"sample_id": "a/2", "question": "Which {x} is a pipe?", "option_a": "a|b", "option_b": "c", "option_c": None},
]
BELEBELE = {
    "id": ["link", "question_number"],
    "context": "flores_passage",
    "choices": ["mc_answer1", "mc_answer2"],
    "gold_number": "correct_answer_num",
}


def passages(word, order=1):
    shared = {
        "link": "x.org/a",
        "flores_passage": f"{word} text.",
        "mc_answer1": f"{word} 1",
        "mc_answer2": f"{word} 2",
    }
    rows = [shared | {"question_number": n, "question": f"{word} {n}?", "correct_answer_num": str(n)} for n in (1, 2)]
    return json_lines(rows[::order])


def read(folder, source, columns, **study):
    rows = project_of(folder, "unused.csv", data={"questions": source}, **study).corpora["questions"].rows()
    return [tuple(row.values()) for row in rows.select(columns.split()).to_pylist()]


def exam(folder, golds, columns, **settings):
    pd.DataFrame(EXAM).assign(answer=golds).to_parquet(folder / "de.parquet")
    source = {"path": "de.parquet", "columns": {"id": "sample_id", "choices": OPTIONS} | columns, **settings}
    return read(folder, source, "prompt choices gold_answers")


@pytest.mark.parametrize(
    ("golds", "name"),
    [
        (["A", "A"], "gold"),
        (["(a)", "A."], "gold"),
        (["C", "a|b"], "gold"),
        ([0, 0], "gold_index"),
        ([1.0, 1], "gold_number"),
    ],
)
def test_the_right_choice_is_a_letter_a_text_or_a_position(tmp_path, golds, name):
    assert exam(tmp_path, golds, {name: "answer"}) == [
        ("Which vitamin do limes give?\nA. C\nB. A\nC. K", ["C", "A", "K"], ["C"]),
        ("Which {x} is a pipe?\nA. a|b\nB. c", ["a|b", "c"], ["a|b"]),
    ]


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("{question}\n{choices}\nAnswer:", "Which {x} is a pipe?\nA. a|b\nB. c\nAnswer:"),
        ("{Question} 1) {option_a} 2) {option_b} {option_c}", "Which {x} is a pipe? 1) a|b 2) c"),
        ('{question} Say {"a": 1}', 'Which {x} is a pipe? Say {"a": 1}\nA. a|b\nB. c'),
    ],
)
def test_a_format_shows_the_choices_once(tmp_path, prompt, expected):
    assert exam(tmp_path, ["A", "B"], {}, prompt=prompt)[1][0] == expected


@pytest.mark.parametrize(
    ("golds", "columns", "settings", "message"),
    [
        (["A", "D"], {}, {}, "row 2: the gold answer 'D' is none of the 3 choices"),
        ([0, -1], {"gold_index": "answer"}, {}, "row 2: the gold answer '-1' is none"),
        ([1, 0], {"gold_number": "answer"}, {}, "row 2: .*gold_number from 1"),
        ([0, 0], {"gold_index": "answer", "gold": "question"}, {}, "only one of gold, gold_index and gold_number"),
        ([0, 0], {"choices": ["option_a", "option_z"]}, {}, "gives option_z for choices, but there is no such column"),
        ([0, 0], {"choices": ["option_a"]}, {}, "list from 2 to 26 different columns"),
        ([0, 0], {"prompt": ["question", "answer"]}, {}, "Only `id` and `choices` take several"),
        ([0, 0], {}, {"prompt": "{questoin}"}, "`prompt` has {questoin}, but there is no such column"),
        ([0, 0], {}, {"prompt": "question"}, "name columns in braces"),
        ([0, 0], {}, {"instruction": "Answer."}, "put {prompt} where the question goes"),
        ([0, 0], {}, {"answer_pattern": "(a"}, r"line \d+: .*answer_pattern: this is not a regular expression"),
        ([0, 0], {}, {"grade": "judge"}, "has `grade: judge`, but the study has no `judge`"),
        ([0, 0], {}, {"rescore": True}, "`rescore` does not apply here"),
    ],
)
def test_a_mistake_in_the_settings(tmp_path, golds, columns, settings, message):
    with pytest.raises(GlottoscopeError, match=message):
        exam(tmp_path, golds, columns, **settings)


def test_a_question_whose_right_option_is_empty_is_left_out_and_counted(tmp_path):
    pd.DataFrame(EXAM).assign(answer="C").to_parquet(path := tmp_path / "de.parquet")
    source, notes = Source(path=".", columns={"id": "sample_id", "choices": OPTIONS}), Notes()
    assert read_questions(path, "exam", None, None, notes, source)["gold_answers"].to_pylist() == [["K"]]
    assert notes.left_out == {"question whose right option is empty": 1} and notes.details["warnings"]


def test_a_row_of_totals_is_no_question(tmp_path):
    write_files(tmp_path, {"en.csv": "id,question,a,b,answer\n1,Which?,x,y,A\n9,Total,,,\n"})
    with pytest.raises(GlottoscopeError, match="line 3: the row has neither choices nor a gold answer"):
        read(tmp_path, {"path": "en.csv", "columns": {"choices": ["a", "b"]}}, "prompt")


def test_a_list_of_choices_is_shown_only_where_the_gold_is_a_position(tmp_path):
    row = {"id": 1, "question": "Two?", "choices": ["1.0", "", "2"], "answer": "2"}
    write_files(tmp_path, {"en.jsonl": json_lines([row]), "de.jsonl": json_lines([row | {"answer": "C"}])})
    assert read(tmp_path, "en.jsonl", "prompt gold_answers") == [("Two?", ["2"])]
    for source in ({"path": "en.jsonl", "columns": {"gold_index": "answer"}}, "de.jsonl"):
        assert read(tmp_path, source, "prompt gold_answers") == [("Two?\nA. 1.0\nC. 2", ["2"])]


def test_a_passage_is_asked_once(tmp_path):
    write_files(tmp_path, {"en.csv": "id,context,prompt\n1,It rains.,Why?\n2,It snows.,It snows. Why?\n3,,Why?\n"})
    expected = [("It rains.\n\nWhy?", "It rains."), ("It snows. Why?", "It snows."), ("Why?", None)]
    assert read(tmp_path, "en.csv", "prompt context") == expected


def test_rows_in_another_order_meet_by_an_id_of_several_columns(tmp_path):
    files = {"[b]/eng_Latn.jsonl": passages("en"), "[b]/deu_Latn.jsonl": passages("de", -1), "[b]/ids.jsonl": "x"}
    write_files(tmp_path, files | {"[b]/fra_Latn.jsonl": "not read"})
    source = {"path": "[b]/{language}.jsonl", "columns": BELEBELE}
    found = read(tmp_path, source, "dataset question_id prompt english_prompt gold_answers", languages=["de"], limit=1)
    assert found == [
        ("[b]", "x.org/a 2", *(f"{w} text.\n\n{w} 2?\nA. {w} 1\nB. {w} 2" for w in ("de", "en")), ["de 2"])
    ]
    with pytest.raises(GlottoscopeError, match=r"none of the study's languages\. It has deu-Latn, eng-Latn, fra-Latn"):
        read(tmp_path, source, "prompt", languages=["sw"])
    with pytest.raises(GlottoscopeError, match="no such file with a language code"):
        read(tmp_path, "[b]/{language}.csv", "prompt")


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Yields the commits of the data set org/reading on a stand-in for the hub, and the paths that it is asked for."""
    commits, requested = {"1" * 40: {"data/eng_Latn.jsonl": passages("en"), "data/deu_Latn.jsonl": passages("de")}}, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requested.append(self.path)
            _, _, rest = self.path.partition("?")[0].partition("/datasets/org/reading")
            kind, revision, name = [*rest[1:].split("/", 2), "", ""][:3]
            commit = list(commits)[-1] if revision in ("", "main") else revision
            error = (
                "RepoNotFound" if "org/reading" not in self.path else "" if commit in commits else "RevisionNotFound"
            )
            listing = {
                "id": "org/reading",
                "sha": commit,
                "siblings": [{"rfilename": own} for own in commits.get(commit, ())],
            }
            body = (commits[commit][name] if kind == "resolve" else json.dumps(listing)).encode()
            self.send_response(404 if error else 200)
            headers = {"X-Error-Code": error, "X-Repo-Commit": commit, "ETag": sha1(body).hexdigest()}
            for key, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(key, value)
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield commits, requested
        server.shutdown()


def test_a_data_set_on_the_hub_stays_at_its_commit(tmp_path, hub):
    def gold(revision="", **study):
        source = {"path": f"hf://datasets/org/reading{revision}/data/{{language}}.jsonl", "columns": BELEBELE}
        project = project_of(tmp_path, "unused.csv", data={"questions": source}, limit=1, **study)
        rows = Project(project.study, project.workspace.create()).corpora["questions"].rows()
        return [(row["dataset"], row["gold_answers"]) for row in rows.to_pylist()]

    commits, requested = hub
    assert gold(languages=["en"]) == [("reading", ["en 1"])]
    assert not any("deu" in path for path in requested)
    commits["2" * 40] = dict.fromkeys(commits["1" * 40], passages("new"))
    assert gold() == [("reading", ["de 1"]), ("reading", ["en 1"])]
    n_requests = len(requested)
    assert gold(languages=["de"]) == [("reading", ["de 1"])] and len(requested) == n_requests
    assert gold("@" + "2" * 40) == [("reading", ["new 1"])] * 2


def test_provenance_names_the_commit(tmp_path, hub):
    source = {"path": "hf://datasets/org/reading/data/deu_Latn.jsonl", "columns": BELEBELE}
    details = project_of(tmp_path, "unused.csv", data={"questions": source}).corpora["questions"].details()
    assert details["credit"] == f"hf://datasets/org/reading@{'1' * 40}"
    assert details["languages_read"] == {"reading": ["deu-Latn"]}


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("datasets/org/other/a.csv", "the hub has no such data set"),
        ("datasets/org/reading@v9/a.csv", "no such revision"),
        ("datasets/org/reading/a.csv", "no such file. There are data/eng_Latn.jsonl"),
        ("datasets/org/reading/{language}.jsonl", "no such file with a language code"),
        ("org/reading", "Write hf://datasets/OWNER/NAME/FILE"),
    ],
)
def test_a_mistake_in_an_address_on_the_hub(tmp_path, hub, path, message):
    with pytest.raises(GlottoscopeError, match=message):
        read(tmp_path, f"hf://{path}", "prompt")
