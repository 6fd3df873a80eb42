"""A workspace of each released format opens whole, and only what changed is made again."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from glottoscope import GlottoscopeError, load_study
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.plan import Plan
from glottoscope.workspace.project import Project
from tests.answers.mock_server import MockServer, completion
from tests.models.tiny import byte_tokenizer, save_tiny_model
from tests.studies import cli, query, write_answers, write_study

FORMAT_1 = "0ec2ef2"
CHEAP = {"response_languages", "verdicts"}
CONTROLS = {"similarity_controls", "probe_controls", "tree_controls", "fact_controls"}


def run_released(commit, folder):
    archive = subprocess.run(["git", "archive", commit], cwd=Path(__file__).parent.parent.parent, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout lacks the commit {commit}")
    (folder / "released").mkdir()
    subprocess.run(["tar", "-x", "-C", folder / "released"], input=archive.stdout, check=True)
    command = [sys.executable, "-c", "from orchestration.cli import main; main()", "run", "study.yaml"]
    subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONPATH": str(folder / "released")}, check=True)


def respond(request):
    is_short = "Spain" in request.prompt and request.body["max_tokens"] == 4
    return completion(None, "length") if is_short else completion("It is hard to say.")


@pytest.mark.whole_run
def test_a_workspace_of_format_1(tmp_path):
    for name in ("with-start", "without-start"):
        save_tiny_model("llama", tmp_path / name)
    bare = byte_tokenizer("llama")
    bare.backend_tokenizer.post_processor = None
    bare.save_pretrained(tmp_path / "without-start")
    write_answers(tmp_path / "answers.csv")
    with MockServer(respond) as server:
        models = [{"name": name, "hub": f"./{name}"} for name in ("with-start", "without-start")]
        models += [{"name": "served", "endpoint": {"url": server.url, "model": "m"}}]
        models += [{"name": "imported", "answers": "answers.csv"}]
        data = dict.fromkeys(("sentences", "pos", "treebanks", "questions", "facts"), "starter")
        study = write_study(tmp_path, models=models, data=data, languages=["en", "es", "zh"], max_new_tokens=4)
        run_released(FORMAT_1, tmp_path)
        workspace, cut_off = tmp_path / "results", [prompt for prompt in server.prompts if "Spain" in prompt]
        responses = "select model, prompt_code, question_id, response from responses where response != ''"
        before = set(query(workspace, responses))
        assert cli("sql", "select format_version from build", "--format", "csv", cwd=tmp_path).stdout.split()[-1] == "1"

        project = Project(load_study(study), Workspace.at(workspace))
        unchanged = CHEAP | CONTROLS | {"tree_comparisons"}
        assert {model: {step.name for step in steps} for model, steps in Plan(project).work.items()} == {
            "with-start": unchanged,
            "without-start": unchanged
            | {"embeddings", "pair_similarities", "probe_results", "induced_trees", "fact_rankings"},
            "served": CHEAP | {"generations"},
            "imported": CHEAP,
        }
        server.requests.clear()
        cli("run", "study.yaml", cwd=tmp_path)
        assert set(server.prompts) == set(cut_off) != set()

    assert before < set(query(workspace, responses))
    assert query(workspace, "select count(*) from analyses where status = 'not current'") == [(0,)]
    assert query(workspace, "select max(cut_off_share) from fidelity_by_model where model = 'served'") == [(0,)]
    assert "Nothing to recompute" in cli("run", "study.yaml", cwd=tmp_path).stderr


def test_a_users_dbt_folder_in_a_workspace_of_format_1_is_not_taken_over(tmp_path):
    (tmp_path / "workspace.json").write_text('{"format_version": 1}')
    (tmp_path / "dbt").mkdir()
    with pytest.raises(GlottoscopeError, match="Move or rename it"):
        Workspace.at(tmp_path).create()
    (tmp_path / "dbt").rename(tmp_path / "mine")
    assert Workspace.at(tmp_path).create().create().is_writable
