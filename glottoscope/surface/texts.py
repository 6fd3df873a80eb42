"""The texts behind each signal: those of its corpus that the model was measured on."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from glottoscope.corpora.fact_prompts import filled_prompts
from glottoscope.models.tokens import Encode
from glottoscope.notes import Notes
from glottoscope.surface.distances import Text, surface_distances


def similarity_controls(unit: str, corpus: pa.Table, embeddings: Path, encode: Encode) -> Iterator[pa.Table]:
    measured = _keys(embeddings, ["unit", "language", "item_id"])
    texts = [text for text in _texts(corpus, "item_id") if (unit, text.language, text.item) in measured]
    return surface_distances(unit, texts, encode, with_centered=True)


def probe_controls(rows: pa.Table, encode: Encode, notes: Notes) -> Iterator[pa.Table]:
    """The sentences are taken for translations if all languages share most of their ids."""
    texts = list(dict.fromkeys(_texts(rows, "sentence_id")))
    ids = defaultdict(set)
    for text in texts:
        ids[text.language].add(text.item)
    shared = set.intersection(*ids.values()) - {None}
    notes.details["is_parallel"] = is_parallel = 2 * len(shared) > max(map(len, ids.values()))
    if not is_parallel:
        texts = [text._replace(item=text.text) for text in texts]
    return surface_distances("probe", texts, encode, is_parallel)


def tree_controls(treebanks: pa.Table, induced: Path, encode: Encode) -> Iterator[pa.Table]:
    measured = _keys(induced, ["sentence_id"])
    texts = [text for text in _texts(treebanks, "sentence_id") if (text.item,) in measured]
    return surface_distances("tree", texts, encode)


def fact_controls(facts: pa.Table, rankings: Path, encode: Encode) -> Iterator[pa.Table]:
    """Each prompt filled with each of its candidates is an item. What they all share cannot change their order."""
    measured = _keys(rankings, ["language", "question_id"])
    texts = [
        Text(fact["language"], f"{fact['question_id']}:{candidate}", text, fact["question_id"])
        for fact in facts.to_pylist()
        if (fact["language"], fact["question_id"]) in measured
        for candidate, text in enumerate(filled_prompts(fact))
    ]
    return surface_distances("fact", texts, encode)


def _texts(corpus: pa.Table, item: str) -> Iterator[Text]:
    return map(Text, *(corpus[name].to_pylist() for name in ("language", item, "text")))


def _keys(partition: Path, columns: list[str]) -> set[tuple[str, ...]]:
    with pq.ParquetFile(partition) as file:
        distinct = file.read(columns).group_by(columns).aggregate([])
    return set(zip(*(distinct[name].to_pylist() for name in columns), strict=True))
