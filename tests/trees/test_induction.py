import subprocess
import sys
import weakref
from itertools import pairwise
from pathlib import Path

import nltk
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
import torch
import transformers
from scipy.spatial.distance import cosine, jensenshannon
from tokenizers import normalizers

import glottoscope
from glottoscope.corpora.brackets import parse_tree
from glottoscope.corpora.treebanks import read_treebanks
from glottoscope.errors import GlottoscopeError
from glottoscope.models.loading import LoadedModel, load_model
from glottoscope.notes import Notes
from glottoscope.trees import gaps
from glottoscope.trees.induction import induce_trees
from glottoscope.trees.schemas import INDUCED_TREES
from tests.models.tiny import DECODERS, ENCODERS, GPT2, MINILM, SMOLLM2, byte_tokenizer, plain_encoding
from tests.trees import reference

TREEBANKS = reference.treebanks(
    {
        ("en", "1"): ["The", "cat", "(", "1 000", "g", ")", "sleeps", "."],
        ("en", "2"): ["Yes"],
        ("zh", "1"): ["猫", "在", "睡觉"],
        ("zh", "2"): ["是", "的"],
    }
)


def induce(model, treebanks=TREEBANKS, notes=None, budget=None):
    table = pa.concat_tables(induce_trees(model, treebanks, notes or Notes(), budget))
    assert table.schema == INDUCED_TREES
    return table.to_pylist()


def plain_gaps(model, sentence):
    """{(measure, layer): gaps} for one sentence alone, in float64."""
    encoded = plain_encoding(model.tokenizer, sentence["text"])
    groups = [
        [at for at, (start, end) in enumerate(encoded["offset_mapping"]) if start < right and left < end]
        for left, right in zip(sentence["starts"], sentence["ends"], strict=True)
    ]
    ids = torch.tensor([encoded["input_ids"]], device=model.device)
    outputs = model.network(ids, output_attentions=True, output_hidden_states=True)
    found = {}
    for layer, maps in enumerate(outputs.attentions, 1):
        maps, states = maps[0].cpu().double().numpy(), outputs.hidden_states[layer][0].cpu().double().numpy()
        by_key = np.stack([maps[:, :, group].sum(axis=2) for group in groups], axis=2)
        rows = [by_key[:, group].mean(axis=1) for group in groups]
        vectors = [states[group].mean(axis=0) for group in groups]
        found["attention_jsd", layer] = [jensenshannon(a, b, axis=1).mean() for a, b in pairwise(rows)]
        found["hidden_cosine", layer] = [cosine(a, b) / 2 for a, b in pairwise(vectors)]
    return found


def check_against_plain(model, treebanks, budgets):
    sentences = {(row["language"], row["sentence_id"]): row for row in treebanks.to_pylist()}
    expected = {key: plain_gaps(model, sentence) for key, sentence in sentences.items()}
    for budget in budgets:
        rows = induce(model, treebanks, budget=budget)
        assert len(rows) == len(sentences) * 2 * model.config.num_hidden_layers
        for row in rows:
            key, tokens = (row["language"], row["sentence_id"]), row["tokens"]
            assert row["gaps"] == pytest.approx(expected[key][row["measure"], row["layer"]], abs=1e-5)
            assert "".join(tokens).replace(" ", "") == sentences[key]["text"].replace(" ", "")
            tree = reference.with_words(reference.split(row["gaps"]), tokens)
            assert parse_tree(row["tree"]) == (tree if len(tokens) > 1 else tokens)
            assert len(nltk.Tree.fromstring(row["tree"]).leaves()) == len(tokens)


@pytest.mark.parametrize("family", DECODERS + ENCODERS)
def test_tiny_models_equal_a_plain_implementation_at_any_batch_size(tiny_model, family):
    check_against_plain(load_model(tiny_model(family), eager=True), TREEBANKS, budgets=[1, 10_000])


@pytest.mark.parametrize("source", [MINILM, SMOLLM2, GPT2], ids=["MiniLM", "SmolLM2", "gpt2"])
def test_real_models_equal_a_plain_implementation(source):
    folder = Path(glottoscope.__file__).parent / "starter" / "treebanks"
    treebanks = read_treebanks(folder, ("en", "fr", "ja", "zh"), 1, Notes())
    check_against_plain(load_model(source, eager=True), treebanks, budgets=[10_000])


def untrained(family, **settings):
    config = transformers.AutoConfig.for_model(
        family, vocab_size=264, hidden_size=32, num_hidden_layers=2, num_attention_heads=4, **settings
    )
    torch.manual_seed(0)
    network = transformers.AutoModel.from_config(config, attn_implementation="eager")
    return LoadedModel(network.eval().requires_grad_(False), byte_tokenizer("llama"))


@pytest.mark.parametrize("family", ["bloom", "albert"])
def test_models_that_pass_maps_up_by_hand_or_share_a_layer(family):
    check_against_plain(untrained(family), TREEBANKS, budgets=[10_000])


def test_a_model_without_attention_has_only_hidden_trees():
    rows = induce(untrained("mamba"))
    assert {(row["measure"], row["layer"]) for row in rows} == {("hidden_cosine", 1), ("hidden_cosine", 2)}


def test_attention_that_returns_no_maps_is_refused(tiny_model):
    with pytest.raises(GlottoscopeError, match="one attention map for each of its 2 layers"):
        induce(load_model(tiny_model("llama"), eager=False))


def test_a_layers_map_is_freed_before_the_next_and_the_model_is_left_as_it_was(tiny_model, monkeypatch):
    model, seen, reduce = load_model(tiny_model("llama"), eager=True), [], gaps.attention_gaps

    def watched(maps, members):
        assert all(earlier() is None for earlier in seen)
        seen.append(weakref.ref(maps))
        return reduce(maps, members)

    monkeypatch.setattr(gaps, "attention_gaps", watched)
    induce(model)
    assert len(seen) == 2
    assert model.network(torch.tensor([[5, 6]]), output_attentions=True).attentions[0].ndim == 4


def test_nearly_equal_rows_give_a_small_accurate_gap():
    torch.manual_seed(0)
    maps = (torch.randn(20) + 1e-5 * torch.randn(1, 1, 20, 20)).softmax(dim=-1)
    maps[0, 0, 1] = maps[0, 0, 0]
    rows = maps[0, 0].double().numpy()
    found = gaps.attention_gaps(maps, torch.eye(20)[None])[0].tolist()
    assert found[0] == 0
    assert found[1:] == pytest.approx([jensenshannon(a, b) for a, b in pairwise(rows[1:])], abs=2e-7)


def test_rows_with_nothing_in_common_give_the_largest_gap():
    found = gaps.attention_gaps(torch.eye(3)[None, None], torch.eye(3)[None])
    assert found[0].tolist() == pytest.approx([np.log(2) ** 0.5] * 2)


def test_tokens_inside_one_subword_tie_exactly(tiny_model):
    model = load_model(tiny_model("bert"), eager=True)
    [found] = gaps.sentence_gaps(model, [gaps.Aligned([0, 7, 8, 2], [[1], [1], [1], [2]])]).wait()
    assert (found.values[:, :2] == 0).all()
    assert (found.values[:, 2] > 0).all()


def test_what_the_model_cannot_read_is_left_out_in_every_language(tiny_model):
    model, notes = load_model(tiny_model("llama"), eager=True), Notes()
    model.network.config.max_position_embeddings = 10
    model.tokenizer.backend_tokenizer.normalizer = normalizers.Replace("\u200b", "")
    sentences = {
        ("en", "long"): ["a", "b"],
        ("fr", "long"): ["abcde", "fghi"],
        ("en", "deleted"): ["a", "\u200b"],
        ("fr", "deleted"): ["a", "b"],
        ("en", "just fits"): ["abcd", "efgh"],
        ("fr", "just fits"): ["a", "b"],
    }
    treebanks = reference.treebanks(sentences)
    rows = induce(model, treebanks, notes)
    assert {(row["language"], row["sentence_id"]) for row in rows} == {
        ("en", "just fits"),
        ("fr", "just fits"),
    }
    assert notes.left_out == {
        "sentence longer than the model's context": 1,
        "sentence with a token that gets no subword": 1,
    }
    assert not list(induce_trees(model, treebanks.filter(pc.field("sentence_id") == "long"), Notes()))


def test_300_words(tiny_model):
    rows = induce(load_model(tiny_model("llama"), eager=True), reference.treebanks({("en", "1"): ["a"] * 300}))
    assert [len(reference.leaves(parse_tree(row["tree"]))) for row in rows] == [300] * 4


def test_rows_stream_a_batch_at_a_time(tiny_model):
    tables = induce_trees(load_model(tiny_model("llama"), eager=True), TREEBANKS, Notes(), budget=1)
    assert [len(table) for table in tables] == [4, 4, 4, 4]


def test_non_finite_values_are_refused(tiny_model):
    model = load_model(tiny_model("llama"), eager=True)
    model.network.norm.weight[0] = float("nan")
    with pytest.raises(GlottoscopeError, match="NaN or infinite"):
        induce(model)


def test_bfloat16_stays_near_float32(tiny_model):
    model = load_model(tiny_model("llama"), eager=True)
    exact = induce(model)
    model.network.bfloat16()
    for row, wanted in zip(induce(model), exact, strict=True):
        assert row["gaps"] == pytest.approx(wanted["gaps"], abs=0.03)


def test_comparing_needs_neither_torch_nor_the_readers():
    code = (
        "import sys, glottoscope.trees.comparison;"
        "assert not {'torch', 'pydantic', 'langcodes', 'glottoscope.corpora.tables'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
