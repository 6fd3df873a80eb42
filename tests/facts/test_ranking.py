import dataclasses

import pyarrow as pa
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from glottoscope.corpora.schemas import FACTS
from glottoscope.errors import GlottoscopeError
from glottoscope.facts import ranking
from glottoscope.facts.ranking import rank_facts
from glottoscope.facts.schemas import FACT_RANKINGS
from glottoscope.models import continuations
from glottoscope.models.checkpoint import Checkpoint
from glottoscope.models.loading import LoadedModel, load_model
from glottoscope.notes import Notes
from tests.models.tiny import DECODERS, ENCODERS, GPT2, SMOLLM2, byte_tokenizer, plain_encoding

XLM_ROBERTA = Checkpoint("FacebookAI/xlm-roberta-base", dtype="float32")
EXAMPLES = [
    ("The capital of France is <mask>.", ["Ouagadougou", "Parma", "Par", "Paris"]),
    ("The capital of Peru is <mask>", ["Lim", "Limassol", "Lima"]),
    ("<mask> liegt am Rhein.", ["Kiel", "Köln"]),
    ("日本の首都は<mask>です。", ["京都", "東京"]),
]


def facts_of(examples):
    rows = [
        dict(zip(FACTS.names, ("facts", "en", str(at), "en", prompt, options, len(options) - 1), strict=True))
        for at, (prompt, options) in enumerate(examples, 1)
    ]
    return pa.Table.from_pylist(rows, FACTS)


def rank(model, examples, is_masked=False, notes=None, budget=None):
    table = pa.concat_tables(rank_facts(model, facts_of(examples), is_masked, notes or Notes(), budget))
    assert table.schema == FACT_RANKINGS
    return table.to_pydict()


def causal_loop(model, prompt, candidate):
    ids = torch.tensor([plain_encoding(model.tokenizer, prompt.replace("<mask>", candidate))["input_ids"]])
    return -model.network(input_ids=ids, labels=ids).loss.item()


def masked_loop(model, prompt, candidate):
    encoded = model.tokenizer(prompt.replace("<mask>", candidate), return_offsets_mapping=True)
    start = prompt.index("<mask>")
    own = [
        at
        for at, (left, right) in enumerate(encoded["offset_mapping"])
        if left < start + len(candidate) and right > start
    ]
    ids = torch.tensor([encoded["input_ids"]])
    ids[0, own] = model.tokenizer.mask_token_id
    total = 0
    for at in own:
        token = encoded["input_ids"][at]
        total += model.network(input_ids=ids).logits[0, at].log_softmax(0)[token].item()
        ids[0, at] = token
    return total / len(own)


def assert_equals_loop(model, is_masked=False, examples=EXAMPLES, budgets=(None, 1, 40)):
    loop = masked_loop if is_masked else causal_loop
    expected = [[loop(model, prompt, option) for option in options] for prompt, options in examples]
    for budget in budgets:
        result = rank(model, examples, is_masked, budget=budget)
        assert result["scores"] == [pytest.approx(scores, abs=5e-5) for scores in expected]
        assert result["is_correct"] == [scores[-1] > max(scores[:-1]) for scores in expected]
    return result


def random_model(family, is_masked=False, **settings):
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 64}
    sizes |= {"num_key_value_heads": 2, "head_dim": 8, "max_position_embeddings": 128, "vocab_size": 264}
    config = transformers.AutoConfig.for_model(
        family, **(sizes | settings), initializer_range=0.2, bos_token_id=0, pad_token_id=1, eos_token_id=2
    )
    torch.manual_seed(0)
    builder = transformers.AutoModelForMaskedLM if is_masked else transformers.AutoModelForCausalLM
    network = builder.from_config(config).eval().requires_grad_(False)
    return LoadedModel(network, byte_tokenizer("bert" if is_masked else "qwen2"))


@pytest.mark.parametrize("family", DECODERS + ENCODERS)
def test_scores_equal_one_pass_per_candidate_at_any_budget(tiny_model, family):
    is_masked = family in ENCODERS
    assert_equals_loop(load_model(tiny_model(family), "masked" if is_masked else "causal"), is_masked)


@pytest.mark.parametrize("family", sorted(set(continuations.TRIE_FAMILIES) - set(DECODERS)))
def test_every_other_family_that_gets_a_trie_reads_it_rightly(family):
    assert_equals_loop(random_model(family), budgets=[None])


@pytest.mark.parametrize("window", [4, 30])
@pytest.mark.parametrize("family", ["mistral", "gemma2", "cohere2", "gemma3_text", "qwen2"])
def test_sliding_windows_hold(family, window):
    switch = {"use_sliding_window": True, "max_window_layers": 1} if family == "qwen2" else {}
    assert_equals_loop(random_model(family, sliding_window=window, **switch), budgets=[None])


@pytest.mark.parametrize("family", ["bloom", "mamba", "opt"])
def test_families_that_cannot_read_a_trie_get_plain_batches(family):
    assert_equals_loop(random_model(family), budgets=[None])


@pytest.mark.parametrize(
    ("family", "setting"), [("gemma2", {"final_logit_softcapping": 0.5}), ("cohere", {"logit_scale": 3.0})]
)
def test_the_head_is_the_models_own(family, setting):
    changed = assert_equals_loop(random_model(family, **setting), budgets=[None])
    assert changed["scores"][0] != pytest.approx(rank(random_model(family), EXAMPLES)["scores"][0], abs=0.01)


@pytest.mark.parametrize("family", ["mobilebert", "distilbert", "deberta-v2"])
def test_masked_heads_of_other_shapes(family):
    settings = {"embedding_size": 16} if family == "mobilebert" else {}
    assert_equals_loop(random_model(family, is_masked=True, **settings), True, budgets=[None])


@pytest.mark.parametrize("source", [SMOLLM2, GPT2], ids=["smollm2", "gpt2"])
def test_real_decoders(source):
    examples = [("The capital of Italy is <mask>.", ["Paris", "Berlin", "Rome"]), *EXAMPLES]
    result = assert_equals_loop(load_model(source, "causal"), examples=examples, budgets=[None])
    assert result["is_correct"][0]


@pytest.mark.downloads
def test_real_masked_model_and_its_unknown_tokens():
    model = load_model(XLM_ROBERTA, "masked")
    examples = [("The capital of France is <mask>.", ["Ouagadougou", "Paris"]), EXAMPLES[3]]
    assert assert_equals_loop(model, True, examples, budgets=[None])["is_correct"][0]
    unknown = rank(model, [("It is <mask>.", ["𒀀", "𒀁"]), *examples], True, budget=16)
    assert unknown["scores"][0][0] == unknown["scores"][0][1]
    assert not unknown["is_correct"][0]


@pytest.mark.parametrize("budget", [None, 1, 30])
@pytest.mark.parametrize("family", ["llama", "bert"])
def test_a_tie_for_first_place_is_not_correct(tiny_model, family, budget):
    is_masked = family in ENCODERS
    model = load_model(tiny_model(family), "masked" if is_masked else "causal")
    prompt, options = EXAMPLES[0]
    scores = rank(model, [EXAMPLES[0]], is_masked)["scores"][0]
    *others, best = sorted(options, key=dict(zip(options, scores, strict=True)).get)
    examples = [(prompt, [best, *others, best]), (prompt, [*others, best]), (prompt, [best])]
    result = rank(model, examples, is_masked, budget=budget)
    assert result["scores"][0][0] == result["scores"][0][-1]
    assert result["is_correct"] == [False, True, True]


def test_a_prefix_runs_once_and_only_scored_positions_are_projected():
    examples = [("abcd <mask>.", ["xy", "xz", "w"])]
    for is_masked, family, expected in [(False, "llama", len("_abcd xyzw")), (True, "bert", 3)]:
        model = random_model(family, is_masked)
        shapes = []
        model.network.get_output_embeddings().register_forward_hook(
            lambda _module, _inputs, logits, shapes=shapes: shapes.append(logits.shape[:2])
        )
        rank(model, examples, is_masked)
        assert shapes == [(1, expected)]


@pytest.mark.parametrize("family", ["llama", "bloom"])
def test_a_continuation_is_scored_after_its_context_and_no_position_of_that_is_projected(family):
    model, prompt, sizes = random_model(family), (0, 9, 8, 7, 6), []
    asked = [continuations.Continuation(prompt, ids) for ids in [(10,), (10, 11, 12), (13, 11)]]
    asked.append(continuations.Continuation((*prompt, 10), (11, 12)))  # the same tokens, cut elsewhere
    with model.network.lm_head.register_forward_hook(lambda _module, _inputs, logits: sizes.append(logits.shape[1])):
        scores = continuations.score_continuations(model, asked, 1024)
    assert sum(sizes) == (4 if family == "llama" else 6)
    for own in asked:
        chances = model.network(torch.tensor([own.sentence])).logits[0].log_softmax(1)
        expected = sum(chances[at - 1, id_].item() for at, id_ in enumerate(own.ids, len(own.context)))
        assert scores[own] == pytest.approx(expected, abs=1e-4)


def test_a_batch_has_a_bounded_number_of_logits(monkeypatch):
    monkeypatch.setattr(continuations, "_CPU_LOGITS", 264 * 50)
    model, sizes = random_model("llama"), []
    model.network.lm_head.register_forward_hook(lambda _module, _inputs, logits: sizes.append(logits.numel()))
    rank(model, EXAMPLES)
    shared = len("The capital of France is ")  # a prefix that the next sentence shares does not count
    assert max(sizes) <= 264 * (50 + shared) < sum(sizes)


@pytest.mark.parametrize(("family", "is_masked"), [("llama", False), ("bert", True)])
def test_facts_stream_in_order_and_long_ones_are_counted(monkeypatch, family, is_masked):
    monkeypatch.setattr(ranking, "FACTS_AT_ONCE", 1)
    model, notes = random_model(family, is_masked), Notes()
    examples = [EXAMPLES[1], ("It is <mask>.", ["a", "b" * 128]), EXAMPLES[0]]
    tables = list(rank_facts(model, facts_of(examples), is_masked, notes))
    assert [table["question_id"].to_pylist() for table in tables] == [["1"], [], ["3"]]
    assert notes.left_out == {"fact longer than the model's context": 1}


def test_after_the_start_token_one_token_has_a_score_and_none_has_not():
    model, notes = random_model("llama"), Notes()
    model.tokenizer.backend_tokenizer.post_processor = None
    assert rank(model, [("<mask>", ["ab", ""]), ("<mask>", ["ab", "c"])], notes=notes)["question_id"] == ["2"]
    assert notes.left_out == {"fact with a candidate that has no token to score": 1}


def test_broken_models_are_refused():
    model = random_model("bert", is_masked=True)
    tokenizer = byte_tokenizer("bert")
    tokenizer.mask_token = None
    with pytest.raises(GlottoscopeError, match="no mask token"):
        rank(dataclasses.replace(model, tokenizer=tokenizer), EXAMPLES, True)
    model.network.get_output_embeddings().bias[7] = torch.nan
    with pytest.raises(GlottoscopeError, match="NaN"):
        rank(model, EXAMPLES, True)


@given(st.sets(st.lists(st.integers(0, 2), min_size=2, max_size=7).map(tuple)), st.integers(0, 30))
def test_tries_spell_every_sentence_once_within_their_size(sentences, max_nodes):
    tries = list(continuations.pack(sorted(sentences), max_nodes))
    assert [sentence for trie in tries for sentence in trie.paths] == sorted(sentences)
    for trie in tries:
        assert len(trie.tokens) <= max_nodes + max(map(len, trie.paths.values()))
        assert len(trie.tokens) == len({ids[:end] for ids in trie.paths for end in range(1, len(ids))})
        for sentence, path in trie.paths.items():
            assert [(trie.depths[node], trie.tokens[node]) for node in path] == list(enumerate(sentence[:-1]))


@pytest.mark.parametrize("family", ["gemma2", "llama", "bert"])
def test_bfloat16_scores_are_near_those_in_float32(family):
    model = random_model(family, family == "bert")
    expected = rank(model, EXAMPLES, family == "bert")["scores"]
    model.network.to(torch.bfloat16)
    assert rank(model, EXAMPLES, family == "bert")["scores"] == [pytest.approx(row, abs=0.1) for row in expected]
