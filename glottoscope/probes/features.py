"""Each probed word's vector at every layer, with the whole sentence as the input."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import torch

from glottoscope.models.alignment import align
from glottoscope.models.batching import Download, default_budget, run_ahead
from glottoscope.models.loading import LoadedModel
from glottoscope.models.source_languages import needs_language
from glottoscope.models.states import start_pooling
from glottoscope.notes import Notes

_TOKENISED_AT_ONCE = 1000


@dataclass(frozen=True, slots=True)
class Sentence:
    ids: np.ndarray
    rows: list[int]  # the rows that probe a word of this sentence
    subwords: list[list[int]]  # for each of them, positions in `ids`


def tokenize_rows(model: LoadedModel, rows: pa.Table, notes: Notes) -> list[Sentence]:
    """Returns the distinct sentences of `POS_ROWS`, without the rows that the model cannot be asked about."""
    # A translation model reads the same text differently in two languages.
    languages = rows["language"].to_pylist() if needs_language(model.tokenizer) else [""] * len(rows)
    members = defaultdict(list)
    for row, key in enumerate(zip(rows["text"].to_pylist(), languages, strict=True)):
        members[key].append(row)
    spans = list(zip(rows["start"].to_pylist(), rows["end"].to_pylist(), strict=True))
    keys, sentences, max_tokens = list(members), [], model.max_tokens
    for start in range(0, len(keys), _TOKENISED_AT_ONCE):
        part = keys[start : start + _TOKENISED_AT_ONCE]
        texts, part_languages = zip(*part, strict=True)
        part_spans = [[spans[row] for row in members[key]] for key in part]
        alignments = align(model.tokenizer, texts, part_spans, model.start_ids, part_languages)
        for key, aligned in zip(part, alignments, strict=True):
            own = members[key]
            if len(aligned.ids) > max_tokens:
                notes.leave_out("word in a sentence longer than the model's context", len(own))
                continue
            found = {row: subwords for row, subwords in zip(own, aligned.subwords, strict=True) if subwords}
            notes.leave_out("word that the tokenizer drops", len(own) - len(found))
            if found:
                sentences.append(Sentence(np.array(aligned.ids, np.int32), list(found), list(found.values())))
    return sentences


def word_features(
    model: LoadedModel, sentences: list[Sentence], budget: int | None = None
) -> Iterator[tuple[list[int], torch.Tensor]]:
    """Yields rows and their features on the host, in the model's dtype and shaped (layers + 1, len(rows), width)."""

    def forward(batch: list[int]) -> Download[torch.Tensor]:
        members = [sentences[index] for index in batch]
        sequences, words = [each.ids.tolist() for each in members], [each.subwords for each in members]
        return start_pooling(model, sequences, words, model.network.dtype)

    lengths = [len(sentence.ids) for sentence in sentences]
    for batch, features in run_ahead(lengths, forward, budget or default_budget(model), "Probe features"):
        yield [row for index in batch for row in sentences[index].rows], features
