"""The characters of a text that a tokenizer does not pass on to the model."""

import json
import unicodedata
from functools import cache
from typing import Any


class UnknownCharacters:
    """Counts the characters that fall in unknown tokens or are dropped, by a fast tokenizer's offsets.

    A BPE without an unknown token drops what it does not know, and shifts the offsets after it. So we count with a
    copy that has such a token. A character that the normaliser deletes counts too, unless it is invisible.
    """

    def __init__(self, tokenizer: Any) -> None:
        from tokenizers import Tokenizer

        saved = json.loads(tokenizer.backend_tokenizer.to_str()) | {"padding": None, "truncation": None}
        model = saved["model"]
        self._copy = None
        if model["type"] == "BPE" and model["unk_token"] is None:
            model["unk_token"] = "<dropped characters>"
            model["vocab"][model["unk_token"]] = 2 * len(tokenizer)  # beyond any added token
            self._copy = Tokenizer.from_str(json.dumps(saved))
        self._unknown = model["unk_id"] if model["type"] == "Unigram" else model["vocab"].get(model["unk_token"])
        self._normalizer = tokenizer.backend_tokenizer.normalizer
        self._is_deleted = cache(self._normalises_to_nothing)

    def count(self, texts: list[str], encodings: list[Any]) -> int:
        """Counts them in the texts, whose `encodings` are the tokenizer's own, without special tokens."""
        if self._copy:
            encodings = self._copy.encode_batch(texts, add_special_tokens=False)
        deleted, total = set(filter(self._is_deleted, set("".join(texts)))), 0
        for text, found in zip(texts, encodings, strict=True):
            ids = found.ids
            if self._unknown in ids or not deleted.isdisjoint(text):
                spans = [range(*span) for id_, span in zip(ids, found.offsets, strict=True) if id_ == self._unknown]
                total += len({at for at, character in enumerate(text) if character in deleted}.union(*spans))
        return total

    def _normalises_to_nothing(self, character: str) -> bool:
        normalizer, is_visible = self._normalizer, unicodedata.category(character)[0] not in "CZ"
        return is_visible and normalizer is not None and not normalizer.normalize_str(character)
