"""Tree edit distances: MiniLM's induced trees of every layer against the gold trees of 11 languages.

Every contender gets its trees ready in its own format, so only distances are timed. The peers need minutes
to hours for the whole workload, so they run on evenly spread samples of it, and times are compared per pair.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import apted
import apted.helpers
import edist.ted
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import xted
import zss

from benchmarks.timing import require, speedup, time_rounds
from glottoscope.corpora.treebanks import read_treebanks
from glottoscope.models.checkpoint import Checkpoint
from glottoscope.models.loading import load_model
from glottoscope.notes import Notes
from glottoscope.trees.comparison import GoldTrees, compare_trees
from glottoscope.trees.edit_distance import available_cores, edit_distances
from glottoscope.trees.induction import induce_trees
from glottoscope.trees.shapes import split_at_gaps

MODEL = Checkpoint("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", dtype="float32")
LANGUAGES = ("ar", "en", "es", "fr", "it", "ja", "ko", "pt", "ru", "tr", "zh")
N_SENTENCES = 100
SAMPLES = {"x-ted": 5500, "x-ted batch": 5500, "edist": 5500, "apted": 110, "zss": 22}
FAST_PEERS = ("x-ted", "x-ted batch", "edist")

Pair = tuple[list[int], list[int]]  # two trees, as subtree sizes in postorder


def measure(corpora: Path, rounds: int) -> dict[str, Any]:
    treebanks = read_treebanks(corpora / "pud", LANGUAGES, N_SENTENCES, Notes())
    induced = pa.concat_tables(induce_trees(load_model(MODEL, eager=True), treebanks, Notes()))
    return measure_trees(induced, treebanks, rounds)


def measure_trees(induced: pa.Table, treebanks: pa.Table, rounds: int) -> dict[str, Any]:
    rows = induced.sort_by("sentence_id")
    gold = GoldTrees(treebanks, rows["sentence_id"].unique().to_pylist())
    numbers = gold.find(rows)
    trees = split_at_gaps(pc.list_flatten(rows["gaps"]).to_numpy(), gold.n_gaps[numbers])
    groups = gold.groups(trees, numbers)
    ours = np.concatenate(edit_distances(groups))

    contenders: dict[str, Callable[[], object]] = {
        "ours": partial(edit_distances, groups, threads=1),
        "ours, two cores": partial(edit_distances, groups, threads=2),
    }
    for name, size in SAMPLES.items():
        tree_rows = np.linspace(0, len(trees) - 1, size).astype(int)
        languages = np.arange(size) % len(LANGUAGES)
        gold_rows = numbers[tree_rows] // len(LANGUAGES) * len(LANGUAGES) + languages
        pairs = [(trees.tree(a), gold.shapes.tree(b)) for a, b in zip(tree_rows, gold_rows, strict=True)]
        contenders[name] = peer = _PEERS[name](pairs)
        require(np.array_equal(peer(), ours[tree_rows, languages]), f"{name} gives other distances than ours")

    n_pairs = {name: SAMPLES.get(name, ours.size) for name in contenders}
    per_pair = {
        name: [total / n_pairs[name] for total in totals] for name, totals in time_rounds(contenders, rounds).items()
    }
    fastest = min(FAST_PEERS, key=lambda name: median(per_pair[name]))
    return {
        "ratios": {
            "tree_edit_vs_fastest_peer": speedup(per_pair, "ours", fastest),
            "tree_edit_vs_apted": speedup(per_pair, "ours", "apted"),
            "tree_edit_vs_zss": speedup(per_pair, "ours", "zss"),
            "tree_edit_two_cores": speedup(per_pair, "ours, two cores", "ours"),
        },
        "details": {
            "model": MODEL.location,
            "sentences": len(groups),
            "induced_trees": len(trees),
            "cores": available_cores(),
            "fastest_peer": fastest,
            "pairs_timed": n_pairs,
            "microseconds_per_pair": {name: 1e6 * median(times) for name, times in per_pair.items()},
            "seconds_from_parquet_to_table_with_baselines": _whole_step(induced, treebanks),
        },
    }


def _whole_step(induced: pa.Table, treebanks: pa.Table) -> float:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "induced.parquet"
        pq.write_table(induced, path)
        return min(time_rounds({"step": lambda: compare_trees(path, treebanks, Notes())}, 2)["step"])


def _preorder(sizes: list[int]) -> tuple[list[int], list[str], list[list[int]]]:
    """Each node's parent, label and children."""
    parents: list[int] = []
    labels: list[str] = []
    children: list[list[int]] = [[] for _ in sizes]
    waiting = [(len(sizes) - 1, -1)]
    while waiting:
        node, parent = waiting.pop()
        if parent >= 0:
            children[parent].append(len(parents))
        child = node - 1
        while child > node - sizes[node]:
            waiting.append((child, len(parents)))
            child -= sizes[child]
        parents.append(parent)
        labels.append("leaf" if sizes[node] == 1 else "phrase")
    return parents, labels, children


def _linked(sizes: list[int], node_class: Callable[..., Any]) -> Any:
    _, labels, children = _preorder(sizes)
    nodes: dict[int, Any] = {}
    for node in reversed(range(len(sizes))):
        nodes[node] = node_class(labels[node], [nodes[child] for child in children[node]])
    return nodes[0]


def _xted(pairs: Sequence[Pair], is_batch: bool) -> Callable[[], list[int]]:
    ready = [(*_preorder(a)[:2], *_preorder(b)[:2]) for a, b in pairs]
    if is_batch:
        return lambda: xted.x_ted_batch_compute(ready, num_threads=1)
    return lambda: [xted.x_ted_compute(*pair, num_threads=1) for pair in ready]


def _edist(pairs: Sequence[Pair]) -> Callable[[], list[int]]:
    ready = [(*_preorder(a)[1:], *_preorder(b)[1:]) for a, b in pairs]
    return lambda: [edist.ted.standard_ted(*pair) for pair in ready]


def _apted(pairs: Sequence[Pair]) -> Callable[[], list[int]]:
    ready = [[_linked(tree, lambda label, below: apted.helpers.Tree(label, *below)) for tree in pair] for pair in pairs]
    return lambda: [apted.APTED(*pair).compute_edit_distance() for pair in ready]


def _zss(pairs: Sequence[Pair]) -> Callable[[], list[int]]:
    ready = [[_linked(tree, zss.Node) for tree in pair] for pair in pairs]
    return lambda: [zss.simple_distance(*pair, label_dist=lambda a, b: int(a != b)) for pair in ready]


_PEERS: dict[str, Callable[[Sequence[Pair]], Callable[[], Any]]] = {
    "x-ted": partial(_xted, is_batch=False),
    "x-ted batch": partial(_xted, is_batch=True),
    "edist": _edist,
    "apted": _apted,
    "zss": _zss,
}
