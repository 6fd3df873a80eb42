"""Inspect's logs. Those in tools/ are the real tool's."""

import gzip
import json
from itertools import cycle
from pathlib import Path
from statistics import mean

import pytest

from glottoscope.answers.grading.verdict_words import read_verdict
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from tests.answers.studied import imported
from tests.saved import write_files

TOOLS = Path(__file__).with_name("tools")


@pytest.fixture
def log():
    return json.loads(gzip.decompress((TOOLS / "capitals.json.gz").read_bytes()))


def save(folder, log, name="log.json"):
    return str(write_files(folder, {name: json.dumps(log)}) / name)


@pytest.mark.parametrize("at", [0, 1])
def test_accuracy_is_inspects_own_in_both_formats(tmp_path, log, at):
    score, columns = log["results"]["scores"][at], "dataset prompt_code question_id prompt response imported_verdict"
    archived, plain = (
        imported(tmp_path, {"path": str(TOOLS / name), "scorer": score["name"]}, columns)
        for name in ("inspect", "capitals.json.gz")
    )
    assert archived == plain
    assert mean(read_verdict(row[-1]) for row in plain) == score["metrics"]["accuracy"]["value"]
    assert [row[:3] for row in plain] == [("capitals", code, f"q0{n}") for code in ("en", "de") for n in (1, 2, 3, 4)]
    assert plain[0][3:5] == ("What is the name of the capital city of Spain?", "The capital city of Spain is Madrid.")


def test_where_inspect_can_have_the_language_and_the_id(tmp_path, log):
    def keys(**source):
        rows = imported(tmp_path, {"path": save(tmp_path, log), "scorer": "match", **source}, "prompt_code question_id")
        return sorted(rows)[0]

    for number, sample in enumerate(log["samples"]):
        sample["id"] = number
    assert keys() == ("de", "0")
    assert keys(columns={"id": "question"}) == ("de", "q01")
    for sample in log["samples"]:
        sample["metadata"] = {}
    with pytest.raises(GlottoscopeError, match="sample 0: nothing says which language"):
        keys()
    log["eval"]["task"] = "evals/capitals_fr"
    assert keys() == ("fr", "0")


@pytest.mark.parametrize("starts", ["id", "no", "ts", "geo cat"])
def test_the_start_of_an_id_does_not_beat_the_stated_language(tmp_path, log, starts):
    def keys(**source):
        rows = imported(tmp_path, {"path": save(tmp_path, log), "scorer": "match", **source}, "prompt_code question_id")
        return sorted(rows)

    for number, (sample, start) in enumerate(zip(log["samples"], cycle(starts.split()))):
        sample |= {"id": f"{start}_{number}", "metadata": {}}
    log["eval"]["task"] = "quiz_de"
    assert keys(language="de") == sorted(("de", sample["id"]) for sample in log["samples"])
    if starts == "ts":
        with pytest.raises(GlottoscopeError, match="seems to be in de, but ids such as ts_0 in ts"):
            keys()
    elif starts in ("id", "no"):
        assert keys() == keys(language="de")


def test_what_inspect_scores_in_other_ways(tmp_path, log):
    def read(**source):
        return imported(tmp_path, {"path": save(tmp_path, log), **source}, "imported_verdict", notes)

    notes = Notes()
    with pytest.raises(GlottoscopeError, match=r"several scorers.*Name one of includes, match"):
        read()
    log["samples"][0]["scores"]["match"]["value"] = "P"
    with pytest.raises(GlottoscopeError, match="sample q01-de: match gives P"):
        read(scorer="match")
    log["samples"][0] |= {"scores": {}, "output": {"choices": []}, "error": {"message": "Timed out"}}
    assert (len(read(scorer="match")), notes.left_out) == (7, {"request that failed or was filtered": 1})
    log["samples"] += [own | {"epoch": 2, "scores": {"match": {"value": True}}} for own in log["samples"][1:]]
    with pytest.raises(GlottoscopeError, match=r"several epochs.*Name one of 1, 2"):
        read(scorer="match")
    assert read(epoch=2) == [("1",)] * 7


def test_a_folder_of_inspects_logs(tmp_path, log):
    notes, source = Notes(), {"path": "logs", "scorer": "match"}
    save(tmp_path, log, "logs/retry.json")
    save(tmp_path, log | {"status": "error"}, "logs/first.json")
    assert len(imported(tmp_path, source, "response", notes)) == 8
    assert notes.details["files_ignored"] == ["first.json (its run did not finish)"]
    save(tmp_path, log | {"eval": log["eval"] | {"model": "other"}}, "logs/first.json")
    with pytest.raises(GlottoscopeError, match="two models' logs"):
        imported(tmp_path, source, "response")
    (tmp_path / "cut.eval").write_bytes(next(TOOLS.glob("inspect/*")).read_bytes()[:9000])
    with pytest.raises(GlottoscopeError, match="cannot be read as a log of Inspect"):
        imported(tmp_path, "cut.eval", "response")
