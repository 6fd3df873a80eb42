"""Crashes, full disks, rival runs and failing models. Each ends with a whole warehouse."""

import os
import re
import resource
import shlex
import signal
import subprocess
import sys
from collections import Counter
from functools import partial

import dagster as dg
import duckdb
import psutil

from glottoscope.planning.analyses import STEPS
from glottoscope.planning.opening import open_project
from glottoscope.steps.making import make_partition
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.store import read_parquet, read_stamp, write_stamped
from orchestration.instance import open_instance
from tests.answers.mock_server import MockServer, completion, echo, failure, passing_judge
from tests.studies import (
    COMMAND,
    add_model,
    cli,
    contents,
    edit_study,
    published,
    query,
    start,
    wait_until,
    write_answers,
    write_csv,
)

KEY = "sk-not-a-real-key-0123456789"


def warehouse_bytes(study):
    return (study / "results" / "warehouse.duckdb").read_bytes()


def run_on_a_full_disk(study):
    """The first limit stops Dagster's own history, and the second the build."""
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}  # Python would keep bytecode that the limit had cut
    for limit in (20_000, 3_000_000):
        fill_disk = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (limit, limit))
        command = [COMMAND, "run", "study.yaml"]
        full = subprocess.run(command, cwd=study, env=variables, capture_output=True, preexec_fn=fill_disk)
        assert (full.returncode, b"Traceback" in full.stderr, b"free space" in full.stderr) == (1, False, True), full


def kill_a_run(study, condition):
    before, run = warehouse_bytes(study), start("run", "study.yaml", cwd=study)
    wait_until(lambda: condition() or run.poll() is not None, interval=0.01)
    family = psutil.Process(run.pid).children(recursive=True)
    run.kill()
    assert run.wait() == -signal.SIGKILL, (study / "run.log").read_text()
    wait_until(lambda: all(not own.is_running() or own.status() == "zombie" for own in family), 10, "orphans to end")
    assert warehouse_bytes(study) == before


def run_twice_at_once_while_a_user_holds_the_warehouse(study):
    (study / "results" / "warehouse.duckdb").chmod(0o644)
    with duckdb.connect(study / "results" / "warehouse.duckdb") as held:
        held.execute("create table mine as select 1")
        assert (study / "results" / "warehouse.duckdb.wal").exists()
        runs = [start("run", "study.yaml", cwd=study) for _ in range(2)]
        assert [run.wait() for run in runs] == [0, 0], (study / "run.log").read_text()
        assert held.execute("select count(distinct model) from analyses").fetchall() == [(3,)]


def run_statuses(study):
    with open_instance(Workspace.at(study / "results")) as instance:
        return Counter(run.status.value for run in instance.get_runs())


def test_a_full_disk_then_kill_9_at_each_stage_then_two_runs_at_once(study, monkeypatch):
    """The mishaps follow each other, so that one build shows the recovery from them all."""
    results, before = study / "results", warehouse_bytes(study)
    write_answers(study / "more.csv", seed=2)
    add_model(study, name="more", answers=["more.csv"])
    edit_study(study, lambda settings: settings["models"].pop(1))
    run_on_a_full_disk(study)
    assert warehouse_bytes(study) == before

    write_csv(study / "open.csv", ("id", "language", "response", "prompt"), [("x", "de", "Ja", "Stimmt das?")])
    monkeypatch.setenv("KEY", KEY)
    is_slow, n_failed = True, run_statuses(study)["FAILURE"]

    def respond(request):
        if is_slow and len(server.requests) > 100:
            server.hang()
        return echo(request)

    with MockServer(respond) as server, MockServer(passing_judge(lambda _: completion("Yes."))) as judge:
        add_model(study, name="served", endpoint={"url": server.url, "model": "mock", "key_env": "KEY"})
        add_model(study, name="judged", answers=["open.csv"])
        edit_study(study, lambda s: s.update(limit={"words": 70}, judge={"endpoint": {"url": judge.url, "model": "j"}}))
        kill_a_run(study, lambda: list(results.glob("tmp/embeddings-decoder/*.draft")))
        kill_a_run(study, lambda: len(server.requests) == 104)  # 100 answered, and 4 waiting
        is_slow, dbt_log = False, results / "logs" / "dbt.log"
        dbt_log.write_text("")
        kill_a_run(study, lambda: (results / "dbt" / "building").exists() and "OK created" in dbt_log.read_text())
        write_answers(study / "more.csv", seed=3)
        run_twice_at_once_while_a_user_holds_the_warehouse(study)

    assert "Traceback" not in (study / "run.log").read_text()
    assert published(results) == {"decoder", "imported", "more", "served", "judged"}
    assert query(results, "select count(*) from language_similarity where model = 'encoder'") == [(0,)]
    assert (results / "parquet" / "embeddings" / "model=encoder" / "data.parquet").exists()
    assert query(results, "select distinct n_items from language_similarity where unit = 'word'") == [(70,)]
    assert query(results, "select count(*) from responses where response = 'Answer to ' || prompt") == [(288,)]
    assert {prompt for prompt, count in Counter(server.prompts).items() if count > 1} == set(server.prompts[100:104])
    assert query(results, "select model, judge, score from judge_exams") == [("judged", "j", 1)]
    assert server.requests[-1].headers["authorization"] == f"Bearer {KEY}"
    assert [path for path, content in contents(study).items() if KEY.encode() in content] == []
    assert list((results / "tmp").iterdir()) == []
    statuses = run_statuses(study)
    assert (statuses.keys(), statuses["FAILURE"]) == ({"SUCCESS", "FAILURE"}, n_failed + 3)


def test_a_failing_or_killed_model_does_not_stop_those_beside_or_behind_it(study):
    """Two GPUs are pretended, so that each local model runs in a process of its own."""
    add_model(study, name="killed", hub="./encoder")
    add_model(study, name="twin", hub="./encoder")
    edit_study(study, lambda settings: settings["models"].insert(0, settings["models"].pop(-2)))
    (study / "decoder" / "model.safetensors").write_bytes(b"damaged")
    edit_study(
        study,
        lambda settings: settings.update(data={"words": "starter", "questions": "starter", "wals": "starter"}),
    )
    script = "from orchestration.cli import main, measuring; measuring.count_accelerators = lambda: 2; main()"
    with MockServer(lambda _: failure(401)) as server:
        add_model(study, name="down", endpoint={"url": server.url, "model": "mock"})
        command = [sys.executable, "-c", script, "run", "study.yaml"]
        with subprocess.Popen(command, cwd=study, stderr=subprocess.PIPE, text=True) as run:
            children = psutil.Process(run.pid).children
            wait_until(lambda: [own for own in children() if "killed" in own.cmdline()])[0].kill()
            said = run.communicate()[1]
    assert run.returncode == 1
    assert "Error: killed: Its process ended abruptly, with exit code -9" in said
    assert "Error: decoder: Could not load the model" in said
    assert "Error: killed, decoder, down failed" in said
    assert published(study / "results") == {"encoder", "imported", "twin"}
    assert query(study / "results", "select distinct model from responses") == [("imported",)], "decoder's are stale"
    assert not (study / "results" / "parquet" / "generations" / "model=down").exists()


def test_a_build_that_fails_a_test_is_not_published(study):
    path, before = (
        study / "results" / "parquet" / "verdicts" / "model=imported" / "data.parquet",
        warehouse_bytes(study),
    )
    table, stamp = read_parquet(path), read_stamp(path)
    write_stamped(path, study, table.schema, [table, table.slice(0, 1)], lambda _: stamp)
    edit_study(study, lambda settings: settings.update(thresholds=[2]))
    message = cli("run", "study.yaml", cwd=study, succeeds=False).stderr
    assert "select * from failures.int_outcomes_counts_every_answer" in message
    shown = cli(*shlex.split(message.splitlines()[-1])[1:], cwd=study).stdout
    assert re.search(r"imported +\| starter +\| +289 \| +288", shown), shown
    assert warehouse_bytes(study) == before
    with open_instance(Workspace.at(study / "results")) as instance:
        key = dg.AssetCheckKey(dg.AssetKey("int_outcomes"), "int_outcomes_counts_every_answer")
        check = instance.get_latest_asset_check_evaluation_record(key)
    shown = {name: str(value.value) for name, value in check.evaluation.metadata.items()}
    assert (check.status.value, "Got 1 result" in check.evaluation.description) == ("FAILED", True)
    assert "int_outcomes" in shown["query"] and message.splitlines()[-1] in shown["to_see_the_rows"]


def test_force_asks_the_server_again_and_leaves_other_models_alone(study):
    edit_study(study, lambda settings: settings.update(data={"questions": "starter", "wals": "starter"}, limit=1))
    others = study / "results" / "parquet" / "generations" / "model=imported"
    with MockServer(lambda _: completion("The first reply.")) as server:
        edit_study(study, lambda settings: settings.update(models=settings["models"][2:]))
        add_model(study, name="served", endpoint={"url": server.url, "model": "mock"})
        project = open_project(study / "study.yaml", study / "results")
        make_partition(project.partitions(project.study.model("served")), STEPS["generations"])
        for step in (imported := project.partitions(project.study.model("imported"))).steps:
            make_partition(imported, step)
        before, server.respond = contents(others), lambda _: completion("The second reply.")
        assert "with --model" in cli("run", "study.yaml", "--force", cwd=study, succeeds=False).stderr
        cli("run", "study.yaml", "--model", "served", "--force", cwd=study)
    sql = "select distinct response from responses where model = 'served'"
    assert (query(study / "results", sql), len(server.requests)) == ([("The second reply.",)], 2 * 24)
    assert contents(others) == before


def test_ctrl_c_stops_the_whole_run(study):
    with MockServer(lambda _: server.hang()) as server:
        for name in ("first", "second"):
            add_model(study, name=name, endpoint={"url": server.url, "model": name})
        run = start("run", "study.yaml", cwd=study)
        wait_until(lambda: server.requests)
        os.killpg(run.pid, signal.SIGINT)
        assert run.wait(60) == 1
    assert {request.body["model"] for request in server.requests} == {"first"}
    assert "Traceback" not in (study / "run.log").read_text()
