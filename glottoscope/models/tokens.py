"""From texts to the ids that the structure passes and the fact scores give a model."""

from array import array
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from glottoscope.models.source_languages import by_language

_TOKENISED_AT_ONCE = 1000
_ONLY_IDS_AND_MARKS = {
    "return_special_tokens_mask": True,
    "return_attention_mask": False,
    "return_token_type_ids": False,
}


class Encoded(NamedTuple):
    ids: tuple[int, ...]
    own: tuple[int, ...]  # the positions of the text's subwords, without the special tokens around them

    def to_bytes(self) -> bytes:
        """Returns a form that a table can hold and group by."""
        return array("i", (len(self.ids), *self.ids, *self.own)).tobytes()

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Encoded":
        n_ids, *numbers = array("i", packed)
        return cls(tuple(numbers[:n_ids]), tuple(numbers[n_ids:]))


Encode = Callable[[Sequence[str]], list[Encoded]]


def encode(
    tokenizer: Any, texts: Sequence[str], start: tuple[int, ...] = (), languages: Sequence[str] | None = None
) -> list[Encoded]:
    """Tokenises each text with the usual special tokens, after `start`. A translation model needs `languages`."""

    def tokenize(rows: Sequence[int]) -> list[Encoded]:
        encoded = []
        for first in range(0, len(rows), _TOKENISED_AT_ONCE):
            part = [texts[row] for row in rows[first : first + _TOKENISED_AT_ONCE]]
            found = tokenizer(part, **_ONLY_IDS_AND_MARKS, verbose=False)
            for ids, added in zip(found["input_ids"], found["special_tokens_mask"], strict=True):
                own = tuple(at for at, is_added in enumerate(added, len(start)) if not is_added)
                encoded.append(Encoded((*start, *ids), own))
        return encoded

    return by_language(tokenizer, len(texts), languages, tokenize)
