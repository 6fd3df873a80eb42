"""A workspace of each released format opens whole, and only what changed is made again."""

from itertools import count

import pytest

from glottoscope import GlottoscopeError
from glottoscope.workspace import migration
from glottoscope.workspace.checksums import is_sealed
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.plan import Plan
from glottoscope.workspace.store import read_parquet
from tests.answers.mock_server import MockServer, completion, passing_judge
from tests.studies import cli, edit_study, query
from tests.workspace.counting import GROWING, Count, Killed, counting, make, project_in
from tests.workspace.released import FORMAT_1, replying, run_released, write_old_study

CHEAP = {"response_languages", "verdicts"}
NEW = {"subword_counts", "sentence_losses", "weighted_vectors", "alignment_scores"}
CONTROLS = {"similarity_controls", "probe_controls", "tree_controls", "fact_controls"}


def work(folder, for_writing):
    plan = Plan(project_in(folder, for_writing))
    return {model: {step.name for step in steps} for model, steps in plan.work.items()}


def stored(folder):
    tables = {path: read_parquet(path) for path in folder.glob("results/parquet/*/model=*/data.parquet")}
    return {path: own.drop_columns({"item_digest"} & set(own.column_names)).to_pylist() for path, own in tables.items()}


def kill_the_migration(folder, monkeypatch, after):
    calls, rewrite = count(), migration._rewrite

    def rewrite_some(*arguments):
        if next(calls) == after:
            raise Killed
        rewrite(*arguments)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(migration, "_rewrite", rewrite_some)
        project_in(folder)


@pytest.mark.whole_run
def test_a_workspace_of_format_1(tmp_path, monkeypatch):
    numbers, workspace = count(), tmp_path / "results"
    respond = replying(lambda _: f"It is hard to say, number {next(numbers)}.")  # no two replies are the same
    with MockServer(respond) as server, MockServer(passing_judge(lambda _: completion("Yes"))) as judge:
        write_old_study(tmp_path, server, judge)
        run_released(FORMAT_1, tmp_path)
        cut_off = sorted(prompt for prompt in server.prompts if "Spain" in prompt)
        responses = "select model, prompt_code, question_id, response from responses where response != ''"
        before, rows = set(query(workspace, responses)), stored(tmp_path)
        assert cli("sql", "select format_version from build", "--format", "csv", cwd=tmp_path).stdout.split()[-1] == "1"

        cheap = CHEAP | CONTROLS | {"pair_similarities", "tree_comparisons"}
        expected = {"with-start": cheap | NEW, "without-start": cheap | NEW | {"probe_results", *GROWING}}
        expected |= dict.fromkeys(("served", "namesake", "imported"), CHEAP | {"generations"})
        assert work(tmp_path, for_writing=False) == expected
        for after in (0, 9, 9):
            kill_the_migration(tmp_path, monkeypatch, after)
        assert work(tmp_path, for_writing=True) == expected
        assert stored(tmp_path) == rows and all(map(is_sealed, rows))

        server.requests.clear()
        judged = set(judge.prompts)
        judge.requests.clear()
        with counting() as passes:
            make(tmp_path, cheap - CHEAP, models=["with-start"])
        assert passes == Count()
        cli("run", "study.yaml", cwd=tmp_path)
        assert sorted(set(server.prompts)) == sorted(set(cut_off)) != []
        assert judged and not judged & set(judge.prompts)

    assert before < set(query(workspace, responses))
    assert query(workspace, "select count(*) from analyses where status = 'not current'") == [(0,)]
    assert query(workspace, "select max(cut_off_share) from fidelity_by_model where model = 'served'") == [(0,)]
    assert "Nothing to recompute" in cli("run", "study.yaml", cwd=tmp_path).stderr

    edit_study(tmp_path, lambda study: study.update(limit=5, models=[{"name": "new", "hub": "./with-start"}]))
    with counting() as passes:
        assert len(make(tmp_path, [*GROWING, "generations"])) == 4
    assert passes == Count(), "the old rows and replies serve another name and a lower limit"


def test_a_users_dbt_folder_in_a_workspace_of_format_1_is_not_taken_over(tmp_path):
    (tmp_path / "workspace.json").write_text('{"format_version": 1}')
    (tmp_path / "dbt").mkdir()
    with pytest.raises(GlottoscopeError, match="Move or rename it"):
        Workspace.at(tmp_path).create()
    (tmp_path / "dbt").rename(tmp_path / "mine")
    assert Workspace.at(tmp_path).create().create().is_writable
