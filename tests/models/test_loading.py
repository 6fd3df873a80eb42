import shutil
from types import SimpleNamespace

import pytest
import torch
import transformers
from huggingface_hub import errors

from glottoscope.errors import GlottoscopeError
from glottoscope.models.checkpoint import Checkpoint
from glottoscope.models.inspection import inspect_model, resolve_commit
from glottoscope.models.loading import load_model
from glottoscope.models.states import pooled_states
from tests.models import passes
from tests.models.tiny import MINILM, SMOLLM2


@pytest.mark.downloads
def test_what_a_model_is_comes_from_its_config(tiny_model):
    facts = [inspect_model(source.location, None, "", False) for source in (SMOLLM2, MINILM, tiny_model("bert"))]
    assert [own.kind for own in facts] == ["decoder", "encoder", "masked"]
    assert (facts[0].n_layers, facts[0].width, round(facts[0].n_parameters / 1e6)) == (30, 576, 135)


def test_an_encoder_decoder_for_speech_is_refused(tmp_path):
    transformers.WhisperConfig().save_pretrained(tmp_path)
    with pytest.raises(GlottoscopeError, match="does not turn text into text"):
        inspect_model(str(tmp_path), None, "", False)


def test_a_models_own_code_does_not_run_unasked(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}')
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(GlottoscopeError, match="trust_remote_code: true"):
        inspect_model(str(tmp_path), None, "", False)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("status", "advice"), [(401, "hf auth login"), (403, "request it")])
def test_a_gated_model_gets_the_advice_that_fits(monkeypatch, status, advice):
    def refuse(*_, **__):
        raise errors.GatedRepoError("gated", response=SimpleNamespace(status_code=status, headers={}, request=None))

    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    with pytest.raises(GlottoscopeError, match=advice):
        resolve_commit("owner/model", None)


def with_tokens_added(checkpoint, folder, **tokens):
    """The tiny models have four rows to spare, so the fifth new token has none."""
    shutil.copytree(checkpoint.location, folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens([f"<spare {number}>" for number in range(4)])
    tokenizer.add_special_tokens(tokens)
    tokenizer.save_pretrained(folder)
    return load_model(Checkpoint(str(folder), dtype="float32"), "causal")


@pytest.mark.parametrize("family", ["llama", "t5"])
def test_a_token_without_an_embedding_is_named(tiny_model, tmp_path, family):
    model = with_tokens_added(tiny_model(family), tmp_path / "model", sep_token="cat")
    with pytest.raises(GlottoscopeError, match="the token 264, 'cat', and the model has only 264 embeddings"):
        passes.replies(model, is_checked=False)
    with pytest.raises(GlottoscopeError, match="resize_token_embeddings"):
        pooled_states(model, [model.tokenizer("a cat")["input_ids"]], [[[1]]])


def test_a_padding_token_without_an_embedding_changes_nothing(tiny_model, tmp_path):
    model = with_tokens_added(tiny_model("llama"), tmp_path / "model", pad_token="[PAD]")
    assert model.tokenizer.pad_token_id == 264
    plain, texts = load_model(tiny_model("llama"), "causal"), ([[0, 70, 80, 90], [0, 70]], [[[3]], [[1]]])
    assert torch.equal(pooled_states(model, *texts), pooled_states(plain, *texts))


def test_weights_are_never_made_up(tiny_model, tmp_path):
    model = load_model(tiny_model("bert"))
    for part in (model.network, model.tokenizer):
        part.save_pretrained(tmp_path)
    with pytest.raises(GlottoscopeError, match=r"lacks .* of the weights"):
        load_model(Checkpoint(str(tmp_path)), "masked")


@pytest.mark.parametrize("family", ["bert", "qwen2"])
def test_a_tokenizer_is_never_made_up(tiny_model, tmp_path, family):
    shutil.copytree(tiny_model(family).location, tmp_path / "model", ignore=shutil.ignore_patterns("tokenizer*"))
    with pytest.raises(GlottoscopeError, match="tokenizer"):
        load_model(Checkpoint(str(tmp_path / "model")))


def test_gemma_2_keeps_its_soft_capping(tiny_model):
    assert load_model(tiny_model("gemma2")).config._attn_implementation == "eager"


@pytest.mark.parametrize("family", ["bert", "xlm-roberta", "gpt2"])
def test_the_context_is_exactly_what_fits(tiny_model, family):
    model = load_model(tiny_model(family))
    assert pooled_states(model, [[5] * model.max_tokens], [[[0]]]).shape == (3, 1, 32)
    with pytest.raises((IndexError, RuntimeError)):
        pooled_states(model, [[5] * (model.max_tokens + 1)], [[[0]]])


def test_values_that_are_not_finite_are_refused(tiny_model):
    model = load_model(tiny_model("llama"))
    model.network.norm.weight[0] = torch.inf
    with pytest.raises(GlottoscopeError, match="NaN or infinite"):
        pooled_states(model, [[5, 6]], [[[0]]])


@pytest.mark.parametrize(("family", "head"), [("llama", "causal"), ("bert", "masked")])
def test_untrained_weights_follow_the_seed_alone_and_need_no_weight_file(tiny_model, tmp_path, family, head):
    shutil.copytree(tiny_model(family).location, tmp_path / "m", ignore=shutil.ignore_patterns("*.safetensors"))

    def weights(seed, head="base", dtype="float32"):
        torch.rand(1)
        network = load_model(Checkpoint(str(tmp_path / "m"), dtype=dtype, untrained_seed=seed), head).network
        return torch.cat(
            [value.flatten() for name, value in network.base_model.named_parameters() if "pooler" not in name]
        )

    assert torch.equal(weights(1), weights(1, head))
    assert torch.equal(weights(1).bfloat16(), weights(1, dtype="bfloat16"))
    assert not torch.equal(weights(1), weights(2))
