"""System messages, examples, template options and sampling, and the check of our decoding against `generate`."""

from collections import Counter
from dataclasses import replace

import pytest
import torch
from scipy.stats import chisquare

from glottoscope.conditions import Conditions
from glottoscope.errors import GlottoscopeError
from glottoscope.generation.local import agreement, greedy, slots
from glottoscope.generation.local.chat import encode_prompt
from glottoscope.generation.local.generator import LocalGenerator, answer_prompts, check_conditions
from glottoscope.generation.local.sampling import scorer_for
from glottoscope.generation.local.template_checks import check_template
from glottoscope.models.loading import load_model
from tests.models.tiny import CHAT_TEMPLATE, byte_tokenizer

PROMPTS = ["Wie heißt die Hauptstadt von Spanien?", "Hi", "Hi there", "日本の首都は？"]
TOLD = Conditions(system="Be brief.", examples=(("1?", "One."),))
SAMPLED = Conditions(temperature=1.5, seed=3)
THINKS = CHAT_TEMPLATE + "{% if think is defined and think is false %}<no>{% endif %}{{ effort | default('mid') }}"


def with_template(template):
    tokenizer = byte_tokenizer("llama")
    tokenizer.chat_template = template
    return tokenizer


def test_the_answer_is_that_of_the_whole_conversation(tiny_model):
    source = tiny_model("llama")
    model = load_model(source, "causal")
    ids = model.tokenizer.encode("[system] Be brief.\n[user] 1?\n[assistant] One.\n[user] Hi\n[assistant] ")
    expected = model.network.generate(torch.tensor([ids]), do_sample=False, max_new_tokens=8)[0, len(ids) :]
    [(_, told)], [(_, plain)] = (
        LocalGenerator(source, 8, conditions=own).answer(["Hi"]) for own in (TOLD, Conditions())
    )
    assert told.text == model.tokenizer.decode(expected, skip_special_tokens=True) != plain.text


@pytest.mark.parametrize(
    ("options", "end"),
    [
        ({"think": False}, "<no>mid"),
        ({"think": True}, " mid"),
        ({"effort": "low"}, " low"),
        ({"effort": "mid"}, " mid"),
    ],
)
def test_options_reach_the_template_and_may_equal_its_defaults(options, end):
    tokenizer, conditions = with_template(THINKS), Conditions(options=options)
    check_template(tokenizer, conditions)
    assert tokenizer.decode(encode_prompt(tokenizer, "Hi", conditions)).endswith(end)


@pytest.mark.parametrize(
    ("template", "conditions", "message"),
    [
        (None, Conditions(system="a"), "no place for `system`"),
        (None, Conditions(examples=(("a", "b"),)), "no place for `examples`"),
        (None, Conditions(options={"a": 1}), "no chat template to read `options`"),
        ("{% if messages[0].role == 'system' %}{{ raise_exception('No') }}{% endif %}" + THINKS, TOLD, "fails on a sy"),
        ("{% for m in messages if m.role != 'system' %}{{ m.content }}{% endfor %}", TOLD, "drops a system message"),
        ("{{ messages[-1].content }}", Conditions(examples=(("a", "b"),)), "drops `examples`"),
        ("Hello", Conditions(), "drops a user's message"),
        (THINKS, Conditions(options={"thinking": False}), "ignores `thinking: False`"),
        (THINKS, Conditions(options={"think": "false"}), "ignores `think: 'false'`"),
        (THINKS, Conditions(options={"effort": "low", "top_k": 5}), "ignores `top_k: 5`"),
        (THINKS, Conditions(options={"tokenize": True}), "not an argument of a chat template"),
        (THINKS + "{{ 1 + (n or 0) }}", Conditions(options={"n": "a"}), "fails on `options`"),
    ],
)
def test_a_condition_that_the_model_would_not_see_is_an_error(template, conditions, message):
    with pytest.raises(GlottoscopeError, match=message):
        check_template(with_template(template), conditions)


def test_conditions_are_checked_without_weights_and_again_before_answering(tiny_model, tmp_path):
    source = tiny_model("gpt2")
    model = load_model(source, "causal")
    for part in (model.network.config, model.tokenizer):
        part.save_pretrained(tmp_path)
    check_conditions(replace(source, location=str(tmp_path)), SAMPLED)
    with pytest.raises(GlottoscopeError, match="no place for `system`"):
        check_conditions(replace(source, location=str(tmp_path)), TOLD)
    with pytest.raises(GlottoscopeError, match="no place for `system`"):
        list(answer_prompts(model, ["Hi"], 2, conditions=TOLD))


def test_a_template_that_wants_messages_in_parts():
    tokenizer = with_template(
        "{% for m in messages %}{% for part in m.content %}{{ part.text }};{% endfor %}{% endfor %}"
    )
    check_template(tokenizer, TOLD)
    assert tokenizer.decode(encode_prompt(tokenizer, "Hi", TOLD)) == "Be brief.;1?;One.;Hi;"


@pytest.mark.parametrize("family", ["llama", "bloom", "m2m_100"])
def test_sampling_follows_the_seed_whatever_the_batch_or_the_checkpoints_settings(tiny_model, family):
    model = load_model(tiny_model(family), "causal")

    def ask(prompts, conditions=SAMPLED):
        return dict(answer_prompts(model, prompts, 6, conditions=conditions))

    together = ask(PROMPTS)
    model.network.generation_config.update(do_sample=True, top_k=1, temperature=0.01, repetition_penalty=9.0)
    assert {prompt: ask([prompt])[prompt] for prompt in PROMPTS} == together
    assert together != ask(PROMPTS, replace(SAMPLED, seed=0)) == ask(PROMPTS, replace(SAMPLED, seed=None))


@pytest.mark.parametrize("family", ["llama", "bloom"])
def test_a_sample_goes_on_after_a_pause_as_it_would_have(tiny_model, family):
    model, scorer = load_model(tiny_model(family), "causal"), scorer_for(1.5, 3)
    [(_, whole)] = greedy.continue_greedily(model, {0: [0, 9, 8]}, 8, scorer)
    assert list(greedy.continue_greedily(model, {0: [0, 9, 8, *whole[:3]]}, 5, scorer)) == [(0, whole[3:])]


def test_different_texts_draw_independently_from_the_tempered_distribution():
    logits = torch.tensor([2.0, 1.0, 0.0, -1.0])
    draws = scorer_for(2, 0)(logits.expand(8000, 4), ([at] for at in range(8000))).argmax(1).view(-1, 2)
    counts, chances = Counter(map(tuple, draws.tolist())), (logits.double() / 2).softmax(0).tolist()
    pairs = [(a, b) for a in range(4) for b in range(4)]
    assert chisquare([counts[pair] for pair in pairs], [4000 * chances[a] * chances[b] for a, b in pairs]).pvalue > 0.01


def forget_the_prefix(monkeypatch):
    monkeypatch.setattr(slots.Cache, "copy", lambda *_: None)


def see_only_recent_tokens(monkeypatch):
    masks = slots.Step.masks
    monkeypatch.setattr(slots.Step, "masks", lambda step, _, *others: masks(step, 8, *others))


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize("plant", [forget_the_prefix, see_only_recent_tokens])
def test_a_fault_in_our_decoding_stops_the_run_before_any_answer(tiny_model, monkeypatch, dtype, plant):
    generator = LocalGenerator(replace(tiny_model("llama"), dtype=dtype), 3)
    assert len(list(generator.answer(PROMPTS))) == len(PROMPTS)
    plant(monkeypatch)
    with pytest.raises(GlottoscopeError, match="disagrees with transformers' `generate`"):
        next(generator.answer(PROMPTS))


@pytest.mark.parametrize(("family", "is_padded"), [("bloom", True), ("rwkv", False)])
def test_prompts_are_padded_only_for_a_model_that_ignores_padding(tiny_model, family, is_padded):
    model = load_model(tiny_model(family), "causal")
    torch.manual_seed(0)
    for weight in model.network.parameters():
        weight.normal_(std=0.5)
    assert agreement.ignores_padding(model, [0, 9, 8, 7]) == is_padded
    alone = {prompt: reply for own in PROMPTS for prompt, reply in answer_prompts(model, [own], 4)}
    assert dict(answer_prompts(model, PROMPTS, 4)) == alone
