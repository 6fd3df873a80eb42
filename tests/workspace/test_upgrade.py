"""A workspace of each released format opens whole, and only what changed is made again."""

import json
import shutil
from itertools import count
from pathlib import Path

import pytest

from glottoscope import GlottoscopeError, read_table
from glottoscope.planning.migration import migrate, upgrade
from glottoscope.planning.opening import as_if_upgraded
from glottoscope.planning.plan import Plan
from glottoscope.planning.pruning import spares
from glottoscope.workspace.checksums import is_sealed
from glottoscope.workspace.layout import Workspace, write_text
from glottoscope.workspace.store import read_parquet
from tests.answers.mock_server import completion, passing_judge
from tests.models.tiny import byte_tokenizer
from tests.studies import add_model, cli, contents, edit_study, query, write_csv, write_study
from tests.workspace.counting import GROWING, Count, Killed, counting, make, project_in, rows
from tests.workspace.leaks import KEY, TokenServer, leaks
from tests.workspace.released import FORMAT_1, FORMAT_3, make_released, replying, run_released, write_old_study

CHEAP = {"response_languages", "verdicts"}
NEW = {"subword_counts", "sentence_losses", "unknown_shares", "weighted_vectors", "alignment_scores"}
CONTROLS = {"similarity_controls", "probe_controls", "tree_controls", "fact_controls"}


def work(folder, for_writing):
    plan = Plan(as_if_upgraded(project_in(folder, for_writing)))
    return {model: {step.name for step in steps} for model, steps in plan.work.items()}


def stored(folder):
    tables = {path: read_parquet(path) for path in folder.glob("results/parquet/*/model=*/data.parquet")}
    return {path: own.drop_columns({"item_digest"} & set(own.column_names)).to_pylist() for path, own in tables.items()}


def shared(folder):
    workspace = Workspace.at(folder / "results")
    own = filter(Path.exists, (workspace.warehouse, workspace.report))
    return [*own, *workspace.root.rglob("*.parquet"), *folder.glob("paper/*")]


def kill_the_migration(folder, monkeypatch, after):
    calls, rewrite = count(), upgrade.rewrite

    def rewrite_some(*arguments, **options):
        if next(calls) == after:
            raise Killed
        rewrite(*arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(upgrade, "rewrite", rewrite_some)
        project_in(folder)


def check_a_folder_that_went_before_the_upgrade(folder):
    shutil.rmtree(folder / "with-start")
    edit_study(folder, lambda study: study.update(models=study["models"][:1], judge=None))
    before = rows(folder, "generations", "with-start")
    make(folder)
    plan = Plan(project_in(folder))
    published = {own.analysis: own.note for own in plan.statuses if own.status == "published"}
    assert not plan.work and "could not be checked" in published["answers"]
    assert rows(folder, "generations", "with-start")["response"].equals(before["response"])
    assert not [spare.what for spare in spares(plan) if "with-start" in spare.what]


@pytest.mark.whole_run
def test_a_workspace_of_format_1(tmp_path, tmp_path_factory, monkeypatch):
    numbers, workspace = count(), tmp_path / "results"
    respond = replying(lambda _: f"It is hard to say, number {next(numbers)}.")  # no two replies are the same
    with TokenServer(respond) as server, TokenServer(passing_judge(lambda _: completion("Yes"))) as judge:
        write_old_study(tmp_path, server, judge)
        run_released(FORMAT_1, tmp_path)
        check_a_folder_that_went_before_the_upgrade(
            shutil.copytree(tmp_path, tmp_path_factory.mktemp("gone") / "study")
        )
        cut_off = sorted(prompt for prompt in server.prompts if "Spain" in prompt)
        responses = "select model, prompt_code, question_id, response from responses where response != ''"
        before, tables = set(query(workspace, responses)), stored(tmp_path)
        assert cli("sql", "select format_version from build", "--format", "csv", cwd=tmp_path).stdout.split()[-1] == "1"

        cheap = CHEAP | CONTROLS | {"pair_similarities", "tree_comparisons"}
        expected = {"with-start": cheap | NEW, "without-start": cheap | NEW | {"probe_results", *GROWING}}
        expected |= dict.fromkeys(("served", "namesake", "imported"), CHEAP | {"generations"})
        untouched = contents(workspace)
        assert work(tmp_path, for_writing=False) == expected
        assert len(read_table("generations", workspace, "served")) == len(rows(tmp_path, "generations", "served"))
        assert contents(workspace) == untouched
        assert len(leaks(shared(tmp_path), server, judge)) == 2 + 2 + 5, "warehouse, report, answers and verdicts"
        for after in (0, 9, 9):
            kill_the_migration(tmp_path, monkeypatch, after)
        assert work(tmp_path, for_writing=True) == expected
        assert stored(tmp_path) == tables and all(map(is_sealed, tables))

        server.requests.clear()
        judged = set(judge.prompts)
        judge.requests.clear()
        with counting() as passes:
            make(tmp_path, cheap - CHEAP, models=["with-start"])
        assert passes == Count()
        cli("run", "study.yaml", cwd=tmp_path)
        assert sorted(set(server.prompts)) == sorted(set(cut_off)) != []
        assert judged and not judged & set(judge.prompts)

    cli("export", "paper", cwd=tmp_path)
    assert leaks(shared(tmp_path), server, judge) == []
    assert query(workspace, "select distinct source from models where kind = 'endpoint'") == [("m",)]
    assert before < set(query(workspace, responses))
    assert query(workspace, "select count(*) from analyses where status = 'not current'") == [(0,)]
    assert query(workspace, "select max(cut_off_share) from fidelity_by_model where model = 'served'") == [(0,)]
    assert "Nothing to recompute" in cli("run", "study.yaml", cwd=tmp_path).stderr

    edit_study(tmp_path, lambda study: study.update(limit=5, models=[{"name": "new", "hub": "./with-start"}]))
    with counting() as passes:
        assert len(make(tmp_path, [*GROWING, "generations"])) == 4
    assert passes == Count(), "the old rows and replies serve another name and a lower limit"


@pytest.mark.whole_run
def test_a_workspace_of_format_3(tmp_path, tiny_model, monkeypatch):
    """It was asked three questions a language, and then two, when one server was forced and another's key was there."""
    numbers, workspace = count(), tmp_path / "results"
    write_csv(tmp_path / "open.csv", ("id", "language", "response", "prompt"), [("x", "es", "Sí, claro.", "¿Es así?")])
    # Format 3 knew a folder by files that loading does not read, too.
    shutil.copytree(tiny_model("llama").location, tmp_path / "local")
    byte_tokenizer("llama").save_pretrained(tmp_path / "words")
    for name in ("local/trainer_state.json", "local/training_args.bin", "words/notes.txt"):
        (tmp_path / name).write_text("{}")
    with (
        TokenServer(lambda _: completion(f"Number {next(numbers)}.")) as server,
        TokenServer(passing_judge(lambda _: completion("Yes"))) as judge,
    ):
        served = {"endpoint": {"url": server.url, "model": "m"}}
        secrets = {"api_key": KEY, "extra_headers": {"X-Gate": KEY}, "extra": {"auth": {"user": "me", "word": KEY}}}
        models = [
            {"name": "local", "hub": "./local", "tokenizer": "./words"},
            {"name": "forced", "revision": "v1"} | served,
            {"name": "keyed", "system": "Be brief.", "options": {"top_p": 1} | secrets} | served,
            {"name": "only-keyed", "revision": "v2", "options": secrets} | served,
            {"name": "imported", "answers": "open.csv"},
        ]
        study = {"models": models, "languages": ["en", "es"], "max_new_tokens": 4}
        study |= {"data": {"sentences": "starter", "questions": "starter"}}
        study |= {"judge": {"endpoint": {"url": judge.url, "model": "j"}}}
        write_study(tmp_path, **study, limit=3).rename(tmp_path / "first.yaml")
        write_study(tmp_path, **study, limit=2)
        make_released(FORMAT_3, tmp_path, "first.yaml", "study.yaml forced")
        tables, judged, n_asked = stored(tmp_path), len(judge.requests), len(server.requests)
        assert (n_asked, judged > 0) == (3 * 6 + 4, True)
        vectors = (workspace / "parquet" / "embeddings" / "model=local" / "data.parquet").stat()

        [damaged, *_] = leaks(workspace.glob("superseded/verdicts/*"), judge)
        Path(damaged).write_bytes(b"PAR1" + bytes(20) + Path(damaged).read_bytes()[24:])
        with pytest.raises(GlottoscopeError, match="key_env"):
            project_in(tmp_path)
        models[2]["options"] = {"top_p": 1}
        del models[3]["options"]
        write_study(tmp_path, **study, limit=2)

        (tmp_path / "local/eval_results.json").write_text("{}")
        untouched, planned = contents(workspace), work(tmp_path, for_writing=False)
        assert contents(workspace) == untouched
        assert {name for name, steps in planned.items() if steps & {"generations", *GROWING}} <= {"imported"}
        for after in (0, 3, 3):
            kill_the_migration(tmp_path, monkeypatch, after)
        assert work(tmp_path, for_writing=True) == planned and stored(tmp_path) == tables
        assert (workspace / "parquet" / "embeddings" / "model=local" / "data.parquet").stat().st_ino == vectors.st_ino
        with counting() as passes:
            make(tmp_path)
        assert (passes, len(server.requests), len(judge.requests)) == (Count(), n_asked, judged)
        assert leaks(set(shared(tmp_path)) - {Path(damaged)}, server, judge) == []
        assert b"127.0.0.1" not in Path(damaged).read_bytes()

        # Fewer questions are put together from the saved replies, under their new keys and a new name.
        (tmp_path / "local/trainer_state.json").unlink()
        write_study(tmp_path, **study, limit=1)
        add_model(tmp_path, **models[3] | {"name": "renamed"})
        with counting() as passes:
            make(tmp_path, ["generations"])
        assert (passes, len(server.requests)) == (Count(), n_asked)

        # What the force replaced stays replaced, while the others' earlier results are put back.
        write_study(tmp_path, **study, limit=3)
        make(tmp_path, ["generations"])
        assert len(server.requests) == n_asked + 2
        assert sorted(rows(tmp_path, "generations", "forced")["response"]) == [f"Number {at}." for at in range(18, 24)]


def test_replies_of_format_1_that_are_behind_no_result_are_found_whenever_the_study_names_their_judge(tmp_path):
    write_csv(tmp_path / "a.csv", ("id", "language", "prompt", "response"), [("x", "de", "Stimmt das?", "Ja, klar.")])
    workspace, models = Workspace.at(tmp_path / "results"), [{"name": "a", "answers": "a.csv"}]
    with TokenServer(passing_judge(lambda _: completion("Yes"))) as judge:
        write_study(tmp_path, models=models, judge=(asked := {"endpoint": {"url": judge.url, "model": "j"}}))
        make(tmp_path)
        [journal] = workspace.root.glob("journals/*/verdicts.a.jsonl")
        records = [json.loads(line) for line in journal.read_text().split("\n")[1:]]
        shutil.rmtree(workspace.root)
        lines = "".join("\n" + json.dumps({"key": own["key"], "reply": own["reply"]}) for own in records)
        write_text(workspace.named_journal("verdicts", "a"), lines)
        write_text(workspace.root / "workspace.json", '{"format_version": 1}')
        judge.requests.clear()
        for settings in ({}, {"judge": asked}):
            write_study(tmp_path, models=models, **settings)
            make(tmp_path)
    assert (judge.requests, list(rows(tmp_path, "verdicts", "a")["is_correct"])) == ([], [True])


def test_a_users_dbt_folder_in_a_workspace_of_format_1_is_not_taken_over(tmp_path):
    (tmp_path / "workspace.json").write_text('{"format_version": 1}')
    (tmp_path / "dbt").mkdir()
    with pytest.raises(GlottoscopeError, match="Move or rename it"):
        migrate(Workspace.at(tmp_path).create())
    (tmp_path / "dbt").rename(tmp_path / "mine")
    migrate(workspace := Workspace.at(tmp_path).create())
    assert not workspace.needs_migration and (tmp_path / "dbt").is_dir()
