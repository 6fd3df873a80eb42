"""Claiming GPUs and choosing a precision, on made-up machines. The locks are real."""

import os
import subprocess
import sys
import threading
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
import transformers

from glottoscope.answers.steps import judging
from glottoscope.errors import GlottoscopeError
from glottoscope.models import devices, loading
from glottoscope.models.devices import choose_gpus, claim_devices
from glottoscope.models.loading import actual_dtype, load_model
from glottoscope.notes import Notes
from glottoscope.steps.task import Task
from tests.studies import write_study
from tests.workspace.counting import partitions_in

GB = 10**9


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """Returns a function that shows torch these GPUs, as UUID -> free GB of 80. It returns those given a context."""
    monkeypatch.setattr(devices, "LOCKS", tmp_path)
    monkeypatch.setattr(devices, "time", SimpleNamespace(sleep=lambda _: threading.Event().wait(0.02)))
    monkeypatch.setenv("PATH", str(tmp_path))

    def show(free, major=9, is_listed=True):
        uuids, opened = list(free), set()
        lines = [f"GPU-{uuid}, {size * GB // 1024**2 if is_listed else '[N/A]'}" for uuid, size in sorted(free.items())]
        (tmp_path / "nvidia-smi").write_text("#!/bin/sh\n" + "".join(f"echo '{line}'\n" for line in lines))
        (tmp_path / "nvidia-smi").chmod(0o755)
        fakes = {
            "is_available": lambda: True,
            "device_count": lambda: len(uuids),
            "current_device": lambda: 0,
            "get_device_properties": lambda gpu: SimpleNamespace(uuid=uuids[gpu], major=major, total_memory=80 * GB),
            "set_device": opened.add,
            "mem_get_info": lambda gpu: opened.add(gpu) or (free[uuids[gpu]] * GB, 80 * GB),
        }
        for name, fake in fakes.items():
            monkeypatch.setattr(torch.cuda, name, fake)
        return opened

    return show


def claim(size):
    return claim_devices(size * GB, nullcontext())


@pytest.mark.parametrize(
    ("room", "size", "can_wait", "expected"),
    [
        ([80, 80, 80, 80], 18, False, [0]),
        ([80, 80, 80, 80], 140, False, [0, 1, 2]),
        ([80, 80, 80, 80], 900, False, [0, 1, 2, 3]),
        ([5, 80, 60], 18, False, [1]),
        ([20, 3, 20], 18, False, [0, 2]),
        ([20], 18, True, []),
        ([20, -1], 18, False, [0]),
        ([-1, 0], 18, False, [1]),
    ],
)
def test_a_model_gets_the_fewest_gpus_that_have_room(room, size, can_wait, expected):
    assert choose_gpus(dict(enumerate(room)), size, can_wait) == expected


def test_the_emptiest_gpu_is_taken_and_no_other_gets_a_context(machine):
    opened = machine({"c": 6, "a": 70, "b": 30})
    with claim(18) as first, claim(18) as second:
        assert (first, second, opened) == ((1,), (2,), {1, 2})


def test_cuda_is_asked_where_nvidia_smi_cannot_tell(machine, tmp_path):
    machine({"a": 6, "b": 70}, is_listed=False)
    with claim(18) as of_slices:
        assert of_slices == (1,)
    (tmp_path / "nvidia-smi").unlink()
    with claim(18) as without_it:
        assert without_it == (1,)


def test_another_process_claim_holds_under_any_numbering_until_it_is_killed(machine, tmp_path):
    machine({"b": 80})
    before = os.umask(0o077)
    with claim(1):
        os.umask(before)
    (lock,) = tmp_path.glob("glottoscope-gpu-*")
    assert lock.stat().st_mode & 0o777 == 0o755, "any user can open it"

    code = "import fcntl, os, sys; fcntl.flock(os.open(sys.argv[1], 0), fcntl.LOCK_EX); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-S", "-c", code, lock], **pipes) as other, ExitStack() as held:
        other.stdout.readline()
        machine({"b": 80, "a": 40})
        with claim(1) as gpus:
            assert gpus == (1,)
        claims = []
        waiting = threading.Thread(target=lambda: claims.append(held.enter_context(claim(70))))
        waiting.start()
        waiting.join(0.3)
        assert not claims
        other.kill()
        waiting.join(30)
        assert claims == [(0, 1)]


@pytest.mark.parametrize(("free", "expected"), [({"a": 7}, (0,)), ({"a": 0}, (0,)), ({"a": 0, "b": 8}, (1,))])
def test_memory_that_a_training_script_holds_is_never_waited_for(machine, monkeypatch, free, expected):
    machine(free)
    monkeypatch.setattr(devices, "time", None)
    with claim(6) as gpus:
        assert gpus == expected


def test_a_machine_whose_locks_cannot_be_made_still_runs(machine, monkeypatch, tmp_path, caplog):
    machine({"a": 80})
    monkeypatch.setattr(devices, "LOCKS", tmp_path / "absent")
    with claim(1) as gpus:
        assert gpus == (0,)
    assert "cannot be locked" in caplog.text


def test_running_out_of_memory_while_loading_is_explained(machine, monkeypatch, tiny_model):
    def fail(*_, **__):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")

    checkpoint = replace(tiny_model("llama"), gpus=(1,))
    machine({"a": 80, "b": 3})
    monkeypatch.setattr(transformers.AutoModel, "from_pretrained", fail)
    with pytest.raises(GlottoscopeError, match=r"ran out while loading .*llama.* GPU 1 had 3\.0 of 80\.0 GB free"):
        load_model(checkpoint)


@pytest.mark.parametrize(("major", "dtype", "size"), [(7, "float32", 4), (8, "bfloat16", 2)])
def test_auto_is_bfloat16_only_where_a_gpu_has_it_and_the_claim_follows(
    machine, monkeypatch, tiny_model, tmp_path, major, dtype, size
):
    write_study(tmp_path / "s", models=[{"name": "m", "hub": tiny_model("llama").location}], data={"words": "starter"})
    inputs, sizes = partitions_in(tmp_path / "s").inputs, []
    n_parameters = inputs.pin.facts.n_parameters
    machine({"a": 16}, major)
    monkeypatch.setattr(devices, "claim_devices", lambda size, _: nullcontext(sizes.append(size)))
    Task(inputs, "", (), {}, False, tmp_path, Notes(), ExitStack()).claim(inputs)
    assert (actual_dtype("auto"), sizes) == (dtype, [size * n_parameters])


def test_a_gpu_runs_without_cudnns_attention_and_in_the_bfloat16_that_is_asked_for(
    machine, monkeypatch, tiny_model, caplog
):
    checkpoint = replace(tiny_model("llama"), dtype="bfloat16")
    machine({"a": 16}, major=7)
    monkeypatch.setattr(loading, "_placement", lambda _: {})
    try:
        assert load_model(checkpoint).network.dtype == torch.bfloat16
        assert not torch.backends.cuda.cudnn_sdp_enabled()
    finally:
        torch.backends.cuda.enable_cudnn_sdp(True)
    assert "no bfloat16 instructions" in caplog.text


def test_a_judge_takes_its_turn_before_it_claims_a_device(tiny_model, tmp_path, monkeypatch):
    hub = tiny_model("llama").location
    write_study(tmp_path, models=[{"name": "m", "hub": hub}], judge={"hub": hub}, data={"questions": "starter"})
    inputs = partitions_in(tmp_path).inputs

    def claim(*_):
        raise GlottoscopeError(" ".join(inputs.workspace.work_in_progress()))

    monkeypatch.setattr(Task, "claim", claim)
    with ExitStack() as held, pytest.raises(GlottoscopeError, match="judge-"):
        next(judging.compute(Task(inputs, "", (), {}, False, tmp_path, Notes(), held), tmp_path, tmp_path))
