"""SmolLM2 behind `transformers serve`, as the model and as the judge."""

import socket
import subprocess
import sys
import time
from pathlib import Path

import pyarrow as pa
import pytest

from glottoscope.answers.asking import generate
from glottoscope.answers.grading import exam, judges
from glottoscope.answers.grading.verdicts import judge_answers
from glottoscope.conditions import PLAIN, Conditions
from glottoscope.generation.local.generator import LocalGenerator
from glottoscope.generation.served.endpoint import EndpointGenerator
from glottoscope.study import Endpoint
from tests.answers.rows import generations, questions
from tests.models.tiny import SMOLLM2

SAMPLING = {"generation_config": '{"do_sample": true}'}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = tmp_path_factory.mktemp("serve") / "log"
    command = [Path(sys.executable).with_name("transformers"), "serve", SMOLLM2.location]
    command += ["--host", "127.0.0.1", "--port", str(port), "--dtype", "float32", "--device", "cpu"]
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        try:
            deadline = time.monotonic() + 300
            while "Uvicorn running" not in log.read_text():
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield Endpoint(url=f"http://127.0.0.1:{port}/v1", model=SMOLLM2.location, concurrency=2)
        finally:
            process.kill()


def test_a_served_model_answers_as_it_does_locally(served, journal, notes):
    prompts = ["What is the capital of France? Answer in one word.", "Wie viele Monate hat ein Jahr?"]
    table = generate(EndpointGenerator(served, 10), questions(*prompts), journal, notes)
    local = dict(LocalGenerator(SMOLLM2, 10).answer(prompts))
    assert table["response"].to_pylist() == [local[prompt].text for prompt in prompts]
    assert table["is_truncated"].to_pylist() == [False, True]
    assert "SmolLM2-135M-Instruct" in notes.details["served_model"]
    assert notes.details["n_with_reasoning_budget"] == 0


def test_a_served_model_follows_its_conditions_as_it_does_locally(served, journal, notes):
    conditions = Conditions("Answer in capital letters.", (("What is the capital of Italy?", "ROME"),))
    prompt = "What is the capital of France?"
    [response] = generate(EndpointGenerator(served, 4, 0, conditions), questions(prompt), journal, notes)["response"]
    [(_, told)], [(_, plain)] = (LocalGenerator(SMOLLM2, 4, 0, own).answer([prompt]) for own in (conditions, PLAIN))
    assert response.as_py() == told.text != plain.text


def test_a_served_model_samples_by_its_seed_and_takes_options(served):
    def reply(temperature=1.8, seed=1, **options):
        # This server takes no temperature from a request unless the checkpoint, or this option, turns sampling on.
        conditions = Conditions(temperature=temperature, seed=seed, options=options | SAMPLING)
        [(_, found)] = EndpointGenerator(served, 5, 0, conditions).answer(["Name an animal."])
        return found.text

    sampled = reply()
    assert sampled == reply() != reply(seed=2)
    assert reply(top_p=1e-6) == reply(temperature=0) != sampled


def test_a_served_judge_sits_a_short_exam_and_judges(served, journal, notes, monkeypatch):
    items = exam.read_exam()[:2]
    monkeypatch.setattr(exam, "read_exam", lambda: items)
    monkeypatch.setattr(judges, "MAX_REPLY_TOKENS", 3)
    rows = generations({"prompt": "What is the capital of France?", "response": "Paris"})
    readings = pa.table({"kind": ["answer"], "response_language": ["en"]})
    [row] = judge_answers(rows, readings, questions(), judges.EndpointJudge(served), 0, journal, notes).to_pylist()
    assert notes.details["exam"]["n_items"] == 2
    assert row["verdict_source"] == "judge" and row["reply"]
    assert row["is_correct"] == judges.parse_verdict(row["reply"])
