"""The manual's commands for a cluster whose nodes have no network, and whose file system has no locks."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from huggingface_hub import constants

from glottoscope.study import load_study
from glottoscope.workspace.layout import Workspace
from orchestration.cli import main
from orchestration.cli.offline import begin_records, hub_cache, need_of, record_fetched, stay_offline_if_fetched
from tests.file_server import serve_folder
from tests.hub import serve_hub
from tests.studies import STARTER, published, query, write_answers, write_study

ROOT = Path(__file__).parents[2]
MANUAL = ROOT / "docs" / "training.md"
# It runs all jobs of an array at once, and ends when they have ended.
SBATCH = """#!/bin/bash
export ON_A_NODE=1
if [[ $* =~ --array=1-([0-9]+) ]]; then
    for task in $(seq "${BASH_REMATCH[1]}"); do
        SLURM_ARRAY_TASK_ID=$task bash "${@: -1}" > "slurm-$task.out" 2>&1 &
    done
    for job in $(jobs -p); do wait "$job" || exit 1; done
    find results "$TMPDIR" -name '*.db' -o -name '*.duckdb' -o -name 'manifest*' > databases.txt
    echo 17
else
    [[ $1 == --dependency=afterok:17 ]] && sh -c "${@: -1}"
fi
"""
# Python loads this into every process. Each job gets a host's name of its own.
SITE = """
import errno, fcntl, os, socket, sys

folder, real = os.environ["STUDY_FOLDER"], fcntl.flock


def flock(file, operation):
    if os.path.realpath(f"/proc/self/fd/{file if isinstance(file, int) else file.fileno()}").startswith(folder):
        raise OSError(errno.ENOSYS, "injected")
    real(file, operation)


def refuse_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        with open(f"{folder}/network.txt", "a") as file:
            print(event, arguments, file=file)
        raise OSError(errno.ENETUNREACH, "injected")


fcntl.flock = flock
if "ON_A_NODE" in os.environ:
    sys.addaudithook(refuse_network)
    socket.gethostname = lambda: "node" + os.environ.get("SLURM_ARRAY_TASK_ID", "")
"""


def write_hub_and_checkpoint(hub, checkpoint):
    """The hub gets a data set, and a model in shards beside files that loading does not read."""
    import peft
    import transformers

    from tests.models.tiny import byte_tokenizer, tiny_config

    base = transformers.AutoModelForCausalLM.from_config(tiny_config("llama"))
    base.save_pretrained(hub / "org" / "base", max_shard_size="100KB")
    byte_tokenizer("llama").save_pretrained(hub / "org" / "base")
    for name in ("pytorch_model.bin", "model.onnx"):
        (hub / "org" / "base" / name).write_text("not read")
    base.name_or_path = "org/base"
    adapter = peft.get_peft_model(base, peft.LoraConfig(task_type="CAUSAL_LM", init_lora_weights=False))
    adapter.save_pretrained(checkpoint, save_embedding_layers=False)
    (hub / "org" / "quiz").mkdir()
    shutil.copy(STARTER / "questions.csv", hub / "org" / "quiz")


@pytest.mark.whole_run
def test_the_manuals_array_measures_a_fetched_study_with_no_network_and_no_locks(tmp_path):
    folder, hub, tools, local = (tmp_path / name for name in ("study", "hub", "tools", "local"))
    write_hub_and_checkpoint(hub, folder / "out" / "checkpoint-5")
    write_answers(folder / "answers.csv")
    models = [
        {"name": "base", "hub": "org/base"},
        {"name": "run", "hub": "out/checkpoint-*"},
        {"name": "imported", "answers": "answers.csv"},
    ]
    data = {"questions": {"path": "hf://datasets/org/quiz/questions.csv", "dataset": "starter"}}
    write_study(folder, models=models, data=data, languages=["en"], limit=2, max_new_tokens=2)
    section = MANUAL.read_text().partition("## On a cluster")[2]
    job, commands = re.findall(r"```sh\n(.*?)```", section, re.S)[:2]
    (folder / "measure.sh").write_text(job)

    for made in (tools, local):
        made.mkdir()
    (tools / "sbatch").write_text(SBATCH)
    (tools / "sbatch").chmod(0o755)
    (tools / "sitecustomize.py").write_text(SITE)
    for name in ("orchestration", "assets"):
        (tools / f"{name}.py").write_text("raise SystemExit('the user has a module of that name too')")
    with serve_hub(hub) as (url, downloaded):
        variables = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | {
            "HF_ENDPOINT": url,
            "HF_HOME": str(tmp_path / "cache"),
            "PATH": os.pathsep.join([str(tools), str(Path(sys.executable).parent), os.defpath]),
            "PYTHONPATH": os.pathsep.join([str(tools), str(ROOT)]),
            "STUDY_FOLDER": str(folder),
            "TMPDIR": str(local),
        }
        result = subprocess.run(["bash", "-ec", commands], cwd=folder, env=variables, capture_output=True, text=True)
    outputs = [path.read_text() for path in sorted(folder.glob("slurm-*.out"))]
    assert result.returncode == 0, "\n".join([result.stderr, *outputs])

    assert not (folder / "network.txt").exists(), (folder / "network.txt").read_text()
    files = {f"org/base/{path.name}" for path in (hub / "org" / "base").iterdir() if path.read_bytes() != b"not read"}
    assert sorted(downloaded) == sorted({*files, "datasets/org/quiz/questions.csv"})
    assert re.search(rf"org/base +0\.\d MB +{re.escape(str(tmp_path / 'cache'))}", result.stdout), result.stdout

    assert (folder / "models.txt").read_text() == "base\nrun-5\nimported\n"
    assert all(output.startswith("Warning: the file system") and "Done." in output for output in outputs)
    assert (folder / "databases.txt").read_text() == ""
    assert len(list(folder.glob("results/logs/run-*-node[123]-*.log"))) == 3
    assert "generations" not in result.stderr, "the last job only publishes"
    assert published(folder / "results") == {"base", "run-5", "imported"}
    assert query(folder / "results", "select count(*) from responses group by model") == [(2,)] * 3


def test_neither_an_empty_series_nor_a_failed_download_stops_the_rest_of_a_fetch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GLOTTOSCOPE_DATA", str(tmp_path / "data"))
    models = [{"name": "run", "hub": "out/checkpoint-*"}]
    write_study(tmp_path, models=models, data={"questions": "mgsm", "words": "starter"})
    with serve_folder(tmp_path) as (url, _):
        monkeypatch.setenv("GLOTTOSCOPE_GITHUB_MIRROR", url)
        failed = CliRunner().invoke(main, ["fetch", "study.yaml"])
    assert (failed.exit_code, "needs no network" in failed.output) == (1, False)
    assert "Error: questions: Could not download" in failed.output and "run has no complete" in failed.output
    assert Workspace.at("results").corpus("words").exists()

    write_study(tmp_path, models=models, data={"words": "starter"})
    assert CliRunner().invoke(main, ["fetch", "study.yaml"]).exit_code == 0


def test_a_run_is_offline_only_while_all_that_it_takes_from_the_hub_is_fetched(tmp_path, monkeypatch, capsys):
    assert hub_cache() == Path(constants.HF_HUB_CACHE)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    models = [{"name": "a", "hub": "org/base"}, {"name": "own", "hub": "./own"}]
    path, workspace = write_study(tmp_path, models=models), Workspace.at(tmp_path / "results").create()

    def is_offline():
        monkeypatch.setenv("HF_HUB_OFFLINE", "0")
        stay_offline_if_fetched(str(path), str(workspace.root))
        return os.environ["HF_HUB_OFFLINE"] == "1"

    assert not is_offline()
    (weights := tmp_path / "weights").touch()
    begin_records(workspace)
    record_fetched(need_of(load_study(path).models[0], load_study(path)), [weights], workspace)
    assert is_offline()

    (tmp_path / "own").mkdir()
    for base, is_fetched in (("org/other", False), ("org/base", True)):
        (tmp_path / "own" / "adapter_config.json").write_text(json.dumps({"base_model_name_or_path": base}))
        assert is_offline() == is_fetched
    assert "may need the network: org/other." in capsys.readouterr().err

    for change in (
        {"identifier": "glotlid-v3"},
        {"judge": {"hub": "org/judge"}},
        {"data": {"questions": "hf://datasets/org/quiz/questions.csv"}},
        {"models": [models[0] | {"revision": "v2"}]},
        {"models": [models[1] | {"tokenizer": "org/tokenizer"}]},
    ):
        write_study(tmp_path, **{"models": models} | change)
        assert not is_offline(), change
    write_study(tmp_path, models=models)
    weights.unlink()
    assert not is_offline()
