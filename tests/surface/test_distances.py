"""The surface controls against real Gaussian vectors, pooled and compared as the signals are."""

from functools import partial

import numpy as np
import pyarrow as pa
import pytest
import torch

from glottoscope.corpora.parallel import read_sentences, read_words
from glottoscope.corpora.schemas import POS_ROWS
from glottoscope.models.loading import load_tokenizer
from glottoscope.models.tokens import encode
from glottoscope.notes import Notes
from glottoscope.similarity.comparison import compare_languages
from glottoscope.surface import distances
from glottoscope.surface.distances import Text, surface_distances
from glottoscope.surface.texts import probe_controls
from tests.models.tiny import MINILM, byte_tokenizer
from tests.studies import STARTER

LANGUAGES = ["en", "es", "ja", "nl", "ru", "zh"]
BYTES = partial(encode, byte_tokenizer("bert"))


def pooled(texts, encoded, with_positions, width=32_768):
    """(languages, items, width), with each subword's and position's vector drawn from its own seed."""

    def vector(*seed):
        return np.random.default_rng(seed).standard_normal(width, np.float32)

    items = sorted({text.item for text in texts})
    vectors = np.zeros((len(LANGUAGES), len(items), width), np.float32)
    for text, own in zip(texts, encoded, strict=True):
        each = [vector(0, own.ids[at]) + (vector(1, at) if with_positions else 0) for at in own.own]
        vectors[LANGUAGES.index(text.language), items.index(text.item)] = np.mean(each, axis=0)
    return torch.from_numpy(vectors)


@pytest.mark.parametrize(("unit", "read"), [("word", read_words), ("sentence", read_sentences)])
@pytest.mark.downloads
def test_they_are_the_limit_of_wide_gaussian_vectors(unit, read, monkeypatch):
    monkeypatch.setattr(distances, "_TEXTS_AT_ONCE", 12)
    rows = read(STARTER / f"{unit}s.tsv", tuple(LANGUAGES), 5, Notes()).to_pylist()
    texts = [Text(row["language"], row["item_id"], row["text"]) for row in rows[unit == "word" :]]
    encoder = partial(encode, load_tokenizer(MINILM))
    raw, centered = surface_distances(unit, texts, encoder, with_centered=True)
    [unaligned] = surface_distances(unit, texts, encoder, is_parallel=False)
    a, b = np.triu_indices(len(LANGUAGES), 1)
    for control in ("subwords", "positions"):
        vectors = pooled(texts, encoder([text.text for text in texts]), control == "positions")
        expected = compare_languages(vectors.clone(), vectors.any(dim=2))
        assert raw[control].to_numpy() == pytest.approx(1 - expected["cosine"][a, b], abs=0.015)
        assert centered[control].to_numpy() == pytest.approx(1 - expected["centered_cosine"][a, b], abs=0.015)
        means = torch.nn.functional.normalize(vectors.sum(dim=1))
        assert unaligned[control].to_numpy() == pytest.approx(1 - (means @ means.T).numpy()[a, b], abs=0.02)
    same_script = {(row["language_a"], row["language_b"]) for row in raw.to_pylist() if row["script"] == 0}
    assert same_script == {("en", "nl"), ("es", "nl"), ("en", "es"), ("ja", "zh")}


def test_a_worked_example_and_a_pair_with_no_item_in_common():
    texts = [Text("de", "1", "ab"), Text("en", "1", "bc"), Text("fr", "2", "ab")]
    [table] = surface_distances("word", texts, BYTES)
    # One subword of two is shared, and both positions.
    assert table["subwords"].to_pylist() == [pytest.approx(0.5), None, None]
    assert table["positions"].to_pylist() == [pytest.approx(0.25), None, None]


def test_ranked_texts_are_compared_by_what_tells_them_apart():
    filled = {"de": ["xxxa", "xxxb"], "en": ["yyya", "yyyb"], "fr": ["xxxc", "xxxd"], "nl": ["xxxb", "xxxa"]}
    texts = [Text(language, str(at), text, "fact") for language, own in filled.items() for at, text in enumerate(own)]
    [table] = surface_distances("fact", texts, BYTES)
    assert table["subwords"].to_pylist()[:3] == pytest.approx([0, 1, 2]), "de beside en, fr and nl"


@pytest.mark.parametrize(("ids", "expected"), [("1212", 1), ("1234", 0), ([None] * 4, 0)])
def test_probed_sentences_are_compared_one_by_one_only_if_they_are_translations(ids, expected):
    rows = zip(["de", "de", "en", "en"], ids, "abba", strict=True)
    rows = [dict(zip(("language", "sentence_id", "text"), row, strict=True)) for row in rows]
    [table] = probe_controls(pa.Table.from_pylist(rows + rows[:1], POS_ROWS), BYTES, Notes())
    assert table["subwords"].to_pylist() == [pytest.approx(expected)]
