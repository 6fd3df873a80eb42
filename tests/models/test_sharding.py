"""Every pass under accelerate's hooks, and what a failure leaves in memory."""

import weakref
from contextlib import nullcontext

import pytest
import torch
from accelerate.hooks import AlignDevicesHook, add_hook_to_module

from glottoscope.models import loading
from glottoscope.models.devices import claim_devices
from glottoscope.models.loading import load_model
from tests.models import passes
from tests.models.tiny import ENCODER_DECODERS, ENCODERS


@pytest.fixture
def offloaded(monkeypatch, tmp_path):
    """Loads as on GPUs, with a device map that sends everything to the disk."""

    def load(source, *given, **named):
        device_map = {"": "disk"}
        if source.location.endswith("llama4"):  # its code reads the device off the embeddings' weights
            on_disk = ["vision_model", "multi_modal_projector", "language_model.lm_head", "language_model.model.layers"]
            device_map = dict.fromkeys(on_disk, "disk")
            device_map |= {f"language_model.model.{part}": "cpu" for part in ("embed_tokens", "norm", "rotary_emb")}
        with monkeypatch.context() as patch:
            patch.setattr(loading, "best_device", lambda: "cuda")
            patch.setattr(loading, "_placement", lambda _: {"device_map": device_map, "offload_folder": tmp_path})
            model = load_model(source, *given, **named)
        assert any(weight.is_meta for weight in model.network.parameters())
        return model

    return load


@pytest.mark.parametrize("family", ["llama", "qwen3_5", "llama4", "mistral3", "t5", "bert"])
def test_every_pass_gives_the_same_with_offloaded_layers(tiny_model, offloaded, family):
    source = tiny_model(family)
    split, plain = (load(source, eager=True) for load in (offloaded, load_model))
    torch.testing.assert_close(passes.structure(split), passes.structure(plain))
    assert passes.probes(split) == passes.probes(plain)
    assert split.describe() == plain.describe()
    if family in ENCODERS:
        split, plain = (load(source, "masked") for load in (offloaded, load_model))
        assert passes.masked_scores(split) == pytest.approx(passes.masked_scores(plain))
        return
    split, plain = (load(source, "causal") for load in (offloaded, load_model))
    assert passes.replies(split) == passes.replies(plain)
    if family not in ENCODER_DECODERS:
        torch.testing.assert_close(passes.fact_scores(split), passes.fact_scores(plain))
        assert passes.verdicts(split) == passes.verdicts(plain)


def test_the_head_can_be_on_another_device_than_the_inputs(tiny_model):
    """accelerate moves every tensor argument to the first device. Here that is `meta`, and the layers are not."""
    model = load_model(tiny_model("llama"), "causal")
    expected = passes.replies(model), passes.verdicts(model)
    hook = AlignDevicesHook("meta", skip_keys=["input_ids", "attention_mask", "position_ids", "cache"])
    add_hook_to_module(model.network, hook)
    assert (passes.replies(model), passes.verdicts(model)) == expected


def test_a_failed_step_lets_go_of_its_weights_though_its_traceback_is_kept(tiny_model):
    other, watched = load_model(tiny_model("llama")), []

    def step():
        model, cache = load_model(tiny_model("llama")), torch.zeros(9)
        watched.extend(map(weakref.ref, [cache, *model.network.parameters()]))

        def forward():
            raise RuntimeError(f"out of luck on {model.device}")

        forward()

    with pytest.raises(RuntimeError, match="out of luck") as kept, claim_devices(0, nullcontext()):
        step()
    assert kept.traceback[-1].name == "forward"
    assert [weight() for weight in watched] == [None] * len(watched)
    assert list(other.network.parameters())
