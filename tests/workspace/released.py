"""A study as the released Glottoscope of format 1 ran it: local models, two names on one server, imported answers."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.answers.mock_server import completion
from tests.models.tiny import byte_tokenizer, save_tiny_model
from tests.studies import write_answers, write_csv, write_study

FORMAT_1 = "0ec2ef2"


def write_old_study(folder, server, judge):
    for name in ("with-start", "without-start"):
        save_tiny_model("llama", folder / name)
    bare = byte_tokenizer("llama")
    bare.backend_tokenizer.post_processor = None
    bare.save_pretrained(folder / "without-start")
    write_answers(folder / "answers.csv")
    write_csv(folder / "open.csv", ("id", "language", "response", "prompt"), [("x", "es", "Sí, claro.", "¿Es así?")])
    models = [{"name": name, "hub": f"./{name}"} for name in ("with-start", "without-start")]
    models += [{"name": name, "endpoint": {"url": server.url, "model": "m"}} for name in ("served", "namesake")]
    models += [{"name": "imported", "answers": ["answers.csv", "open.csv"]}]
    return write_study(
        folder,
        models=models,
        data=dict.fromkeys(("sentences", "pos", "treebanks", "questions", "facts"), "starter"),
        languages=["en", "es", "zh"],
        max_new_tokens=4,
        judge={"endpoint": {"url": judge.url, "model": "j"}},
    )


def replying(text):
    """To one question, only with room for reasoning."""

    def respond(request):
        is_short = "Spain" in request.prompt and request.body["max_tokens"] == 4
        return completion(None, "length") if is_short else completion(text(request))

    return respond


def run_released(commit, folder):
    archive = subprocess.run(["git", "archive", commit], cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout lacks the commit {commit}")
    (folder / "released").mkdir()
    subprocess.run(["tar", "-x", "-C", folder / "released"], input=archive.stdout, check=True)
    command = [sys.executable, "-c", "from orchestration.cli import main; main()", "run", "study.yaml"]
    subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONPATH": str(folder / "released")}, check=True)
