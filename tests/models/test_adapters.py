import json
import shutil
from dataclasses import replace

import peft
import pytest
import torch
import transformers

from glottoscope.errors import GlottoscopeError
from glottoscope.models import loading
from glottoscope.models.checkpoint import Checkpoint, Files
from glottoscope.models.loading import load_model, load_outline
from tests.models import passes
from tests.models.tiny import SMOLLM2, byte_tokenizer

CAUSAL = transformers.AutoModelForCausalLM
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def lora(**settings):
    return peft.LoraConfig(**{"r": 2, "target_modules": "all-linear", "init_lora_weights": False} | settings)


def adapt(source, folder, builder, settings, n_tokens=None):
    """The checkpoint with a random adapter, and PEFT's own model of the two."""
    torch.manual_seed(0)
    network = builder.from_pretrained(source.location, dtype=torch.float32, attn_implementation="eager")
    if n_tokens:
        network.resize_token_embeddings(n_tokens, mean_resizing=False)
    wrapped = peft.get_peft_model(network, settings).eval()
    for name, weight in wrapped.named_parameters():
        if "modules_to_save" in name:
            weight.data.mul_(1.5)
    wrapped.save_pretrained(folder, save_embedding_layers=bool(n_tokens))
    return replace(source, adapter=Files(str(folder))), wrapped.requires_grad_(False)


@pytest.mark.downloads
def test_a_lora_on_smollm2_equals_its_merged_model(tmp_path):
    source, wrapped = adapt(SMOLLM2, tmp_path, CAUSAL, lora(target_modules=["q_proj", "v_proj"], lora_alpha=2))
    ours = load_model(source, "causal", eager=True)
    with wrapped.disable_adapter():
        before = passes.fact_scores(replace(ours, network=wrapped.get_base_model()))
    merged = replace(ours, network=wrapped.merge_and_unload())
    expected = passes.fact_scores(merged)
    torch.testing.assert_close(passes.fact_scores(ours), expected, atol=1e-4, rtol=0)
    assert (expected - before).abs().max() > 0.01
    assert passes.replies(ours, 3, is_checked=False) == passes.replies(merged, 3, is_checked=False)
    bodies = load_model(source, eager=True), replace(merged, network=merged.network.model)
    torch.testing.assert_close(*map(passes.structure, bodies), atol=1e-2, rtol=1e-4)


@pytest.mark.parametrize(
    ("family", "builder", "settings", "n_tokens"),
    [
        ("llama", CAUSAL, lora(use_dora=True, modules_to_save=["lm_head"]), None),
        ("llama", CAUSAL, peft.IA3Config(init_ia3_weights=False), None),
        ("llama", CAUSAL, lora(modules_to_save=["embed_tokens", "lm_head"]), 270),
        ("qwen3_5", CAUSAL, lora(), None),
        ("qwen3_5", transformers.AutoModelForImageTextToText, lora(target_modules=["q_proj"]), None),
        ("llama4", CAUSAL, lora(target_modules=["q_proj"]), None),
        ("t5", transformers.AutoModelForSeq2SeqLM, lora(), None),
        ("bert", transformers.AutoModel, lora(task_type="FEATURE_EXTRACTION"), None),
        ("bert", transformers.AutoModelForSequenceClassification, lora(task_type="SEQ_CLS"), None),
    ],
    ids=["dora", "ia3", "added tokens", "text class", "whole class", "llama4", "t5", "no head", "classifier"],
)
def test_an_adapter_equals_pefts_own_model(tiny_model, tmp_path, family, builder, settings, n_tokens):
    source, wrapped = adapt(tiny_model(family), tmp_path, builder, settings, n_tokens)
    ids = torch.tensor([[0, 9, 50, 7]])
    inputs = {"input_ids": ids} | ({"decoder_input_ids": ids} if family == "t5" else {})
    expected = wrapped(**inputs, output_hidden_states=True)
    model, plain, outline = load_model(source), load_model(tiny_model(family)), load_outline(source)
    found, unadapted = (own.network(ids, output_hidden_states=True).hidden_states for own in (model, plain))
    states = expected.encoder_hidden_states if family == "t5" else expected.hidden_states
    torch.testing.assert_close(found, states, atol=1e-3, rtol=1e-4)
    assert not torch.allclose(found[-1], unadapted[-1], atol=0.01)
    assert model.network.get_output_embeddings() is None
    assert (model.start_ids, model.max_tokens) == (outline.start_ids, outline.max_tokens)
    if family != "bert":
        writer = load_model(source, "causal")
        torch.testing.assert_close(writer.network(**inputs).logits, expected.logits, atol=1e-3, rtol=1e-4)
        assert len(passes.replies(writer, 2)) == 3


def test_an_adapter_runs_under_accelerates_hooks_unless_its_own_layers_are_offloaded(tiny_model, tmp_path, monkeypatch):
    source, _ = adapt(tiny_model("llama"), tmp_path / "adapter", CAUSAL, lora())
    plain, device_map = load_model(source, "causal"), {"model": "cpu", "lm_head": "disk"}
    monkeypatch.setattr(loading, "best_device", lambda: "cuda")
    monkeypatch.setattr(loading, "_placement", lambda _: {"device_map": device_map, "offload_folder": tmp_path})
    torch.testing.assert_close(passes.fact_scores(load_model(source, "causal")), passes.fact_scores(plain))
    device_map["model"] = "disk"
    with pytest.raises(GlottoscopeError, match="cannot follow it to the disk"):
        load_model(source, "causal")


def test_an_adapter_that_does_not_fit_is_never_applied_in_part(tiny_model, tmp_path):
    source, _ = adapt(tiny_model("llama"), tmp_path, CAUSAL, lora(target_modules=["q_proj", "v_proj"]))
    path = tmp_path / "adapter_config.json"
    settings = json.loads(path.read_text())
    for change in ({"target_modules": ["q_proj"]}, {"target_modules": ["q_proj", "v_proj", "k_proj"]}, {"r": 3}):
        path.write_text(json.dumps(settings | change))
        with pytest.raises(GlottoscopeError, match="does not fit"):
            load_model(source)
    (tmp_path / "adapter_model.safetensors").unlink()
    with pytest.raises(GlottoscopeError, match="no weights"):
        load_model(source)


def test_the_tokenizer_is_the_studys_or_else_the_adapters_or_else_the_bases(tiny_model, tmp_path):
    source, _ = adapt(tiny_model("llama"), tmp_path / "adapter", CAUSAL, lora())
    templates = [load_outline(source).tokenizer.chat_template]
    for name in ("adapter", "named"):
        tokenizer = byte_tokenizer("llama")
        tokenizer.chat_template = name
        tokenizer.save_pretrained(tmp_path / name)
    for own in (source, replace(source, tokenizer=Files(str(tmp_path / "named")))):
        templates.append(load_outline(own).tokenizer.chat_template)
    assert templates == [byte_tokenizer("llama").chat_template, "adapter", "named"]


def test_a_tokenizer_with_more_tokens_than_the_model_is_refused(tiny_model, tmp_path):
    shutil.copytree(tiny_model("llama").location, tmp_path / "m", ignore=shutil.ignore_patterns("tokenizer*"))
    config = tmp_path / "m" / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"vocab_size": 100}))
    with pytest.raises(GlottoscopeError, match="under `tokenizer`"):
        load_outline(Checkpoint(str(tmp_path / "m")))
    with pytest.raises(GlottoscopeError, match="has 260 tokens"):
        load_outline(Checkpoint(str(tmp_path / "m"), tokenizer=tiny_model("llama").files))
