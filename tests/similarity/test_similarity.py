from itertools import combinations

import numpy as np
import pyarrow as pa
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from glottoscope import row_sets
from glottoscope.corpora.parallel import read_sentences, read_words
from glottoscope.models.loading import load_model
from glottoscope.notes import Notes
from glottoscope.similarity import comparison
from glottoscope.similarity.outputs import MEANS
from glottoscope.similarity.schemas import EMBEDDINGS
from glottoscope.vectors import nearest
from glottoscope.vectors.reading import read_texts, readable_texts
from glottoscope.workspace.store import read_parquet, write_parquet
from tests.models.tiny import DECODERS, ENCODERS, GPT2, MINILM, SMOLLM2, plain_encoding
from tests.studies import STARTER


def plain_vectors(source, texts):
    """One text at a time, with transformers alone: (language, item) -> (layers, width)."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(source.location)
    network = transformers.AutoModel.from_pretrained(source.location, dtype=torch.float32, attn_implementation="eager")
    vectors = {}
    for row in texts.to_pylist():
        inputs = plain_encoding(tokenizer, row["text"])
        own = torch.tensor(inputs["special_tokens_mask"]) == 0
        with torch.no_grad():
            output = network(torch.tensor([inputs["input_ids"]]), output_hidden_states=True)
        assert torch.equal(output.hidden_states[-1], output.last_hidden_state)
        vectors[row["language"], row["item_id"]] = torch.stack(output.hidden_states)[:, 0, own].mean(1).double().numpy()
    return vectors


def plain_measures(vectors, a, b):
    """`vectors` maps (language, item) to one layer's vector."""

    def cosine(x, y):
        return float(np.dot(x, y) / np.sqrt(np.dot(x, x) * np.dot(y, y)))

    languages = {language for language, _ in vectors}
    centre = np.mean(
        [np.mean([v for (own, _), v in vectors.items() if own == name], axis=0) for name in languages], axis=0
    )
    items = [item for language, item in vectors if language == a and (b, item) in vectors]
    if not items:
        return {"cosine": np.nan, "centered_cosine": np.nan, "retrieval": np.nan, "n_items": 0}
    near = {(i, j): cosine(vectors[a, i], vectors[b, j]) for i in items for j in items}
    return {
        "cosine": np.mean([near[i, i] for i in items]),
        "centered_cosine": np.mean([cosine(vectors[a, i] - centre, vectors[b, i] - centre) for i in items]),
        "retrieval": np.mean([all(near[i, i] > max(near[i, j], near[j, i]) for j in items if j != i) for i in items]),
        "n_items": len(items),
    }


def similarities(model, unit, texts, budget, folder, notes=None):
    usable, _ = readable_texts(model, texts.append_column("unit", pa.repeat(unit, len(texts))), notes or Notes())
    chunks = row_sets.in_chunks(own[MEANS] for own in read_texts(model, usable, [MEANS], budget))
    tables = (rows for chunk in chunks for rows in row_sets.split_by(chunk, ("layer",)))
    write_parquet(folder / "e.parquet", folder, EMBEDDINGS, tables, {}, Notes())
    return pa.concat_tables(comparison.pair_similarities(folder / "e.parquet", torch.device("cpu"))).to_pylist()


def check_against_plain(source, unit, texts, budgets, folder):
    expected, model = plain_vectors(source, texts), load_model(source)
    for budget in budgets:
        rows = similarities(model, unit, texts, budget, folder)
        assert len(rows) == 3 * (model.config.num_hidden_layers + 1)
        for row in rows:
            layer = {key: vector[row["layer"]] for key, vector in expected.items()}
            measures = plain_measures(layer, row["language_a"], row["language_b"])
            assert {name: row[name] for name in measures} == pytest.approx(measures, abs=1e-4)


@pytest.mark.parametrize("source", [SMOLLM2, GPT2, MINILM], ids=["smollm2", "gpt2", "minilm"])
@pytest.mark.parametrize(("unit", "read"), [("word", read_words), ("sentence", read_sentences)])
def test_real_models_match_a_plain_loop_at_any_batch_size(source, unit, read, tmp_path):
    texts = read(STARTER / f"{unit}s.tsv", ("en", "es", "zh"), 4, Notes())
    check_against_plain(source, unit, texts, (1, 4096), tmp_path)


@pytest.mark.downloads
def test_a_decoders_first_position_does_not_make_all_words_alike(tmp_path):
    texts = read_words(STARTER / "words.tsv", ("en", "es"), 10, Notes())
    rows = similarities(load_model(SMOLLM2), "word", texts, None, tmp_path)
    assert max(row["cosine"] for row in rows if 12 <= row["layer"] <= 26) < 0.95


@pytest.mark.parametrize("family", DECODERS + ENCODERS)
def test_every_family_matches_a_plain_loop(tiny_model, family, tmp_path, monkeypatch):
    monkeypatch.setattr(row_sets, "CHUNK_BYTES", 2000)
    texts = read_sentences(STARTER / "sentences.tsv", ("en", "he", "ja"), 5, Notes())
    check_against_plain(tiny_model(family), "sentence", texts, (1, 150, 4096), tmp_path)


@pytest.mark.parametrize(("unit", "n_rows"), [("sentence", 3), ("word", 5)])
def test_text_longer_than_the_context_is_left_out_and_counted(tiny_model, unit, n_rows, tmp_path):
    texts = pa.table({"item_id": list("111222"), "language": ["de", "en", "fr"] * 2, "text": [*"abcde", "f" * 3000]})
    notes = Notes()
    similarities(load_model(tiny_model("llama")), unit, texts, None, tmp_path, notes)
    assert notes.left_out == {f"{unit} longer than the model's context": 1}
    assert len(read_parquet(tmp_path / "e.parquet")) == 3 * n_rows


@given(seed=st.integers(0, 10**6), offset=st.sampled_from([0, 300]), block=st.sampled_from([16, 100, 2**24]))
def test_measures_with_missing_items_twins_and_a_huge_shared_dimension(seed, offset, block):
    draw = np.random.default_rng(seed)
    vectors = (draw.normal(size=(1, 7, 20)) + draw.normal(size=(4, 7, 20))).astype(np.float32)
    vectors[:, :, 0] += offset
    vectors[0, 1] = vectors[0, 0]  # one word for two concepts: neither is strictly nearest
    present = draw.random((4, 7)) < 0.6
    present[range(4), range(4)] = True
    plain = {(a, i): vectors[a, i].astype(np.float64) for a, i in zip(*np.nonzero(present), strict=True)}
    with pytest.MonkeyPatch.context() as patch:
        for module in (comparison, nearest):
            patch.setattr(module, "_BLOCK_VALUES", block)
        found = comparison.compare_languages(torch.tensor(vectors * present[:, :, None]), torch.tensor(present))
    for a, b in combinations(range(4), 2):
        measures = {name: matrix[a, b] for name, matrix in found.items()}
        assert measures == pytest.approx(plain_measures(plain, a, b), abs=1e-4, nan_ok=True)
