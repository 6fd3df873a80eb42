"""Reasoning has a budget of its own, for a local model and for a server."""

from itertools import pairwise

import pytest
import torch
import transformers

from glottoscope.answers.asking import generate
from glottoscope.errors import GlottoscopeError
from glottoscope.generation.local import greedy
from glottoscope.generation.local.budgets import reply_within_budgets
from glottoscope.generation.local.generator import answer_prompts
from glottoscope.generation.replies import Reply, is_cut_off, without_reasoning
from glottoscope.generation.served.endpoint import EndpointGenerator
from glottoscope.models.loading import LoadedModel
from glottoscope.notes import Notes
from tests.answers.mock_server import completion, failure
from tests.answers.rows import questions
from tests.models.tiny import byte_tokenizer

THINKING = ["<think>", *"abcdefghijklmnopqrst", "</think>"]
CHANNELS = ["<|channel|>analysis", *"abcdefghijklmnopqrs", "<|channel|>final", "<|message|>"]


def reciter(scripts, family="llama", context=2048):
    """A real decoder whose next token depends on the last alone: after a prompt's last character, it says a script."""
    tokenizer = byte_tokenizer("gpt2")
    tags = ["<think>", "</think>", "<|channel|>", "<|message|>"]
    tokenizer.add_tokens([transformers.AddedToken(tag, special=True) for tag in tags])
    tokenizer.add_tokens(["<|channel|>analysis", "<|channel|>final"])
    size = len(tokenizer)
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=size,
        hidden_size=2 * size,
        intermediate_size=8,
        num_hidden_layers=1,
        num_attention_heads=1,
        max_position_embeddings=context,
        tie_word_embeddings=False,
        bos_token_id=0,
        pad_token_id=1,
        eos_token_id=2,
    )
    network = transformers.AutoModelForCausalLM.from_config(config).eval().requires_grad_(False)
    for name, weight in network.named_parameters():
        weight.fill_("norm" in name and name.endswith("weight"))
    network.get_input_embeddings().weight[:, :size] = torch.eye(size)
    for prompt, script in scripts.items():
        ids = tokenizer.convert_tokens_to_ids([prompt, *script, "</s>"])
        network.get_output_embeddings().weight[ids[1:], ids[:-1]] = 1
    return LoadedModel(network, tokenizer)


@pytest.mark.parametrize("family", ["llama", "phi"], ids=["rolling", "generate"])
@pytest.mark.parametrize("reasoning", [THINKING, CHANNELS], ids=["think", "channels"])
@pytest.mark.parametrize(
    ("max_new_tokens", "max_reasoning_tokens", "answer", "is_truncated"),
    [(6, 22, "ROME", False), (3, 4096, "ROM", True), (6, 21, "", True), (100, 8, "", True)],
)
def test_a_local_models_reasoning_does_not_use_up_its_answer(
    family, reasoning, max_new_tokens, max_reasoning_tokens, answer, is_truncated
):
    model = reciter({"?": [*reasoning, *"ROME"], "!": list("0123456789")}, family)
    replies = dict(answer_prompts(model, ["why?", "go!", "how so?"], max_new_tokens, max_reasoning_tokens))
    for reply in (replies["why?"], replies["how so?"]):
        assert (without_reasoning(reply.text), reply.is_truncated) == (answer, is_truncated)
        assert is_cut_off(reply.text, reply.is_truncated) == (not answer)
        assert reply.max_reasoning_tokens == max_reasoning_tokens
    assert replies["go!"] == Reply("0123456789"[:max_new_tokens], is_truncated=max_new_tokens < 11)


@pytest.mark.parametrize("family", ["llama", "phi"], ids=["rolling", "generate"])
def test_replies_that_reason_end_steadily_and_in_batches(family, monkeypatch):
    model, batches = reciter({}, family), []
    monkeypatch.setattr(greedy, "_cache_budget", lambda _: 200)
    monkeypatch.setattr(greedy, "ignores_padding", lambda *_: True)
    texts = {key: f"<think>{'a' * (5 + key * 7 % 20)}</think>Rome" if key % 5 else "Hi" for key in range(120)}
    scripts = {key: model.tokenizer.encode(f"{text}</s>", add_special_tokens=False) for key, text in texts.items()}

    def scripted(logits, so_far):
        batches.append(len(logits))
        ids = [[*scripts[text[0] - 4], *[2] * 40][len(text) - 1] for text in so_far]
        return torch.nn.functional.one_hot(torch.tensor(ids), logits.shape[1]).float()

    replies, ends = {}, [0]
    for key, reply in reply_within_budgets(model, {key: [key + 4] for key in texts}, 6, 100, scripted):
        replies[key] = reply.text
        ends += [sum(batches)] * ("think" in reply.text)
    assert replies == texts
    assert max(later - earlier for earlier, later in pairwise(ends)) < 0.2 * sum(batches)
    assert sum(batches) / len(batches) > 5


def test_reasoning_stops_at_the_end_of_the_context():
    [(_, reply)] = answer_prompts(reciter({"?": [*THINKING, *"ROME"]}, context=12), ["?"], 4)
    assert (reply.text, reply.is_truncated) == ("<think>abcdefghi", True)


@pytest.fixture
def ask(server, journal):
    def run(*prompts, budget=100):
        server.requests.clear()
        generator = EndpointGenerator(server.endpoint(concurrency=1), 7, budget)
        return generate(generator, questions(*prompts), journal, Notes())["response"].to_pylist()

    return run


def limits(server):
    return [(request.prompt, request.body.get("max_tokens")) for request in server.requests]


def hidden_thinking(text, finish_reason, n_hidden):
    usage = {"prompt_tokens": 9, "completion_tokens": 1, "total_tokens": 10 + n_hidden}
    return completion(text, finish_reason, usage=usage)


@pytest.mark.parametrize(
    "short",
    [
        completion(None, "length"),
        completion(None, "stop", reasoning_content="Hmm"),
        completion("<think>Hmm", "length"),
        completion("<think>Hmm</think>Ro", "length"),
        completion("Ro", "length", reasoning="Hmm"),
        completion([{"type": "thinking", "thinking": []}, {"type": "text", "text": "Ro"}], "length"),
        completion("Ro", "length", usage={"completion_tokens_details": {"reasoning_tokens": 5}}),
        hidden_thinking("Ro", "length", 6),
        failure(400, "Could not finish the message because max_tokens or model output limit was reached."),
    ],
)
def test_a_server_is_asked_once_more_with_both_budgets_and_then_starts_with_both(server, ask, short):
    server.respond = lambda request: short if request.body["max_tokens"] == 7 else completion("Rome")
    assert ask("a", "b") == ["Rome", "Rome"]
    assert limits(server) == [("a", 7), ("a", 107), ("b", 107)]


@pytest.mark.parametrize(
    "reply", [hidden_thinking("Rome is", "length", 0), completion("", "stop"), completion("Rome", reasoning="a")]
)
def test_a_long_or_blank_answer_is_not_asked_again(server, ask, reply):
    server.respond = lambda _: reply
    ask("a", "b")
    assert limits(server) == [("a", 7), ("b", 7)]


def test_a_larger_budget_asks_again_only_for_what_was_cut_off(server, ask):
    needs = {"plain": 0, "easy": 50, "hard": 150}
    server.respond = lambda r: (
        completion("Rome") if r.body["max_tokens"] > needs[r.prompt] else completion(None, "length")
    )
    assert ask(*needs) == ask(*needs) == ["Rome", "Rome", ""]
    assert not server.requests
    assert ask(*needs, budget=200) == ["Rome"] * 3
    assert set(server.prompts) == {"hard"}
    assert ask(*needs) == ["Rome", "Rome", ""]
    assert not server.requests


def test_the_stub_that_thinking_leaves_of_both_budgets_is_no_answer(server, ask):
    def respond(request):
        limit = request.body["max_tokens"]
        return hidden_thinking("Rome", "stop", 150) if limit > 150 else hidden_thinking("Ro", "length", limit - 1)

    server.respond = respond
    assert ask("a") == [""]
    assert ask("a", budget=200) == ["Rome"]
    server.respond = lambda _: hidden_thinking("Rome is a", "length", 5)
    assert ask("a long answer") == ["Rome is a"]


def test_a_context_shorter_than_both_budgets_is_the_limit(server, ask):
    script = {
        7: completion(None, "length"),
        107: failure(400, "maximum context length is 64"),
        None: completion("Rome"),
    }
    server.respond = lambda request: script[request.body.get("max_tokens")]
    assert ask("a") == ["Rome"]
    script[107] = failure(400, "max_tokens is too large")
    with pytest.raises(GlottoscopeError, match="Lower `max_reasoning_tokens`"):
        ask("b")
