"""Steered decoding, against a loop over one prompt with a forward hook and no cache."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
import transformers

from glottoscope.conditions import Conditions, SteeredPrompt
from glottoscope.errors import GlottoscopeError
from glottoscope.generation.local import budgets, greedy, rolling
from glottoscope.generation.local.chat import encode_prompt
from glottoscope.generation.local.generator import answer_prompts
from glottoscope.generation.local.sampling import scorer_for
from glottoscope.generation.local.steering import Steerer, Steering
from glottoscope.models.loading import load_model
from tests.models.test_adapters import adapt, lora
from tests.models.test_sharding import offloaded  # noqa: F401

ASKED = [("Wie heißt die Hauptstadt?", "de"), ("Hotel?", "de"), ("Hotel?", "es"), ("Hotels?", "en"), ("¿Qué?", "es")]
PROMPTS = [SteeredPrompt(*own) for own in ASKED]
OTHER_STACKS = {"gpt2": "transformer.h", "bloom": "transformer.h", "openai-gpt": "transformer.h"}
OTHER_STACKS |= {"mamba": "backbone.layers", "mistral3": "model.language_model.layers"}


@pytest.fixture(autouse=True)
def ids_as_text(monkeypatch):
    """A random model writes bytes that are no characters, and those would all look alike."""
    monkeypatch.setattr(budgets, "decode_response", lambda _tokenizer, _prompt, new_ids: str(new_ids))


def steering(strength=3.0):
    de, es = np.random.default_rng(0).standard_normal((2, 32), np.float32) * strength
    return Steering(1, {"de": de, "es": es, "en": np.zeros(32, np.float32)})


def looped(model, stack, prompt, vector, n_tokens):
    def add(_block, _inputs, output):
        (output if torch.is_tensor(output) else output[0])[:, len(prompt) - 1 :] += torch.tensor(vector)

    ids = list(prompt)
    with model.network.get_submodule(stack)[0].register_forward_hook(add), torch.no_grad():
        while len(ids) < len(prompt) + n_tokens and ids[-1] != 2:
            ids.append(int(model.network(torch.tensor([ids]), use_cache=False).logits[0, -1].argmax()))
    return ids[len(prompt) :]


def texts(model, prompts, **options):
    return {prompt: reply.text for prompt, reply in answer_prompts(model, prompts, 5, **options)}


@pytest.mark.parametrize("family", sorted({*rolling.FAMILIES, *OTHER_STACKS}))
def test_mixed_languages_in_one_batch_equal_a_loop_with_a_hook(tiny_model, family, monkeypatch):
    model, own = load_model(tiny_model(family), "causal"), steering()
    expected = {}
    for prompt in PROMPTS:
        ids = encode_prompt(model.tokenizer, prompt.text)
        new_ids = looped(model, OTHER_STACKS.get(family, "model.layers"), ids, own.vectors[prompt.direction], 5)
        expected[prompt] = str([id_ for id_ in new_ids if id_ != 2])
    assert expected[PROMPTS[1]] != expected[PROMPTS[2]]
    monkeypatch.setattr(greedy.CacheRoom, "rows", lambda *_: 3)
    assert texts(model, PROMPTS, steering=own) == expected


@pytest.mark.parametrize("family", ["llama", "bloom"])
@pytest.mark.parametrize("conditions", [Conditions(), Conditions(temperature=1.0, seed=1)])
def test_strength_0_gives_the_plain_answers_and_no_hook_stays(tiny_model, family, conditions):
    model = load_model(tiny_model(family), "causal")
    plain = texts(model, [prompt.text for prompt in PROMPTS], conditions=conditions)
    begun = answer_prompts(model, PROMPTS, 5, steering=steering(), is_checked=True)
    next(begun)
    assert not any(module._forward_hooks for module in model.network.modules())
    begun.close()
    expected = {prompt: plain[prompt.text] for prompt in PROMPTS}
    assert texts(model, PROMPTS, conditions=conditions, steering=steering(0)) == expected
    assert texts(model, PROMPTS, conditions=conditions, steering=steering()) != expected


@pytest.mark.parametrize("family", ["llama", "bloom"])
@pytest.mark.parametrize("temperature", [0, 0.5])
def test_a_further_round_reads_the_earlier_tokens_as_they_were_steered(tiny_model, family, temperature):
    """One prompt with two directions has a common prefix that goes past where steering starts."""
    model, scorer, prompt = load_model(tiny_model(family), "causal"), scorer_for(temperature, 0), [0, 9, 8, 7]
    steerer = Steerer(model, steering(), {0: ("de", 3), 1: ("es", 3)})
    whole = dict(greedy.continue_greedily(model, {0: prompt, 1: prompt}, 12, scorer, steerer=steerer))
    for keys in ([0], [0, 1]):
        begun = {key: prompt + whole[key][:5] for key in keys}
        rest = dict(greedy.continue_greedily(model, begun, 7, scorer, steerer=steerer))
        assert rest == {key: whole[key][5:] for key in keys}


def test_an_adapter_and_offloaded_layers_are_steered(tiny_model, offloaded, tmp_path):  # noqa: F811
    source = tiny_model("llama")
    adapted, wrapped = adapt(source, tmp_path / "adapter", transformers.AutoModelForCausalLM, lora())
    plain, ours = load_model(source, "causal"), load_model(adapted, "causal")
    merged = replace(ours, network=wrapped.merge_and_unload())
    ask = partial(texts, prompts=PROMPTS, steering=steering())
    assert ask(offloaded(source, "causal")) == ask(plain) != ask(ours) == ask(merged)


def test_a_model_that_would_run_unsteered_is_refused(tiny_model, monkeypatch):
    model = load_model(tiny_model("llama"), "causal")
    block = type(model.network.model.layers[0])
    monkeypatch.setattr(block, "__call__", block.forward)
    with pytest.raises(GlottoscopeError, match="cannot be steered"):
        texts(model, PROMPTS, steering=steering())
