"""MEXA: how well each language's sentences line up with the English ones (Kargaran et al. 2024)."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from glottoscope.atlas.schemas import ALIGNMENT_SCORES
from glottoscope.vectors.layers import layers_of
from glottoscope.vectors.nearest import Points


def alignment_scores(weighted_vectors: Path) -> Iterator[pa.Table]:
    for own in layers_of(weighted_vectors, "Aligning with English"):
        languages = own.languages.to_pylist()
        mexa, n_items = np.full(len(languages), np.nan), np.zeros(len(languages), int)
        if "en" in languages:
            english = languages.index("en")
            mexa = Points(own.vectors, own.present).mutually_nearest(english, slice(0, len(languages)))
            n_items = (own.present & own.present[english]).sum(dim=1).numpy()
        # With one sentence there is nothing to mistake it for.
        scores = {"mexa": pa.array(mexa, mask=n_items < 2), "n_items": n_items}
        yield pa.table({"layer": [own.layer] * len(languages), "language": languages} | scores).cast(ALIGNMENT_SCORES)
