"""Small studies, and the command line as a user calls it."""

import csv
import os
import random
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import yaml
from filelock import FileLock

import glottoscope

STARTER = Path(glottoscope.__file__).with_name("starter")
COMMAND = str(Path(sys.executable).with_name("glottoscope"))


def cli(*arguments, cwd, succeeds=True, env=None):
    result = subprocess.run(
        [COMMAND, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert (result.returncode == 0) == succeeds, result.stdout + result.stderr
    assert "Traceback" not in result.stderr, result.stderr
    return result


def messages(result):
    """The lines of stderr, less those that say what was read."""
    return re.sub(r"(?m)^Read .*\n(  .*\n)*", "", result.stderr).splitlines()


def query(workspace, sql, *parameters):
    with duckdb.connect(workspace / "warehouse.duckdb", read_only=True) as connection:
        return connection.execute(sql, parameters).fetchall()


def write_study(folder, **study):
    folder.mkdir(parents=True, exist_ok=True)
    study["data"] = {"wals": "starter"} | study.get("data", {})
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    return folder / "study.yaml"


def edit_study(folder, change):
    study = yaml.safe_load((folder / "study.yaml").read_text())
    change(study)
    (folder / "study.yaml").write_text(yaml.safe_dump(study))


def write_csv(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def write_answers(path, seed=0):
    """Model-written stand-ins for answers to the starter's questions: some right, some in another language."""
    with (STARTER / "questions.csv").open(encoding="utf-8") as file:
        questions = list(csv.DictReader(file))
    draw, rows = random.Random(seed), []
    for question in questions:
        others = [other for other in questions if other["id"] != question["id"]]
        same = [other for other in others if other["language"] == question["language"]]
        text = draw.choice(same if draw.random() < 0.7 else others)["prompt"]
        answer = question["answers"].split("|")[0] if draw.random() < 0.6 else "?"
        rows.append((question["id"], question["language"], f"{text} {answer}"))
    return write_csv(path, ("id", "language", "response"), rows)


def write_mixed_study(folder):
    """A decoder, a masked model and imported answers on the starter's data: all analyses but `ranked` run."""
    from tests.models.tiny import save_tiny_model

    save_tiny_model("llama", folder / "decoder")
    save_tiny_model("bert", folder / "encoder")
    write_answers(folder / "answers.csv")
    write_study(
        folder,
        models=[
            {"name": "decoder", "hub": "./decoder"},
            {"name": "encoder", "hub": "./encoder"},
            {"name": "imported", "answers": ["answers.csv"]},
        ],
        data=dict.fromkeys(("words", "sentences", "pos", "treebanks", "questions", "facts"), "starter"),
        max_new_tokens=6,
        thresholds=[1, 6],
    )


def built_once(tmp_path_factory, name, write, env=None):
    """The folder of a study that has been run, with its workspace in `results`."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base) / name
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "output.txt").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            write(folder)
            result = cli("run", "study.yaml", cwd=folder, env=env)
            (folder / "output.txt").write_text(result.stderr + result.stdout)
    return folder


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=300, what="the condition", interval=0.5):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(interval)
    return value


def start(*arguments, cwd, env=None):
    """In a process group of its own, with its output in a file beside the study."""
    with (cwd / f"{arguments[0]}.log").open("ab") as log:
        variables = os.environ | (env or {})
        return subprocess.Popen(
            [COMMAND, *map(str, arguments)],
            cwd=cwd,
            env=variables,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )


def add_model(folder, **model):
    edit_study(folder, lambda study: study["models"].append(model))


def published(workspace):
    """The models that have results in the warehouse."""
    return {model for (model,) in query(workspace, "select model from analyses where status = 'published'")}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
