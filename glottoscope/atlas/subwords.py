"""How many subwords each language takes (Petrov et al. 2023)."""

from itertools import chain
from typing import Any

import pyarrow as pa

from glottoscope.atlas.schemas import SUBWORD_COUNTS
from glottoscope.atlas.unknown import UnknownCharacters
from glottoscope.row_sets import split_by
from glottoscope.scripts import main_script

_AT_ONCE = 1000


def count_subwords(tokenizer: Any, sentences: pa.Table) -> pa.Table:
    unknown, rows = UnknownCharacters(tokenizer) if tokenizer.is_fast else None, []
    for own in split_by(sentences, ("language",)):
        texts, n_tokens, n_unknown, has_unknown_tokens = own["text"].to_pylist(), 0, 0, False
        for start in range(0, len(texts), _AT_ONCE):
            part = texts[start : start + _AT_ONCE]
            found = tokenizer(part, add_special_tokens=False, return_attention_mask=False, verbose=False)
            ids = list(chain(*found["input_ids"]))
            n_tokens += len(ids)
            n_unknown += unknown.count(part, found.encodings) if unknown else 0
            has_unknown_tokens |= tokenizer.unk_token_id in ids
        row = {
            "language": own["language"][0].as_py(),
            "script": main_script("".join(texts[:_AT_ONCE])),
            "n_sentences": len(texts),
            "n_tokens": n_tokens,
            "n_characters": sum(map(len, texts)),
            # A slow tokenizer has no offsets, so it cannot say how many characters an unknown token stands for.
            "n_unknown_characters": None if has_unknown_tokens and not unknown else n_unknown,
        }
        rows.append(row)
    return pa.Table.from_pylist(rows, SUBWORD_COUNTS)
