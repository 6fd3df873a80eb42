"""Subword counts, bits and MEXA against plain loops and published figures."""

import math

import numpy as np
import pyarrow as pa
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from glottoscope.atlas.alignment import alignment_scores
from glottoscope.atlas.outputs import LOSSES, WEIGHTED_MEANS
from glottoscope.atlas.schemas import WEIGHTED_VECTORS
from glottoscope.atlas.subwords import count_subwords
from glottoscope.corpora.parallel import read_sentences
from glottoscope.models.loading import load_model, load_tokenizer
from glottoscope.notes import Notes
from glottoscope.planning.analyses import STEPS
from glottoscope.row_sets import split_by
from glottoscope.similarity.outputs import MEANS
from glottoscope.steps.growth import estimate
from glottoscope.vectors.reading import read_texts
from glottoscope.workspace.store import write_parquet
from tests.models.tiny import DECODERS, GPT2, MINILM, WRAPPED, plain_encoding
from tests.studies import STARTER, edit_study, write_csv, write_study
from tests.workspace.counting import Count, counting, make, project_in, rows

TEXTS = read_sentences(STARTER / "sentences.tsv", ("en", "es", "ru"), 5, Notes())
TEXTS = TEXTS.append_column("unit", pa.repeat("sentence", len(TEXTS)))
PASS = ("embeddings", "weighted_vectors", "sentence_losses")


def plain_reading(model, text):
    """One text alone, with the whole logits: its bits, and its weighted vector at each layer."""
    found = plain_encoding(model.tokenizer, text)
    ids, n_added = found["input_ids"], len(found["input_ids"]) - len(model.tokenizer.encode(text))
    with torch.no_grad():
        output = model.network(torch.tensor([ids]), output_hidden_states=True)
    states = torch.stack(output.hidden_states)[:, 0, n_added:].double().numpy()
    vectors = sum(t * states[:, t - 1] for t in range(1, states.shape[1] + 1)) / sum(range(1, states.shape[1] + 1))
    if "logits" not in output:
        return 0, vectors
    chances = output.logits[0].double().softmax(-1)
    own = [at for at, is_added in enumerate(found["special_tokens_mask"]) if not is_added]
    return -sum(math.log2(chances[at - 1, ids[at]]) for at in own), vectors


def read(model, outputs, texts=TEXTS, budget=300):
    """Returns each output's rows, by language and item."""
    tables = list(read_texts(model, texts, outputs, budget))
    return [
        pa.concat_tables(own[output] for own in tables).to_pandas().groupby(["language", "item_id"])
        for output in outputs
    ]


def check_against_plain(model, with_losses):
    weighted, *losses = read(model, [WEIGHTED_MEANS, LOSSES] if with_losses else [WEIGHTED_MEANS])
    for row in TEXTS.to_pylist():
        key, (bits, vectors) = (row["language"], row["item_id"]), plain_reading(model, row["text"])
        found = np.stack(list(weighted.get_group(key).sort_values("layer")["vector"]))
        np.testing.assert_allclose(found, vectors, atol=1e-4 * np.abs(vectors).max())
        for own in losses:
            [loss] = own.get_group(key).itertuples()
            assert (loss.bits, loss.n_bytes) == (pytest.approx(bits, rel=1e-5), len(row["text"].encode()))


@pytest.mark.parametrize("family", DECODERS + WRAPPED)
def test_every_decoder_matches_a_plain_loop_and_its_head_changes_no_vector(tiny_model, family):
    model, base = load_model(tiny_model(family), "causal"), load_model(tiny_model(family))
    check_against_plain(model, with_losses=True)
    (with_head, losses), [without], [alone] = (
        read(own, outputs, TEXTS[:2]) for own, outputs in [(model, [MEANS, LOSSES]), (base, [MEANS]), (model, [LOSSES])]
    )
    np.testing.assert_allclose(*(np.stack(list(own.obj["vector"])) for own in (with_head, without)), atol=1e-5)
    assert alone.obj.equals(losses.obj)


@pytest.mark.parametrize(("source", "head"), [(GPT2, "causal"), (MINILM, "base")], ids=["gpt2", "minilm"])
def test_real_models_match_a_plain_loop(source, head):
    check_against_plain(load_model(source, head), with_losses=head == "causal")


@pytest.mark.parametrize("family", ["llama", "gemma2"])
def test_no_batchs_logits_are_held_at_once(tiny_model, family):
    model, positions = load_model(tiny_model(family), "causal"), []
    model.network.lm_head.register_forward_hook(lambda _, __, logits: positions.append(logits[..., 0].numel()))
    for outputs in ([MEANS, LOSSES], [MEANS]):
        read(model, outputs, budget=4096)
    assert max(positions) <= 128 < sum(positions) / 4


def mexa(vectors, folder):
    """`vectors` maps a language to (items, width)."""
    found = [
        {"unit": "sentence", "language": language, "item_id": str(item), "layer": 0, "vector": vector}
        for language, own in vectors.items()
        for item, vector in enumerate(own)
    ]
    tables = split_by(pa.Table.from_pylist(found, WEIGHTED_VECTORS), ("layer",))
    write_parquet(folder / "w.parquet", folder, WEIGHTED_VECTORS, tables, {}, Notes())
    return {
        row["language"]: row["mexa"] for table in alignment_scores(folder / "w.parquet") for row in table.to_pylist()
    }


def test_mexa_is_the_share_strictly_greatest_in_row_and_column(tmp_path):
    draw = np.random.default_rng(0)
    english = draw.normal(size=(40, 12))
    vectors = {"de": english + 0.9 * draw.normal(size=(40, 12)), "en": english, "zh": draw.normal(size=(40, 12))}
    vectors["fr"] = np.ones((40, 12))  # as when every token is unknown
    found = mexa(vectors, tmp_path)
    for language in ("de", "zh"):
        left, right = (own / np.linalg.norm(own, axis=1, keepdims=True) for own in (english, vectors[language]))
        near = left @ right.T
        wins = [all(near[i, i] > max(near[i, j], near[j, i]) for j in range(40) if j != i) for i in range(40)]
        assert found[language] == np.mean(wins)
    assert (found["en"], found["fr"]) == (1, 0) and found["zh"] < 0.1 < 0.4 < found["de"] < 0.9
    assert mexa({"de": english, "fr": english}, tmp_path) == {"de": None, "fr": None}


def test_shan_costs_gpt2_what_petrov_and_others_found(corpora):
    sentences = read_sentences(corpora / "flores200", ("en", "shn"), None, Notes())
    english, shan = count_subwords(load_tokenizer(GPT2), sentences).to_pylist()
    assert shan["n_tokens"] / english["n_tokens"] == pytest.approx(18.8, abs=0.15)
    assert (shan["script"], shan["n_unknown_characters"]) == ("Mymr", 0)


def test_characters_in_unknown_tokens_are_counted():
    tokenizer = transformers.BertTokenizer(vocab={"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "a": 3, "##b": 4})
    texts = pa.table({"language": ["en", "en", "he"], "text": ["ab a", "a", "שלום a"]})
    found = count_subwords(tokenizer, texts).select(["n_tokens", "n_characters", "n_unknown_characters"])
    assert [tuple(row.values()) for row in found.to_pylist()] == [(4, 5, 0), (2, 6, 4)]


@pytest.mark.parametrize(
    ("known", "parts", "expected"),
    [
        ("ab", {"pre_tokenizer": pre_tokenizers.Whitespace()}, [0, 3, 2]),
        # The three characters of the Chinese share a first byte, which alone is known.
        ("abĠç", {"pre_tokenizer": pre_tokenizers.ByteLevel(add_prefix_space=False)}, [0, 3, 2]),
        (
            "ab猫的狗क",
            {"pre_tokenizer": pre_tokenizers.Whitespace(), "normalizer": normalizers.StripAccents()},
            [0, 0, 1],
        ),
    ],
    ids=["no unknown token", "some bytes of a character", "deleted by the normaliser"],
)
def test_characters_that_a_tokenizer_drops_are_counted(known, parts, expected):
    backend = Tokenizer(models.BPE({character: at for at, character in enumerate(known)}, []))
    for name, part in parts.items():
        setattr(backend, name, part)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, unk_token="<|endoftext|>")
    texts = pa.table({"language": ["en", "zh", "hi"], "text": ["ab a", "猫的a狗 b", "कु a"]})
    found = count_subwords(tokenizer, texts)
    assert found["n_unknown_characters"].to_pylist() == expected
    assert found["n_tokens"].to_pylist() == [len(backend.encode(text)) for text in texts["text"].to_pylist()]


@pytest.mark.parametrize("first", PASS)
def test_whichever_step_comes_first_runs_the_model_for_all_three(tmp_path, tiny_model, first):
    write_csv(tmp_path / "s.csv", ("en", "de"), [(f"Number {n}", f"Zahl {n}") for n in range(1000, 880, -1)])
    write_study(tmp_path, models=[{"name": "m", "hub": tiny_model("llama").location}], data={"sentences": "s.csv"})
    project = project_in(tmp_path, for_writing=False)
    estimates = [
        estimate(project.partitions(project.study.models[0]), step) for step in STEPS.values() if step.name in PASS
    ]
    assert sum(own.tokens_read for own in estimates) == estimates[0].tokens_read > 0
    with counting() as count:
        make(tmp_path, [first])
        make(tmp_path, PASS)
    assert (count.loads, count.texts) == (1, 240)
    assert set(rows(tmp_path, "weighted_vectors")["item_id"]) == {str(n) for n in range(1, 101)}
    assert len(rows(tmp_path, "sentence_losses")) == 240 and not list(tmp_path.glob("results/superseded/*/*"))

    edit_study(tmp_path, lambda study: study.update(limit=7))
    with counting() as count:
        make(tmp_path, PASS)
    assert count == Count()


def test_a_code_that_shares_its_key_and_script_with_another_can_be_named(corpora):
    read_sentences(corpora / "flores200", ("tw", "prs"), 1, notes := Notes())
    assert notes.details["variants_used"] == {"ak": "twi-Latn", "fa": "prs-Arab"}
