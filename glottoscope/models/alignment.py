"""Which subwords make up which word."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from glottoscope.errors import GlottoscopeError


@dataclass(frozen=True)
class Aligned:
    ids: list[int]  # with the tokenizer's usual special tokens
    subwords: list[list[int]]  # for each span, positions in `ids`; empty if no subword overlaps it


def align(tokenizer: Any, texts: Sequence[str], spans: Sequence[Sequence[tuple[int, int]]]) -> list[Aligned]:
    """Tokenises each text. A subword belongs to every (start, end) span that its characters overlap."""
    if not tokenizer.is_fast:
        raise GlottoscopeError(
            f"The tokenizer of {tokenizer.name_or_path} gives no character offsets, which probes and trees need. "
            "Add a tokenizer.json to the model, or remove `pos` and `treebanks` from the study."
        )
    encoded = tokenizer(list(texts), return_offsets_mapping=True, return_special_tokens_mask=True)
    aligned = []
    for index, text_spans in enumerate(spans):
        pieces = zip(encoded["offset_mapping"][index], encoded["special_tokens_mask"][index], strict=True)
        own = [
            (position, start, end) for position, ((start, end), is_added) in enumerate(pieces) if not is_added
        ]
        subwords = [
            [at for at, start, end in own if max(start, left) < min(end, right)] for left, right in text_spans
        ]
        aligned.append(Aligned(encoded["input_ids"][index], subwords))
    return aligned
