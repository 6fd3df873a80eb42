"""A tree for every sentence, measure and layer."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from glottoscope.models.alignment import Aligned, align
from glottoscope.models.batching import Download, default_budget, run_ahead
from glottoscope.models.loading import LoadedModel
from glottoscope.notes import Notes
from glottoscope.trees.gaps import Gaps, sentence_gaps
from glottoscope.trees.rows import tree_rows

_LENGTH = "n_subwords"
_SENTENCES_PER_CHECK = 512


def induce_trees(
    model: LoadedModel, treebanks: pa.Table, notes: Notes, budget: int | None = None
) -> Iterator[pa.Table]:
    """Yields `INDUCED_TREES` a batch at a time, longest sentences first. The model needs eager attention.

    `budget` is the number of padded subwords in a batch.
    """
    usable = treebanks if _LENGTH in treebanks.column_names else usable_sentences(model, treebanks, notes)
    usable = usable.select(["language", "sentence_id", "text", "starts", "ends", _LENGTH]).combine_chunks()

    def forward(batch: list[int]) -> Download[list[Gaps]]:
        return sentence_gaps(model, _align(model, usable.take(batch).to_pylist()))

    for batch, gaps in run_ahead(usable[_LENGTH].to_pylist(), forward, budget or default_budget(model), "trees"):
        yield tree_rows(usable.take(batch), gaps)


def _align(model: LoadedModel, sentences: list[dict[str, Any]]) -> list[Aligned]:
    spans = [list(zip(sentence["starts"], sentence["ends"], strict=True)) for sentence in sentences]
    texts, languages = ([sentence[name] for sentence in sentences] for name in ("text", "language"))
    return align(model.tokenizer, texts, spans, model.start_ids, languages)


def usable_sentences(model: LoadedModel, treebanks: pa.Table, notes: Notes) -> pa.Table:
    """Returns the rows of the sentences that the model can read in every language, with their lengths in subwords.

    Alignments are not kept: making them again costs little, and memory then stays flat as the corpus grows.
    """
    lengths, reasons, max_tokens = [], {}, model.max_tokens
    for start in range(0, len(treebanks), _SENTENCES_PER_CHECK):
        sentences = treebanks.slice(start, _SENTENCES_PER_CHECK).to_pylist()
        for sentence, aligned in zip(sentences, _align(model, sentences), strict=True):
            lengths.append(len(aligned.ids))
            if len(aligned.ids) > max_tokens:
                reasons[sentence["sentence_id"]] = "sentence longer than the model's context"
            elif not all(aligned.subwords):
                reasons.setdefault(sentence["sentence_id"], "sentence with a token that gets no subword")
    for reason in reasons.values():
        notes.leave_out(reason)
    kept = np.flatnonzero([name not in reasons for name in treebanks["sentence_id"].to_pylist()])
    return treebanks.append_column(_LENGTH, pa.array(lengths, pa.int32())).take(kept)
