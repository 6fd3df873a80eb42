"""Induced trees against the gold trees of every language, and against chance."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from glottoscope.corpora.gold_trees import gold_tree
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.progress import progress
from glottoscope.trees.bracket_f1 import GoldSpans
from glottoscope.trees.edit_distance import edit_distances
from glottoscope.trees.schemas import TREE_COMPARISONS
from glottoscope.trees.shapes import Shapes, split_at_gaps

RANDOM_TREES = 20  # per sentence and language
_TREES_PER_BATCH = 32_768
_KEY = ["measure", "layer", "language"]
_DISTANCES = ["distance", "normalized_distance", "baseline_distance"]
_F1S = ["bracket_f1", "left_branching_f1", "right_branching_f1"]


class GoldTrees:
    """The gold trees of some sentences in all languages. Tree number = sentence * languages + language."""

    def __init__(self, treebanks: pa.Table, sentence_ids: list[str]) -> None:
        rows = treebanks.filter(pc.is_in(treebanks["sentence_id"], pa.array(sentence_ids)))
        rows = rows.sort_by([("sentence_id", "ascending"), ("language", "ascending")])
        self.languages = sorted(treebanks["language"].unique().to_pylist())
        self.sentence_ids = sorted(sentence_ids)
        _require_same_corpus(rows["language"].to_pylist() == self.languages * len(sentence_ids))
        self.n_gaps = pc.list_value_length(rows["heads"]).to_numpy() - 1
        self.shapes = Shapes.of([gold_tree(heads.as_py())[0] for heads in rows["heads"]])
        self.spans = GoldSpans(rows["heads"].to_pylist(), rows["is_punctuation"].to_pylist())

    def find(self, induced: pa.Table) -> np.ndarray:
        """Returns the number of each row's own gold tree."""
        sentences = pc.index_in(induced["sentence_id"], pa.array(self.sentence_ids))
        languages = pc.index_in(induced["language"], pa.array(self.languages))
        _require_same_corpus(not sentences.null_count and not languages.null_count)
        numbers = sentences.to_numpy().astype(np.int64) * len(self.languages) + languages.to_numpy()
        _require_same_corpus(np.array_equal(pc.list_value_length(induced["gaps"]), self.n_gaps[numbers]))
        return numbers

    def groups(self, trees: Shapes, numbers: np.ndarray) -> list[tuple[Shapes, Shapes]]:
        """Pairs each run of trees of one sentence with that sentence's gold trees."""
        width = len(self.languages)
        sentences = numbers // width
        starts = np.flatnonzero(np.diff(sentences, prepend=-1))
        return [
            (trees.between(start, stop), self.shapes.between(first, first + width))
            for (start, stop), first in zip(pairwise([*starts, len(trees)]), sentences[starts] * width, strict=True)
        ]


def compare_trees(induced: Path, treebanks: pa.Table, notes: Notes) -> pa.Table:
    """Returns `TREE_COMPARISONS`: means over the sentences in `induced`, a Parquet file of induced trees."""
    with pq.ParquetFile(induced) as file:
        if not file.metadata.num_rows:
            return TREE_COMPARISONS.empty_table()
        names = {name for batch in _batches(file, ["sentence_id"]) for name in batch[0].unique().to_pylist()}
        gold = GoldTrees(treebanks, list(names))
        baselines = _baseline_distances(gold)
        totals: dict[tuple[str, int, str], Any] = defaultdict(float)
        without_spans = set()
        with progress("tree distances", file.metadata.num_rows, "trees") as bar:
            for batch in _batches(file, [*_KEY, "sentence_id", "gaps"]):
                rows = batch.sort_by("sentence_id")
                numbers = gold.find(rows)
                scores = _score(rows, numbers, gold, baselines)
                sums = pd.DataFrame(scores).groupby([rows[name].to_pandas() for name in _KEY]).sum()
                for key, values in zip(sums.index, sums.to_numpy(), strict=True):
                    totals[key] += values
                without_spans |= set(numbers[gold.spans.n_words[numbers] < 3].tolist())
                bar.update(len(rows))
    notes.leave_out("sentence of under three words, in its language's bracket F1 only", len(without_spans))
    layers = {layer for _, layer, _ in totals}
    with_maps = {layer for measure, layer, _ in totals if measure == "attention_jsd"}
    notes.leave_out("layer without an attention map, in attention trees only", len(layers - with_maps))
    notes.details["random_trees_per_sentence"] = RANDOM_TREES
    means = [row for key in sorted(totals) for row in _means(key, totals[key], gold.languages)]
    return pa.Table.from_pylist(means, TREE_COMPARISONS)


def random_gaps(language: str, sentence_id: str, n_gaps: int) -> np.ndarray:
    """Draws uniform gaps, shaped (RANDOM_TREES, n_gaps), that depend on nothing else in the study."""
    seed = hashlib.sha256(f"{language}\t{sentence_id}".encode()).digest()
    return np.random.default_rng(int.from_bytes(seed)).random((RANDOM_TREES, n_gaps), np.float32)


def _batches(file: pq.ParquetFile, columns: list[str]) -> Iterator[pa.Table]:
    for batch in file.iter_batches(_TREES_PER_BATCH, columns=columns):
        yield pa.Table.from_batches([batch])


def _baseline_distances(gold: GoldTrees) -> np.ndarray:
    """Returns the mean distance from random trees over each gold tree's tokens, shaped (gold trees, languages)."""
    width = len(gold.languages)
    step = max(1, _TREES_PER_BATCH // (RANDOM_TREES * width)) * width
    means = np.empty((len(gold.shapes), width))
    with progress("random trees", len(means) * RANDOM_TREES, "trees") as bar:
        for start in range(0, len(means), step):
            numbers = np.arange(start, min(start + step, len(means)))
            gaps = [
                random_gaps(gold.languages[number % width], gold.sentence_ids[number // width], gold.n_gaps[number])
                for number in numbers
            ]
            repeated = numbers.repeat(RANDOM_TREES)
            trees = split_at_gaps(np.concatenate(gaps, axis=None), gold.n_gaps[repeated])
            distances = np.concatenate(edit_distances(gold.groups(trees, repeated)))
            means[numbers] = distances.reshape(-1, RANDOM_TREES, width).mean(axis=1)
            bar.update(len(trees))
    return means


def _score(rows: pa.Table, numbers: np.ndarray, gold: GoldTrees, baselines: np.ndarray) -> np.ndarray:
    """Returns a row for each tree: 1, whether F1 is defined, the _F1S, and the _DISTANCES to every gold language."""
    width = len(gold.languages)
    gaps = pc.list_flatten(rows["gaps"]).to_numpy()
    trees = split_at_gaps(gaps, gold.n_gaps[numbers])
    distances = np.concatenate(edit_distances(gold.groups(trees, numbers)))
    n_nodes = trees.node_counts()[:, None] + gold.shapes.node_counts().reshape(-1, width)[numbers // width]
    f1 = gold.spans.f1(gaps, numbers)
    counts = [np.ones(len(trees)), ~np.isnan(f1[:, 0])]
    return np.column_stack([*counts, np.nan_to_num(f1), distances, distances / n_nodes, baselines[numbers]])


def _means(key: tuple[str, int, str], sums: np.ndarray, languages: list[str]) -> Iterator[dict[str, Any]]:
    """Returns the result's rows for one measure, layer and input language, from the sums of `_score`."""
    measure, layer, language = key
    (n_sentences, n_f1), f1s, distances = np.split(sums, [2, 2 + len(_F1S)])
    for gold_language, own in zip(languages, distances.reshape(len(_DISTANCES), -1).T, strict=True):
        row = {"measure": measure, "layer": layer, "input_language": language, "gold_language": gold_language}
        row |= dict(zip(_DISTANCES, own / n_sentences, strict=True))
        if gold_language == language and n_f1:
            row |= dict(zip(_F1S, f1s / n_f1, strict=True))
        yield row | {"n_sentences": int(n_sentences)}


def _require_same_corpus(condition: bool) -> None:
    if not condition:
        raise GlottoscopeError(
            "The stored trees were induced from other sentences than the study's treebanks hold. "
            "Materialise induced_trees again."
        )
