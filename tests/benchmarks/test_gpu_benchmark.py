"""The GPU benchmark, with the CPU standing in for the GPU. Nothing here is timed."""

import numpy as np
import pytest
import torch

from benchmarks import gpu, gpu_agreement, gpu_speed
from benchmarks.gpu_agreement import all_values, compare, copy_on, reference_model
from benchmarks.gpu_passes import PASSES

N_SENTENCES = 20


@pytest.fixture(scope="module", autouse=True)
def narrow_model():
    with pytest.MonkeyPatch.context() as patch:
        narrow = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2, "initializer_range": 0.12}
        patch.setattr(gpu_agreement, "SHAPE", gpu_agreement.SHAPE | narrow)
        yield


@pytest.fixture(scope="module")
def reference(narrow_model):
    model = reference_model()
    return model, all_values(model, N_SENTENCES)


def checks(reference, plant=lambda network: None):
    model = copy_on("cpu", reference[0], torch.float32)
    plant(model.network)
    return list(compare(all_values(model, N_SENTENCES), reference[1], torch.float32))


def test_every_pass_agrees_at_a_gpus_batch_size_and_steering_changes_the_replies(reference):
    found = checks(reference)
    assert {own.name for own in found if own.agrees} == set(PASSES)
    assert all(own.agrees for own in found)
    assert np.mean(reference[1]["generation", "replies"] != reference[1]["steered generation", "replies"]) > 0.5
    assert reference[1]["sentences", "retrieval"].mean() > 0.1


def test_a_fault_in_one_layers_attention_fails_every_pass_and_the_command(reference, monkeypatch, capsys):
    def forget_the_scale(network):
        network.model.layers[0].self_attn.scaling *= 1.5

    found = checks(reference, forget_the_scale)
    assert {own.name for own in found if not own.agrees} == set(PASSES)
    monkeypatch.setattr(gpu, "checks", lambda _: found)
    monkeypatch.setattr(gpu, "timed", lambda _: ("a model", [gpu_speed.Speed("words", 9, 1, 0.84, 0)]))
    with pytest.raises(SystemExit, match="1"):
        gpu.main()
    printed = capsys.readouterr().out
    assert "DISAGREES" in printed
    assert "under 0.85" in printed


def test_each_pass_is_set_against_the_bare_one(reference, monkeypatch):
    monkeypatch.setattr(gpu_speed, "GPU_BUDGET", 2048)
    monkeypatch.setattr(gpu_speed, "_BARE_TOKENS", 512)
    speeds = list(gpu_speed.speeds(reference[0], N_SENTENCES, new_tokens=2))
    assert [own.name for own in speeds] == list(PASSES)
    assert all(min(own[1:]) > 0 and own.batch_fill <= 1 for own in speeds)
