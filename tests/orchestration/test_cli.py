import json

import pytest

from glottoscope.study import PRESETS
from glottoscope.workspace.layout import FORMAT_VERSION
from tests.file_server import serve_folder
from tests.studies import add_model, cli, contents, edit_study, messages, write_answers, write_study

OFFLINE = {"HF_HUB_OFFLINE": "1"}


def test_a_second_run_recomputes_nothing(study):
    before = contents(study / "results" / "parquet"), (study / "results" / "warehouse.duckdb").read_bytes()
    result = cli("run", "study.yaml", cwd=study)
    assert (messages(result), "imported" in result.stdout) == (["Nothing to recompute."], True)
    assert (
        contents(study / "results" / "parquet"),
        (study / "results" / "warehouse.duckdb").read_bytes(),
    ) == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda s: s["models"][0].update(hub="no-such/model"),
            "decoder: 'no-such/model' is neither a folder nor",
        ),
        (
            lambda s: s.update(models=[{"name": "a", "hub": "./absent"}]),
            "absent is not a folder with a config.json",
        ),
        (lambda s: s["models"][0].update(hub="./odd"), "Check that it is a transformers language model"),
        (lambda s: s["models"][2].update(answers=["absent.csv"]), "absent.csv, which does not exist"),
        (
            lambda s: s["models"][2].update(answers=["bad.csv"]),
            "bad.csv, line 1: there is no column named response",
        ),
        (lambda s: s["data"].update(questions="bad.csv"), "bad.csv, line 1: there is no column named prompt"),
        (lambda s: s["data"].update(words="absent.tsv"), "absent.tsv, which does not exist"),
        (lambda s: s["data"].update(questions="multiq"), "Could not download"),
        (lambda s: s.update(langauges=["en"]), "unknown key `langauges`"),
        (lambda s: s.update(languages=["en", "qq"]), "'qq' is not a language code"),
        (lambda s: s.update(identifier="cld3"), "`identifier` names"),
        (lambda s: s.update(identifier="bad.csv"), "bad.csv"),
        (lambda s: s.update(judge={"hub": "./encoder"}), "cannot answer yes or no"),
        (
            lambda s: s["models"].append(
                {"name": "a", "endpoint": {"url": "http://127.0.0.1:9", "model": "m", "key_env": "UNSET"}}
            ),
            "UNSET is not set",
        ),
    ],
)
def test_bad_input_gets_one_message_and_the_warehouse_stays(study, change, message, tmp_path_factory):
    (study / "odd").mkdir()
    (study / "odd" / "config.json").write_text('{"model_type": "llama", "hidden_size": "wide"}')
    (study / "bad.csv").write_text("id,language,text\n1,en,a\n")
    before = (study / "results" / "warehouse.duckdb").read_bytes()
    edit_study(study, change)
    empty = tmp_path_factory.mktemp("empty")
    with serve_folder(empty) as (url, _):
        variables = OFFLINE | {"GLOTTOSCOPE_DATA": str(empty), "GLOTTOSCOPE_GITHUB_MIRROR": url}
        (line,) = messages(cli("run", "study.yaml", cwd=study, succeeds=False, env=variables))
    assert line.startswith("Error: ")
    assert message in line
    assert (study / "results" / "warehouse.duckdb").read_bytes() == before


def test_an_outdated_warehouse_is_not_shown_as_current(study):
    (study / "answers.csv").unlink()
    edit_study(study, lambda settings: settings.update(thresholds=[2]))
    result = cli("run", "study.yaml", "--model", "decoder", cwd=study, succeeds=False)
    assert ("is out of date. imported: " in result.stderr, result.stdout) == (True, "")


def test_running_one_model_does_not_drop_another_that_is_stale(study):
    before = (study / "results" / "warehouse.duckdb").read_bytes()
    write_answers(study / "answers.csv", seed=1)
    result = cli("run", "study.yaml", "--model", "decoder", cwd=study, succeeds=False)
    assert "the stale results of imported would leave the warehouse" in result.stderr
    assert (study / "results" / "warehouse.duckdb").read_bytes() == before


def test_an_unknown_model_option(study):
    result = cli("run", "study.yaml", "--model", "decodr", cwd=study, succeeds=False)
    assert "Its models are decoder, encoder, imported" in result.stderr


def test_forgetting_the_study_does_not_replace_its_results_with_the_starters(study):
    assert "another study" in cli("run", cwd=study, succeeds=False, env=OFFLINE).stderr


@pytest.mark.parametrize(
    "command", [("run", "study.yaml"), ("ui", "study.yaml"), ("sql", "select 1"), ("prune", "study.yaml")]
)
def test_a_newer_workspace_is_refused_and_untouched(study, command):
    (study / "results" / "workspace.json").write_text(json.dumps({"format_version": FORMAT_VERSION + 1}))
    before = contents(study)
    assert f"format version {FORMAT_VERSION + 1}" in cli(*command, cwd=study, succeeds=False).stderr
    assert contents(study) == before


@pytest.mark.parametrize("name", ["tmp/notes", "warehouse.duckdb", "report.html"])
def test_someone_elses_folder_is_not_made_a_workspace(study, name):
    (study / name).parent.mkdir(exist_ok=True)
    (study / name).write_text("mine")
    assert "is not a workspace" in cli("run", "study.yaml", "--workspace", ".", cwd=study, succeeds=False).stderr
    assert (study / name).read_text() == "mine"


def test_a_dry_run_says_what_and_why_and_writes_nothing(study):
    edit_study(study, lambda settings: settings.update(max_new_tokens=10))
    before = contents(study)
    lines = [" ".join(line.split()) for line in cli("run", "study.yaml", "--dry-run", cwd=study).stdout.splitlines()]
    # The tiny model's tokens are bytes, and a first token.
    prompts = json.loads(cli("sql", "select distinct prompt from responses", "--format", "json", cwd=study).stdout)
    n_tokens = sum(len(row["prompt"].encode()) + 1 for row in prompts)
    assert lines[2].startswith(f"decoder generations max_new_tokens changed {n_tokens:,} 2,880 ")
    assert lines[3].startswith("decoder response_languages generations changed")
    assert contents(study) == before


def test_a_dry_run_sizes_what_is_not_downloaded_yet(tmp_path, tiny_model):
    models = [{"name": "a", "hub": tiny_model("llama").location}]
    write_study(tmp_path, models=models, data={"sentences": "ted"}, languages=["en", "de"], limit=2000)
    output = cli(
        "run", "study.yaml", "--dry-run", cwd=tmp_path, env={"GLOTTOSCOPE_DATA": str(tmp_path / "data")}
    ).stdout
    assert "Downloads: ted (336.0 MB)" in output
    [vectors] = (line for line in output.splitlines() if " embeddings " in line)
    assert vectors.endswith(f" {2 * 2000 * 3 * 32 * 4 / 1e6:.1f} MB")
    assert [path.name for path in tmp_path.iterdir()] == ["study.yaml"]


def test_init_never_overwrites(tmp_path):
    cli("init", cwd=tmp_path)
    assert "already exists" in cli("init", "--preset", "quick", cwd=tmp_path, succeeds=False).stderr
    assert (tmp_path / "study.yaml").read_text() == (PRESETS / "starter.yaml").read_text()


def test_sql_is_read_only(study, tmp_path):
    assert cli("sql", "select count(*) as n from responses", "--format", "csv", cwd=study).stdout == "n\n576\n"
    assert "read-only" in cli("sql", "delete from responses", cwd=study, succeeds=False).stderr
    assert "no warehouse" in cli("sql", "select 1", cwd=tmp_path, succeeds=False).stderr


def test_prune_deletes_only_removed_models(study):
    edit_study(study, lambda settings: settings["models"].pop(0))
    add_model(study, name="new", answers=["answers.csv"])
    listed = cli("prune", "study.yaml", "--yes", cwd=study).stdout
    assert "decoder" in listed and "encoder" not in listed
    assert {path.name for path in (study / "results").rglob("model=*")} == {"model=encoder", "model=imported"}
