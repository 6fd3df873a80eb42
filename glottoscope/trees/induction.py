"""A tree for every sentence, measure and layer."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from glottoscope.models.alignment import Aligned, align
from glottoscope.models.batching import default_budget, run_batches
from glottoscope.models.loading import LoadedModel
from glottoscope.notes import Notes
from glottoscope.trees.gaps import sentence_gaps
from glottoscope.trees.rows import tree_rows

_ROWS_PER_TABLE = 8192
_SENTENCES_PER_CHECK = 512


def induce_trees(
    model: LoadedModel, treebanks: pa.Table, notes: Notes, budget: int | None = None
) -> Iterator[pa.Table]:
    """Yields `INDUCED_TREES`, longest sentences first. The model needs eager attention.

    `budget` is the number of padded subwords in a batch.
    """
    usable, lengths = usable_sentences(
        model, treebanks.select(["language", "sentence_id", "text", "starts", "ends"]), notes
    )

    def forward(batch: list[int]) -> list[pa.Table]:
        sentences = usable.take(batch).to_pylist()
        gaps = sentence_gaps(model, _align(model, sentences))
        return [tree_rows(*pair) for pair in zip(sentences, gaps, strict=True)]

    waiting: list[pa.Table] = []
    for _, tables in run_batches(lengths, forward, budget or default_budget(model), "trees"):
        waiting += tables
        if sum(map(len, waiting)) >= _ROWS_PER_TABLE:
            yield pa.concat_tables(waiting).combine_chunks()
            waiting = []
    if waiting:
        yield pa.concat_tables(waiting).combine_chunks()


def _align(model: LoadedModel, sentences: list[dict[str, Any]]) -> list[Aligned]:
    spans = [list(zip(sentence["starts"], sentence["ends"], strict=True)) for sentence in sentences]
    texts, languages = ([sentence[name] for sentence in sentences] for name in ("text", "language"))
    return align(model.tokenizer, texts, spans, model.start_ids, languages)


def usable_sentences(model: LoadedModel, treebanks: pa.Table, notes: Notes) -> tuple[pa.Table, list[int]]:
    """Returns the rows of the sentences that the model can read in every language, and their lengths in subwords.

    Alignments are not kept: making them again costs little, and memory then stays flat as the corpus grows.
    """
    lengths, reasons = [], {}
    for start in range(0, len(treebanks), _SENTENCES_PER_CHECK):
        sentences = treebanks.slice(start, _SENTENCES_PER_CHECK).to_pylist()
        for sentence, aligned in zip(sentences, _align(model, sentences), strict=True):
            lengths.append(len(aligned.ids))
            if len(aligned.ids) > model.max_tokens:
                reasons[sentence["sentence_id"]] = "sentence longer than the model's context"
            elif not all(aligned.subwords):
                reasons.setdefault(sentence["sentence_id"], "sentence with a token that gets no subword")
    for reason in reasons.values():
        notes.leave_out(reason)
    kept = np.flatnonzero([name not in reasons for name in treebanks["sentence_id"].to_pylist()])
    return treebanks.take(kept).combine_chunks(), [lengths[row] for row in kept]
