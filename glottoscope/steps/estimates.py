"""Estimates of what a step will take. Only configs and tokenizers are fetched."""

from functools import cache
from typing import Any, NamedTuple

import pyarrow as pa

from glottoscope.corpora.catalogue import catalogue
from glottoscope.corpora.formats import FORMATS
from glottoscope.models.checkpoint import Checkpoint
from glottoscope.steps.inputs import Inputs, Subject
from glottoscope.workspace.corpora import Corpus
from glottoscope.workspace.datasets import DataFiles

BYTES_PER_TOKEN = 3.5  # of multilingual tokenizers, roughly; used where there is no tokenizer or no text yet
_SAMPLE = 2000
_WEIGHT_FILES = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")


class Size(NamedTuple):
    items: int
    tokens: int


def size_of(inputs: Inputs, *keys: str, most: int | None = None) -> Size:
    """Returns the size of these corpora in the model's tokens, with at most `most` items a language."""
    checkpoint = inputs.pin.checkpoint if inputs.model.hub else None
    sizes = [_size(inputs.corpora[key], checkpoint, most) for key in keys if key in inputs.corpora]
    return Size(sum(size.items for size in sizes), sum(size.tokens for size in sizes))


def size_of_rows(inputs: Inputs, key: str, rows: pa.Table) -> Size:
    """Returns the size of some of a corpus's rows."""
    checkpoint = inputs.pin.checkpoint if inputs.model.hub else None
    return Size(len(rows), _count_tokens(FORMATS[key].texts(rows), checkpoint))


def n_languages(inputs: Inputs, key: str) -> int:
    """Counts a corpus's languages. If it is not yet downloaded, the count is the catalogue's."""
    if (corpus := inputs.corpora.get(key)) is None:
        return 0
    return (
        _expected_languages(corpus, corpus.files) if corpus.files.missing else len(corpus.rows()["language"].unique())
    )


def vector_bytes(inputs: Inputs) -> int:
    """Returns the size of one item's hidden states at every layer."""
    facts = inputs.pin.facts
    return (facts.n_layers + 1) * facts.width * 4


def weights_to_download(of: Subject | None) -> dict[str, int]:
    from huggingface_hub import try_to_load_from_cache

    if of is None or of.entry.hub is None:
        return {}
    pin = of.pin
    own = pin.checkpoint
    found = (try_to_load_from_cache(own.location, name, revision=own.revision) for name in _WEIGHT_FILES)
    needs_none = pin.is_folder or own.untrained_seed is not None or any(isinstance(path, str) for path in found)
    return {} if needs_none else {of.entry.hub: pin.facts.stored_bytes}


def answer_tokens(inputs: Inputs) -> int:
    """Returns the most tokens that the answers to all questions can take, of which some are not yet downloaded."""
    corpus, default = inputs.corpora["questions"], inputs.study.max_new_tokens
    lengths = corpus.local_rows()["max_new_tokens"].to_pylist()
    missing = (own for own in corpus.sources if own.missing)
    expected = sum(_expected_size(corpus, own).items * (own.source.max_new_tokens or default) for own in missing)
    return expected + sum(length or default for length in lengths)


def _size(corpus: Corpus, checkpoint: Checkpoint | None, most: int | None) -> Size:
    sizes = [_expected_size(corpus, own, most) for own in corpus.sources if own.missing]
    if rows := corpus.local_rows():
        items = min(len(rows), most * len(rows["language"].unique())) if most else len(rows)
        sizes.append(Size(items, _count_tokens(corpus.format.texts(rows), checkpoint) * items // len(rows)))
    return Size(sum(size.items for size in sizes), sum(size.tokens for size in sizes))


def _expected_size(corpus: Corpus, files: DataFiles, most: int | None = None) -> Size:
    """Returns the size that the catalogue gives for a data set, within the study's languages and limit."""
    extent = catalogue()[files.name].extent
    assert extent is not None
    each = min(extent.items, (corpus.limit or extent.items) * extent.splits, most or extent.items)
    items = _expected_languages(corpus, files) * each
    return Size(items, round(items * extent.bytes_per_item / BYTES_PER_TOKEN))


def _expected_languages(corpus: Corpus, files: DataFiles) -> int:
    extent = catalogue()[files.name].extent
    assert extent is not None
    return min(extent.languages, len(corpus.study.languages or ()) or extent.languages)


def _count_tokens(texts: list[str], checkpoint: Checkpoint | None) -> int:
    if not texts:
        return 0
    sample = texts[:: max(1, len(texts) // _SAMPLE)]
    if checkpoint:
        counted = float(sum(map(len, _tokenizer(checkpoint)(sample)["input_ids"])))
    else:
        counted = sum(len(text.encode()) for text in sample) / BYTES_PER_TOKEN
    return round(counted * len(texts) / len(sample))


@cache
def _tokenizer(checkpoint: Checkpoint) -> Any:
    from glottoscope.models.loading import load_tokenizer

    return load_tokenizer(checkpoint)
