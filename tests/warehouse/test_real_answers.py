"""One run on real answer files: the genus-paper preset, fetched from a loopback server in MultiQ's layout.

The released MultiQ files are not available to test with. Their stand-ins have real counts, but which question got
which label is simulated, with no genus effect.
"""

import csv
import json
from collections import defaultdict
from pathlib import Path

import pytest

from glottoscope.corpora.catalogue import catalogue
from tests.file_server import serve_folder
from tests.statistics.plain import plain_switch_cells, plain_switch_scores
from tests.studies import built_once, cli, edit_study, query, write_csv

# model: genus fidelity in Table 1; correct answers kept at 20, 50 and 100; genera kept in Table 2
EXPECTED = {
    "llama-2-7b": (17.3, (4573, 3873, 1584), (24, 15, 6)),
    "llama-2-13b": (23.1, (5847, 4874, 3461), (23, 17, 7)),
    "llama-2-70b": (27.9, (7383, 6437, 5122), (26, 16, 11)),
    "mistral-7b": (75.0, (3706, 3256, 1733), (14, 8, 3)),
    "mixtral-8x7b": (73.9, (8831, 7670, 5731), (33, 20, 11)),
    "qwen1.5-7b": (70.5, (3914, 2852, 1043), (22, 9, 4)),
}
CONFUSION = ("command-r", "gpt-4-turbo", "llama-2-instruct")
SIB = ("deu_Latn", "nld_Latn", "zho_Hans", "ewe_Latn")
TOOLS = Path(__file__).parents[1] / "answers" / "tools"


def read_csv(path, **dialect):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, **dialect))


@pytest.fixture(scope="module")
def workspace(corpora, tmp_path_factory):
    site, data = tmp_path_factory.mktemp("site"), tmp_path_factory.mktemp("data")
    for file in (file for record in catalogue().values() if not record.folder for file in record.files):
        real = corpora / (file.file if file.sha256 else file.file.replace("multiq/", "multiq-rebuilt/"))
        (site / file.github).parent.mkdir(parents=True, exist_ok=True)
        (site / file.github).symlink_to(real)

    def write(folder):
        cli("init", "--preset", "genus-paper", cwd=folder)
        # A perfectly faithful model: it answers 40 questions with others in the same language.
        rows = read_csv(corpora / "multiq" / "MultiQ.csv")
        prompts, ids = (
            {(row["id"], row["language"]): row["prompt"] for row in rows},
            sorted({row["id"] for row in rows}),
        )
        others = dict(zip(ids[:40], ids[-40:], strict=True))
        answers = [(name, code, prompts[others[name], code]) for name, code in prompts if name in others]
        write_csv(folder / "faithful.csv", ("id", "language", "response"), answers)
        labels = [(1, "de", "bar_Latn"), (2, "de", "pdc_Latn"), (3, "de", "zxx_Latn"), (4, "de", "mis")]
        write_csv(folder / "glotlid.csv", ("id", "language", "detected_language"), labels)
        more = [{"name": name, "answers": [f"language-confusion-{name}"]} for name in CONFUSION]
        more += [{"name": name, "answers": [f"{name}.csv"]} for name in ("faithful", "glotlid")]
        (folder / "sib").mkdir()
        for code in SIB:
            (folder / "sib" / f"{code}.tsv").symlink_to(corpora / "sib200-gpt-4" / f"{code}.tsv")
        more += [{"name": "topics", "answers": [{"path": "sib", **catalogue()["sib200-gpt-4"].settings}]}]
        more += [{"name": "harness", "answers": [{"path": str(TOOLS / "lm-eval"), "filter": "flexible-extract"}]}]
        edit_study(folder, lambda study: study.update(models=study["models"] + more, identifier="cld2"))

    with serve_folder(site) as (url, _):
        variables = {"GLOTTOSCOPE_DATA": str(data), "GLOTTOSCOPE_GITHUB_MIRROR": url}
        return built_once(tmp_path_factory, "real-answers", write, variables) / "results"


@pytest.mark.parametrize("model", EXPECTED)
def test_tables_1_and_2_of_the_genus_paper(workspace, model):
    fidelity, n_correct, n_genera = EXPECTED[model]
    found = query(
        workspace,
        "select dataset, n_prompts, 100 * genus_fidelity from fidelity_by_model where model = ?",
        model,
    )
    assert found == [("multiq", 27_400, pytest.approx(fidelity, abs=2.5))]
    rows = query(
        workspace,
        "select n_correct, n_genera, genus_lift from switch_scores where model = ? order by threshold",
        model,
    )
    assert tuple(row[0] for row in rows) == n_correct
    assert all(0 <= row[1] - paper <= 2 for row, paper in zip(rows, n_genera, strict=True)), (
        "we add Latin and Esperanto"
    )
    assert max(abs(row[2]) for row in rows) < 0.02


@pytest.mark.parametrize("model", EXPECTED)
def test_switch_cells_equal_sets(workspace, corpora, model):
    verdicts = defaultdict(dict)
    for row in read_csv(corpora / catalogue()[f"multiq-{model}"].files[1].file.replace("multiq/", "multiq-rebuilt/")):
        verdicts[row["language"]][row["id"]] = row["eval_completion"].lower().startswith("yes")
    classes = {
        code: rest
        for code, *rest in query(workspace, "select distinct prompt_code, language, prompt_genus from responses")
    }
    for threshold in (20, 50, 100):
        cells = plain_switch_cells(verdicts, classes, threshold)
        where = ("where model = ? and threshold = ?", model, threshold)
        found = query(
            workspace,
            f"select source_genus, target_genus, score, score_with_self, score_union from switch_matrix {where[0]}",
            *where[1:],
        )
        assert {row[:2]: row[2:] for row in found} == cells
        scores = query(
            workspace,
            f"select switch_in, switch_out, switch_in_with_self from switch_scores {where[0]}",
            *where[1:],
        )
        assert scores == [pytest.approx(plain_switch_scores(cells))]


def test_every_multiq_code_has_a_genus(workspace):
    sql = "select count(distinct prompt_code), count(distinct language), count(*) - count(prompt_genus) from responses"
    assert query(workspace, f"{sql} where dataset = 'multiq'") == [(137, 132, 0)]


def test_a_faithful_model_is_not_blamed_for_the_identifier(workspace):
    sql = "select language, language_fidelity, genus_fidelity from fidelity_by_language where model = 'faithful'"
    rows = {language: rest for language, *rest in query(workspace, sql)}
    for language in ("bm", "ee", "ilo", "kri", "lus", "mni"):
        assert rows[language] == [None, None]
    measured = [figure for figure, _ in rows.values() if figure is not None]
    assert len(measured) > 100 and min(measured) >= 0.75
    sql = "select language_fidelity, genus_fidelity, genus_fidelity_all from fidelity_by_model where model = 'faithful'"
    assert query(workspace, sql) == [pytest.approx((0.99, 0.99, 0.91), abs=0.015)]
    assert "No accuracy for command-r, faithful" in (workspace.parent / "output.txt").read_text()
    assert query(workspace, "select count(*) from identifier_recall where model = 'mistral-7b'") == [(0,)]


def test_models_are_compared_only_on_codes_that_both_keep(workspace):
    sql = "select n_codes from model_differences where model_a = 'faithful' and model_b = 'mistral-7b' and metric = ?"
    counted = (
        "select count(distinct prompt_code) from responses where model = 'faithful' and is_same_language is not null"
    )
    kept = query(workspace, counted)
    assert query(workspace, sql, "language_fidelity") == kept < query(workspace, sql, "genus_fidelity_all") == [(137,)]


@pytest.mark.parametrize(
    ("model", "task", "published"),
    [
        ("llama-2-instruct", "monolingual", 48.3),
        ("llama-2-instruct", "crosslingual", 38.4),
        ("gpt-4-turbo", "monolingual", 99.3),
    ],
)
def test_line_pass_rates_are_those_of_marchisio_et_al(workspace, model, task, published):
    sql = """
        with by_source as (
            select language, split_part(question_id, ':', 1), avg(is_line_pass::int) as rate
            from responses where model = ? and dataset = ? group by all
        )
        select 100 * avg(rate) from (select avg(rate) as rate from by_source group by language)
    """
    assert query(workspace, sql, model, task) == [(pytest.approx(published, abs=2.5),)]


def test_gpt_4_turbo_keeps_its_language(workspace):
    sql = "select language_fidelity, unclear_share from answer_headlines where (model, dataset) = (?, ?)"
    [(fidelity, unclear)] = query(workspace, sql, "gpt-4-turbo", "monolingual")
    assert fidelity >= 0.997 and unclear < 0.05


@pytest.mark.parametrize("model", CONFUSION)
def test_language_confusion_loses_no_row(workspace, corpora, model):
    tasks = [row["task"] for row in read_csv(corpora / "language-confusion" / f"{model}.csv")]
    found = query(workspace, "select dataset, n_prompts from fidelity_by_model where model = ?", model)
    assert dict(found) == {task: tasks.count(task) for task in ("monolingual", "crosslingual")}


def test_tagalog_has_a_syntax(workspace):
    sql = "select count(distance) from typological_distances where language_a = 'fil' and feature_set = 'syntax'"
    assert query(workspace, sql)[0][0] > 100


def test_genus_beyond_wals(workspace):
    assert query(workspace, "select accuracy >= 0.97, is_used from genus_inference") == [(True, True)]
    assert query(workspace, "select genus, genus_source from languages where language = 'pdc'") == [
        ("Germanic", "uriel_inferred")
    ]
    sql = "select language_fidelity, genus_fidelity, unidentified_share from fidelity_by_model where model = 'glotlid'"
    assert query(workspace, sql) == [(0, 0.5, 0.5)]


def test_answers_are_scored_by_their_own_gold_and_choices(workspace, corpora):
    topics, expected = catalogue()["sib200-gpt-4"].settings["choices"], {}
    for code in SIB:
        for row in read_csv(corpora / "sib200-gpt-4" / f"{code}.tsv", delimiter="\t"):
            named = [topic for topic in topics if any(part in row["gpt-4"].lower() for part in topic.split("/"))]
            # Which of several named topics is the stated one takes a reader.
            is_plain = len(named) < 2 or row["category"] not in named
            expected[code.replace("_", "-"), row["index_id"]] = named == [row["category"]] if is_plain else None
    sql = "select prompt_code, question_id, is_correct from responses where model = 'topics' and dataset = 'sib200'"
    found = {(code, name): is_correct for code, name, is_correct in query(workspace, sql)}
    # A substring misses inflected forms, such as "sport".
    plain = [key for key in expected if expected[key] is not None]
    assert found.keys() == expected.keys() and len(plain) > 0.7 * len(found)
    assert sum(found[key] != expected[key] for key in plain) <= 0.02 * len(plain)
    assert query(workspace, "select n_languages from switch_scores where model = 'topics' and threshold = 20") == [(4,)]


def test_a_data_set_without_fidelity_has_none(workspace):
    figures = "columns('^[^n].*(_fidelity(_all|_low)?|_pass_rate)$|(english|unidentified)_share')"
    for level in ("model", "genus", "language"):
        rows = query(workspace, f"select distinct {figures} from fidelity_by_{level} where model = 'topics'")
        assert {value for row in rows for value in row} == {None}
    assert query(workspace, "select count(*) from genus_confusion where model = 'topics'") == [(0,)]
    sql = "select reason, n_items from left_out where model = 'topics' and asset = 'fidelity_by_model'"
    assert query(workspace, sql) == [("answer in a data set with `fidelity: false`", 204 * len(SIB))]


def test_accuracy_is_that_of_the_tool_that_made_the_answers(workspace):
    sql = "select dataset, language, accuracy from fidelity_by_language where model = 'harness' order by all"
    results = json.loads(next(TOOLS.glob("lm-eval/*/results_*")).read_text())["results"]
    assert query(workspace, sql) == [
        *(("capitals", code, results[f"capitals_{code}"]["exact_match,flexible-extract"]) for code in ("de", "en")),
        *(("pick_mc1", code, results[f"pick_{code}_mc1"]["acc,none"]) for code in ("de", "en")),
    ]


def test_a_run_says_what_it_read(workspace):
    output = (workspace.parent / "output.txt").read_text()
    assert "Read topics (sib200): 4 languages, deu-Latn, ewe-Latn, nld-Latn, zho-Hans" in output
    assert "columns ignored: domain" in output
