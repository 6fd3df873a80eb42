"""Which subwords make up which word."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from glottoscope.errors import GlottoscopeError
from glottoscope.models.source_languages import by_language

_BYTE_LEVEL_SPACE = "Ġ"


@dataclass(frozen=True)
class Aligned:
    ids: list[int]  # with the tokenizer's usual special tokens, and any start token
    subwords: list[list[int]]  # for each span, positions in `ids`; empty if no subword overlaps it


def align(
    tokenizer: Any,
    texts: Sequence[str],
    spans: Sequence[Sequence[tuple[int, int]]],
    start_ids: tuple[int, ...] = (),
    languages: Sequence[str] | None = None,
) -> list[Aligned]:
    """Tokenises each text, after `start_ids`. A subword belongs to every (start, end) span that its characters overlap.

    So all bytes of a character belong to its word, a subword across two words to both, and one that is only
    the space between words to neither. Word ids are not used: some tokenizers put everything in word 0.
    A translation model needs each text's language.
    """
    if not getattr(tokenizer, "is_fast", False):
        raise GlottoscopeError(
            f"The tokenizer of {tokenizer.name_or_path} gives no character offsets, which probes and trees "
            "need. Add a tokenizer.json to the model, or remove `pos` and `treebanks` from the study."
        )
    if not texts:
        return []
    skips = [_deleted_at_start(tokenizer, text) for text in texts]

    def tokenize(rows: Sequence[int]) -> list[Any]:
        return tokenizer([texts[row][skips[row] :] for row in rows], verbose=False).encodings

    encodings = by_language(tokenizer, len(texts), languages, tokenize)
    aligned = []
    for text, text_spans, skip, encoding in zip(texts, spans, skips, encodings, strict=True):
        owners: list[list[int]] = [[]] * skip + _subwords_by_character(text[skip:], encoding)
        subwords = [sorted(len(start_ids) + at for at in set().union(*owners[start:end])) for start, end in text_spans]
        aligned.append(Aligned([*start_ids, *encoding.ids], subwords))
    return aligned


def _deleted_at_start(tokenizer: Any, text: str) -> int:
    """Counts the control characters that the normaliser deletes from the start of the text.

    SentencePiece's normaliser then shifts every later offset, so they are taken off first. No id changes.
    """
    normalizer = tokenizer.backend_tokenizer.normalizer
    count = 0
    while (
        normalizer is not None
        and not text[count : count + 1].isprintable()
        and normalizer.normalize_str(text[count:]) == normalizer.normalize_str(text[count + 1 :])
    ):
        count += 1
    return count


def _subwords_by_character(text: str, encoding: Any) -> list[list[int]]:
    owners: list[list[int]] = [[] for _ in text]
    pieces = zip(encoding.tokens, encoding.offsets, encoding.special_tokens_mask, strict=True)
    for position, (piece, (start, end), is_added) in enumerate(pieces):
        if is_added:
            continue
        # Trimming a leading space that the text never had takes a real character, and can leave zero width.
        if piece.startswith(_BYTE_LEVEL_SPACE) and start and not owners[start - 1]:
            start -= not text[start - 1].isspace()
        for character in owners[start:end]:
            character.append(position)
    return owners
