"""How many subwords each language takes (Petrov et al. 2023)."""

from typing import Any

import pyarrow as pa

from glottoscope.atlas.schemas import SUBWORD_COUNTS
from glottoscope.row_sets import split_by
from glottoscope.scripts import main_script

_AT_ONCE = 1000


def count_subwords(tokenizer: Any, sentences: pa.Table) -> pa.Table:
    rows = []
    for own in split_by(sentences, ("language",)):
        texts = own["text"].to_pylist()
        counts = [
            counted
            for start in range(0, len(texts), _AT_ONCE)
            for counted in _count(tokenizer, texts[start : start + _AT_ONCE])
        ]
        n_tokens, n_unknown = zip(*counts, strict=True)
        row = {
            "language": own["language"][0].as_py(),
            "script": main_script("".join(texts[:_AT_ONCE])),
            "n_sentences": len(texts),
            "n_tokens": sum(n_tokens),
            "n_characters": sum(map(len, texts)),
            "n_unknown_characters": None if None in n_unknown else sum(n_unknown),
        }
        rows.append(row)
    return pa.Table.from_pylist(rows, SUBWORD_COUNTS)


def _count(tokenizer: Any, texts: list[str]) -> list[tuple[int, int | None]]:
    """For each text, its subwords and its characters in unknown ones."""
    found, unknown = tokenizer(texts, add_special_tokens=False, verbose=False), tokenizer.unk_token_id
    counts: list[tuple[int, int | None]] = []
    for row, ids in enumerate(found["input_ids"]):
        if unknown not in ids:
            counts.append((len(ids), 0))
        elif found.encodings:
            spans = [
                range(*span) for own, span in zip(ids, found.encodings[row].offsets, strict=True) if own == unknown
            ]
            counts.append((len(ids), len(set().union(*spans))))
        else:
            counts.append((len(ids), None))
    return counts
