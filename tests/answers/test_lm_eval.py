"""The output of lm-evaluation-harness. The logs in tools/ are the real tool's."""

import json
import shutil
from collections import defaultdict
from pathlib import Path
from statistics import mean

import pytest

from glottoscope.answers.files.rows import read_task_name
from glottoscope.answers.grading.verdict_words import read_verdict
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.study.data import Source
from tests.answers.studied import imported
from tests.saved import json_lines, write_files

TOOLS = Path(__file__).with_name("tools")
RESULTS = json.loads(next(TOOLS.glob("lm-eval/*/results_*")).read_text())["results"]
FLEXIBLE = {"path": "out", "filter": "flexible-extract"}


def accuracies(folder, source, notes=None):
    found = defaultdict(list)
    for dataset, code, verdict in imported(folder, source, "dataset prompt_code imported_verdict", notes):
        found[dataset, code].append(read_verdict(verdict))
    return {key: mean(own) for key, own in found.items()}


@pytest.fixture
def harness(tmp_path):
    """The folder that holds the copy's files."""
    return next(shutil.copytree(TOOLS / "lm-eval", tmp_path / "out").iterdir())


def rewrite(folder, pattern, change):
    for path in folder.glob(pattern):
        path.write_text(json_lines(filter(None, map(change, map(json.loads, path.read_text().splitlines())))))


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize("name", ["strict-match", "flexible-extract"])
def test_accuracy_is_the_harnesss_own(tmp_path, harness, name, is_old):
    if is_old:
        rewrite(harness, "samples_*", lambda own: {key: own[key] for key in own if key not in ("filter", "metrics")})
    notes = Notes()
    assert accuracies(tmp_path, {"path": "out", "filter": name}, notes) == {
        **{("capitals", code): RESULTS[f"capitals_{code}"][f"exact_match,{name}"] for code in ("de", "en")},
        **{("pick_mc1", code): RESULTS[f"pick_{code}_mc1"]["acc,none"] for code in ("de", "en")},
    }
    assert notes.details["scored_by"] == ["acc, filter none", f"exact_match, filter {name}"]
    assert not notes.details.keys() & {"warnings", "files_ignored"} and not notes.left_out


def test_samples_that_were_saved_again_as_one_list_with_their_keys_reversed(tmp_path, harness):
    clean = imported(tmp_path, FLEXIBLE, "question_id prompt response imported_verdict")
    for path in harness.glob("samples_*"):
        lines = path.read_text().splitlines()
        path.write_text(
            json.dumps([json.loads(own, object_pairs_hook=lambda pairs: dict(pairs[::-1])) for own in lines])
        )
    assert imported(tmp_path, FLEXIBLE, "question_id prompt response imported_verdict") == clean


def test_responses_are_whole_and_prompts_are_without_the_chat_template(tmp_path, harness):
    rows = imported(tmp_path, FLEXIBLE, "dataset question_id prompt response", languages=["en"], limit=1)
    question = "What is the name of the capital city of Spain?"
    assert rows == [
        ("capitals", "0", question, "The capital city of Spain is Madrid."),
        ("pick_mc1", "0", question, None),
    ]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({}, "several filters.*Name one of strict-match, flexible-extract"),
        ({"filter": "flexible"}, "no filter named flexible. Name one of strict-match, flexible-extract"),
        ({"filter": "strict-match", "metric": "f1"}, "no metric named f1. Name one of exact_match"),
        ({"filter": "strict-match", "language": "fr"}, "could be in de or fr"),
        ({"scorer": "match"}, "`scorer` does not apply.*Its own settings are filter"),
    ],
)
def test_the_study_must_name_a_filter(tmp_path, harness, source, message):
    with pytest.raises(GlottoscopeError, match=message):
        accuracies(tmp_path, {"path": "out", **source})


def test_another_metric_can_be_named_unless_it_is_graded(tmp_path, harness):
    rewrite(harness, "samples_pick_en*", lambda own: own | {"acc_norm": own["doc_id"] % 2, "f1": 0.5})
    path, notes = str(next(harness.glob("samples_pick_en*"))), Notes()
    source = {"path": path, "metric": "acc_norm", "language": "en"}
    assert accuracies(tmp_path, source, notes) == {("pick_mc1", "en"): 0.5}
    assert "gives acc_norm 0.5000, but its results file 1.0000" in notes.details["warnings"][0]
    with pytest.raises(GlottoscopeError, match="f1 is not always 1 or 0"):
        accuracies(tmp_path, {"path": path, "metric": "f1"})


def test_a_folder_that_cannot_be_read_as_one_run(tmp_path, harness):
    def refused(message):
        with pytest.raises(GlottoscopeError, match=message):
            accuracies(tmp_path, FLEXIBLE)

    again = shutil.copytree(harness, tmp_path / "out" / "again")
    refused("two runs of a task, or two models")
    shutil.rmtree(again)
    rewrite(harness, "samples_pick_de*", lambda own: own | {"resps": []})
    refused("not as lm-evaluation-harness writes it")
    rewrite(harness, "samples_*", lambda own: {key: own[key] for key in own if key != "filter"})
    results = next(harness.glob("results_*")).rename(tmp_path / "moved")
    refused("line 5: question 0 is repeated.*results_TIME.json")
    for path in harness.iterdir():
        path.unlink()
    results.rename(harness / "results_2025-01-01T00-00-00.json")
    refused("Run it with --log_samples")


def test_rows_in_another_order_are_not_taken_for_translations(tmp_path, harness):
    rewrite(harness, "samples_pick_de*", lambda own: own | {"doc_id": 3 - own["doc_id"]})
    notes = Notes()
    ids = [
        name for dataset, name in imported(tmp_path, FLEXIBLE, "dataset question_id", notes) if dataset == "pick_mc1"
    ]
    assert len(set(ids)) == 8 and "pick_mc1 is known to be in two languages" in notes.details["warnings"][0]
    named = imported(tmp_path, FLEXIBLE | {"columns": {"id": "label"}, "dataset": "all"}, "question_id")
    assert {name for (name,) in named} == {f"{task}:{at}" for task in ("capitals", "pick_mc1") for at in range(4)}


def write_tasks(folder, targets):
    """Takes each task's targets, a character each."""
    for task, own in targets.items():
        samples = [{"doc_id": at, "target": it, "resps": [[["-1", "False"]]], "acc": 1} for at, it in enumerate(own)]
        write_files(folder, {f"out/samples_{task}_2025-01-01T00-00-00.jsonl": json_lines(samples)})


def paired_with_english(folder, notes=None, **source):
    rows = imported(folder, {"path": "out", **source}, "prompt_code question_id", notes)
    return {code for code, name in rows if ("en", name) in rows}


@pytest.mark.parametrize("odd", ["ar", "ja"])
def test_one_language_in_another_order_is_kept_apart(tmp_path, odd):
    codes, notes = {"ar", "de", "en", "es", "fr", "it", "ja", "ko"}, Notes()
    write_tasks(tmp_path, {f"quiz_{code}": "BCDABCDA" if code == odd else "ABCDABCD" for code in codes})
    assert paired_with_english(tmp_path, notes) == codes - {odd}
    assert f"do not show that {odd} have the questions of" in notes.details["warnings"][0]


@pytest.mark.parametrize(("english", "german"), [("0000", "0000"), ("000000000001", "100000000000"), ("klmn", "wxyz")])
def test_targets_that_show_nothing_pair_nothing_unless_the_study_says_so(tmp_path, english, german):
    write_tasks(tmp_path, {"pairs_en": english, "pairs_de": german})
    assert paired_with_english(tmp_path) == {"en"}
    assert paired_with_english(tmp_path, columns={"id": "doc_id"}) == {"en", "de"}


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("kbl_bar_exam", "bar in the name kbl_bar_exam could be Bavarian"),
        ("mafand_en-amh_prompt_1", "could be in en or amh"),
        ("mlqa_zh_ar", "could be in zh or ar"),
    ],
)
def test_a_doubtful_language_in_a_tasks_name(tmp_path, task, message):
    write_tasks(tmp_path, {task: "AB"})
    with pytest.raises(GlottoscopeError, match=message):
        imported(tmp_path, "out", "prompt_code")


@pytest.mark.parametrize(
    ("task", "settings", "expected"),
    [
        ("mgsm_direct_de", {}, ("mgsm_direct", "de")),
        ("mgsm_en_cot_sw", {}, ("mgsm_en_cot", "sw")),
        ("mgsm_en_cot_en", {}, ("mgsm_en_cot", "en")),
        ("lambada_openai_mt_de", {}, ("lambada_openai_mt", "de")),
        ("belebele_zho_Hant", {}, ("belebele", "zho-Hant")),
        ("arc_de", {}, ("arc", "de")),
        ("xcopa_id", {}, ("xcopa", "id")),
        ("afrimgsm_ewe_prompt_1", {}, ("afrimgsm_prompt_1", "ewe")),
        ("global_mmlu_full_de_international_law", {}, ("global_mmlu_full_international_law", "de")),
        ("include_base_44_german_stem", {}, ("include_base_44_stem", "german")),
        ("afrixnli_en_direct_amh", {}, ("afrixnli_en_direct", "amh")),
        ("global_mmlu_full_pt_us_foreign_policy", {}, ("global_mmlu_full_us_foreign_policy", "pt")),
        ("mmmlu_ko_kr_anatomy", {}, ("mmmlu_anatomy", "ko")),
        ("arc_challenge_mt_de", {}, ("arc_challenge_mt", "de")),
        ("arc_mt", {}, ("arc", "mt")),
        ("include_base_44_german_few_shot_en_stem", {}, ("include_base_44_few_shot_en_stem", "german")),
        ("include_base_44_north_macedonian_stem", {}, ("include_base_44_stem", "macedonian")),
        ("multiblimp_got", {}, ("multiblimp", "got")),
        ("xwinograd_jp", {}, ("xwinograd", "ja")),
        ("polemo2_in", {"language": "pl"}, ("polemo2_in", None)),
        ("csatqa_li", {"language": "ko"}, ("csatqa_li", None)),
        ("agieval_lsat_ar", {}, ("agieval_lsat_ar", None)),
        ("my_eval", {}, ("my_eval", None)),
        ("gsm8k", {}, ("gsm8k", None)),
        ("arc_easy", {}, ("arc_easy", None)),
        ("mlqa_ar_en", {"pattern": "mlqa_*_{language}"}, ("mlqa", "en")),
    ],
)
def test_the_language_in_a_tasks_name(task, settings, expected):
    assert read_task_name(task, Source(path=".", **settings), "here")[:2] == expected
