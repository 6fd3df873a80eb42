import json
import random
import re
import shutil
from collections import Counter
from dataclasses import replace

import pytest
import torch
import transformers

from glottoscope.answers.asking import generate
from glottoscope.answers.schemas import GENERATIONS
from glottoscope.errors import GlottoscopeError
from glottoscope.generation.local import generator as local
from glottoscope.generation.local import greedy, rolling
from glottoscope.generation.local.chat import decode_response, encode_prompt
from glottoscope.generation.local.generator import LocalGenerator
from glottoscope.generation.replies import TOO_LONG, without_reasoning
from glottoscope.models.loading import load_model
from glottoscope.notes import Notes
from tests.answers.rows import questions
from tests.models.tiny import DECODERS, SMOLLM2, byte_tokenizer

PROMPTS = [
    "Wie heißt die Hauptstadt von Spanien?",
    "Hi",
    "Hi there",
    "日本の首都は？",
    "a",
    "Why?",
    "How?",
    "1 + 1",
]


def edited(source, folder, file, **changes):
    shutil.copytree(source.location, folder, dirs_exist_ok=True)
    (folder / file).write_text(json.dumps(json.loads((folder / file).read_text()) | changes))
    return replace(source, location=str(folder))


def alone(model, ids, max_new_tokens):
    inputs = torch.tensor([ids])
    output = model.network.generate(
        inputs, attention_mask=torch.ones_like(inputs), do_sample=False, max_new_tokens=max_new_tokens
    )
    return output[0, len(ids) :].tolist()


def check_equal_to_generate(source, monkeypatch, sequences=None):
    model = load_model(source, "causal")
    # Norms of random size and sign keep a tiny model from repeating one token whatever it attends to.
    torch.manual_seed(0)
    for name, weight in model.network.named_parameters():
        if weight.ndim == 1 and ("norm" in name or "ln_" in name):
            weight.normal_()
    draw = random.Random(0)
    shared = [[0, *range(50, 57), *draw.choices(range(4, 260), k=length)] for length in (30, 2, 9, 9, 1, 4, 4, 17)]
    sequences = dict(enumerate(sequences or shared))
    # Stop ids from the model's own output, so that rows leave the batch at different times.
    free = {key: alone(model, ids, 12) for key, ids in sequences.items()}
    counts = Counter(id_ for ids in free.values() for id_ in set(ids))
    stops = [
        2,
        *(min(free[key][start:], key=counts.__getitem__, default=2) for key, start in [(0, 1), (3, 5)]),
    ]
    model.network.generation_config.eos_token_id = stops
    expected = {key: alone(model, ids, 12) if {*free[key]} & {*stops} else free[key] for key, ids in sequences.items()}
    assert len({len(ids) for ids in expected.values()}) > 1
    for budget in (130, 10_000):
        monkeypatch.setattr(greedy, "_cache_budget", lambda _, budget=budget: budget)
        assert dict(greedy.continue_greedily(model, sequences, 12)) == expected
    return model


@pytest.mark.parametrize("family", sorted({*DECODERS, *rolling.FAMILIES}))
def test_the_rolling_batch_equals_generate_on_one_prompt_at_a_time(family, tiny_model, monkeypatch):
    assert rolling.can_serve(check_equal_to_generate(tiny_model(family), monkeypatch))


@pytest.mark.parametrize("family", ["gemma2", "gemma3_text", "cohere2", "mistral", "mixtral", "qwen2", "qwen3"])
def test_a_sliding_window_smaller_than_the_text(family, tiny_model, tmp_path, monkeypatch):
    changes = {"sliding_window": 5}
    if family not in ("mistral", "mixtral"):
        changes |= {"use_sliding_window": True, "layer_types": ["sliding_attention", "full_attention"]}
    check_equal_to_generate(edited(tiny_model(family), tmp_path, "config.json", **changes), monkeypatch)


def test_soft_capping_that_matters(tiny_model, tmp_path, monkeypatch):
    changes = {"attn_logit_softcapping": 0.5, "query_pre_attn_scalar": 1}
    check_equal_to_generate(edited(tiny_model("gemma2"), tmp_path, "config.json", **changes), monkeypatch)


def test_random_sequences_that_share_nothing_or_everything(tiny_model, monkeypatch):
    draw = random.Random(0)
    sequences = [draw.choices(range(4, 260), k=draw.choice([1, 1, 2, 3, 9, 40])) for _ in range(20)]
    check_equal_to_generate(tiny_model("llama"), monkeypatch, sequences)
    nested = [sequences[0] * 3 + list(range(10, 10 + length)) for length in (0, 0, 1, 2, 3, 4, 5)]
    check_equal_to_generate(tiny_model("llama"), monkeypatch, nested)


@pytest.mark.parametrize("family", ["bloom", "mamba"])
def test_other_architectures_fall_back_on_generate(family, tiny_model, monkeypatch):
    assert not rolling.can_serve(check_equal_to_generate(tiny_model(family), monkeypatch))


@pytest.mark.downloads
def test_smollm2_equals_generate(journal, notes):
    prompts = ["What is the capital of France? Answer in one word.", "Wie viele Monate hat ein Jahr?", "你好"]
    table = generate(LocalGenerator(SMOLLM2, 10), questions(*prompts), journal, notes)
    model = load_model(SMOLLM2, "causal")
    for prompt, row in zip(prompts, table.to_pylist(), strict=True):
        chat = [{"role": "user", "content": prompt}]
        ids = alone(model, model.tokenizer.apply_chat_template(chat, add_generation_prompt=True).input_ids, 10)
        assert row["response"] == model.tokenizer.decode(ids, skip_special_tokens=True)
        assert row["is_truncated"] == (ids[-1] != model.tokenizer.eos_token_id)
    assert "Paris" in table["response"][0].as_py()
    assert 0 < notes.details["n_truncated"] == sum(table["is_truncated"].to_pylist()) < 3


@pytest.mark.parametrize("family", ["llama", "bloom"])
def test_the_checkpoints_sampling_and_penalties_are_ignored(family, tiny_model, tmp_path):
    settings = {"do_sample": True, "temperature": 5.0, "repetition_penalty": 9.0, "no_repeat_ngram_size": 1}
    source = edited(tiny_model(family), tmp_path, "generation_config.json", **settings)
    plain = dict(LocalGenerator(tiny_model(family), 20).answer(PROMPTS))
    assert dict(LocalGenerator(source, 20).answer(PROMPTS)) == plain


def test_every_stop_id_ends_an_answer_and_is_no_part_of_it(tiny_model, tmp_path):
    source = edited(tiny_model("llama"), tmp_path, "generation_config.json", eos_token_id=list(range(264)))
    [(_, reply)] = LocalGenerator(source, 5).answer(["Hi"])
    assert (reply.text, reply.is_truncated) == ("", False)


def test_a_second_run_loads_no_model_and_reports_the_same(tiny_model, journal, notes, monkeypatch):
    table = questions("Hi", "x" * 2030, "Why?", "Hi")
    first = generate(LocalGenerator(tiny_model("llama"), 4), table, journal, notes)
    assert first.schema == GENERATIONS
    assert first["question_id"].to_pylist() == ["q0", "q2", "q3"]
    assert notes.left_out == {TOO_LONG: 1}
    assert notes.details["dtype"] == "float32" and notes.details["device"]

    monkeypatch.setattr(local, "load_model", lambda *_: 1 / 0)
    moved, again = replace(tiny_model("llama"), location="elsewhere"), Notes()
    assert generate(LocalGenerator(moved, 4), table, journal, again) == first
    assert again == notes
    for changed in (LocalGenerator(moved, 5), LocalGenerator(replace(moved, dtype="bfloat16"), 4)):
        with pytest.raises(ZeroDivisionError):
            generate(changed, table, journal, Notes())


def test_a_limit_that_leaves_no_room_for_any_prompt_is_an_error(tiny_model, journal, notes):
    with pytest.raises(GlottoscopeError, match="Lower `max_new_tokens`"):
        generate(LocalGenerator(tiny_model("gpt2"), 2048), questions("Hi"), journal, notes)


def test_running_out_of_memory_halves_the_batch(tiny_model, monkeypatch):
    generator = LocalGenerator(tiny_model("llama"), 6)
    expected, real, most = dict(generator.answer(PROMPTS)), rolling._next_ids, 2

    def limited(model, cache, rows, scorer):
        if len(rows) > most:
            raise torch.OutOfMemoryError
        return real(model, cache, rows, scorer)

    monkeypatch.setattr(rolling, "_next_ids", limited)
    assert sorted(generator.answer(PROMPTS)) == sorted(expected.items())
    most = 0
    with pytest.raises(GlottoscopeError, match="out of memory on one text"):
        list(generator.answer(PROMPTS))


@pytest.mark.parametrize("family", ["llama", "bloom"])
def test_nan_logits_are_refused(family, tiny_model):
    model = load_model(tiny_model(family), "causal")
    model.network.get_output_embeddings().weight[200] = torch.nan
    with pytest.raises(GlottoscopeError, match="NaN"):
        list(local.answer_prompts(model, ["Hi"], 2))


@pytest.mark.parametrize(("family", "text"), [("llama", "<s>[user] Hi\n[assistant] "), ("gpt2", "<s>Hi")])
def test_a_prompt_has_one_bos_with_or_without_a_template(family, text):
    tokenizer = byte_tokenizer(family)
    assert tokenizer.decode(encode_prompt(tokenizer, "Hi")) == text


def test_the_templates_date_is_pinned():
    tokenizer = byte_tokenizer("llama")
    tokenizer.chat_template = "{{ strftime_now('%d %b %Y') }}"
    assert tokenizer.decode(encode_prompt(tokenizer, "Hi")) == "26 Jul 2024"


@pytest.mark.parametrize("is_opened_by_template", [True, False])
@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("<think>\n", "</think>"),
        ("<seed:think>", "</seed:think>"),
        ("<thought>\n", "</thought>"),
        ("<|channel>thought\n", "<channel|>"),
        ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ],
)
def test_reasoning_stays_marked_when_its_tags_are_special(opening, closing, is_opened_by_template):
    tokenizer = byte_tokenizer("llama")
    tokenizer.add_tokens([transformers.AddedToken(tag, special=True) for tag in re.findall("<.*?>", opening + closing)])
    tokenizer.chat_template += opening * is_opened_by_template
    prompt = encode_prompt(tokenizer, "Hi")
    for rest, answer in [("Hmm, Paris", ""), (f"Hmm{closing}Rome<mask>", "Rome")]:
        written = rest if is_opened_by_template else opening + rest
        response = decode_response(tokenizer, prompt, tokenizer.encode(written, add_special_tokens=False))
        assert without_reasoning(response) == answer
