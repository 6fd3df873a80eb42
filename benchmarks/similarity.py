"""All pair measures of 200 languages, from Parquet, beside the bare matrix products of all pairs."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch

from benchmarks.timing import fastest, require, speedup, time_rounds
from glottoscope.notes import Notes
from glottoscope.similarity.comparison import pair_similarities
from glottoscope.similarity.outputs import MEANS
from glottoscope.similarity.schemas import EMBEDDINGS
from glottoscope.workspace.store import write_parquet

N_LANGUAGES, N_ITEMS, WIDTH = 200, 100, 384


def measure(corpora: Path, rounds: int) -> dict[str, Any]:
    """One layer of random vectors, with translations near each other. The time does not depend on the values."""
    draw = torch.Generator().manual_seed(0)
    vectors = torch.randn(N_ITEMS, WIDTH, generator=draw) + 2.5 * torch.randn(
        N_LANGUAGES, N_ITEMS, WIDTH, generator=draw
    )
    keys = [("sentence", f"l{language:03}", f"{item:03}") for language in range(N_LANGUAGES) for item in range(N_ITEMS)]
    texts = pa.table(list(map(list, zip(*keys, strict=True))), ["unit", "language", "item_id"])
    rows = MEANS.rows(texts, vectors.view(-1, 1, WIDTH).numpy())

    def bare(together: int) -> None:
        for a in range(N_LANGUAGES):
            for b in range(a + 1, N_LANGUAGES, together):
                torch.mm(vectors[b : b + together].flatten(0, 1), vectors[a].T)

    with tempfile.TemporaryDirectory() as name:
        path = Path(name, "vectors.parquet")
        write_parquet(path, path.parent, EMBEDDINGS, [rows], {}, Notes())

        def ours() -> pa.Table:
            return pa.concat_tables(pair_similarities(path, torch.device("cpu")))

        for row in ours().to_pylist()[::997]:
            left, right = (vectors[int(row[side][1:])].double() for side in ("language_a", "language_b"))
            near = torch.cosine_similarity(left[:, None], right[None], dim=2)
            found = (near.argmax(0) == torch.arange(N_ITEMS)) & (near.argmax(1) == torch.arange(N_ITEMS))
            expected = [near.diagonal().mean(), found.double().mean()]
            require(np.allclose([row["cosine"], row["retrieval"]], expected, atol=1e-5), f"{row} is not {expected}")
        peers = {together: partial(bare, together) for together in (1, 16, 64, N_LANGUAGES)}
        best = fastest(peers)
        seconds = time_rounds({"ours": ours, "matmul": peers[best]}, rounds)
    details = {"shape": [N_LANGUAGES, N_ITEMS, WIDTH], "languages_in_one_product": best, "seconds": seconds}
    return {"ratios": {"similarity_vs_matmul": speedup(seconds, "ours", "matmul")}, "details": details}
