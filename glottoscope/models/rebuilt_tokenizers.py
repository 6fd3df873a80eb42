"""Holding a tokenizer to its tokenizer.json.

transformers rebuilds many tokenizers from their class, and takes only the vocabulary from the file. SmolLM2 then
loses its splitting of digits. We put the file's rules back, and find out whether that changes any ids, because results
that were made with the rebuilt tokenizer are then not ours.
"""

from collections.abc import Sequence
from typing import Any, Literal

from glottoscope.errors import GlottoscopeError
from glottoscope.models.checkpoint import Files
from glottoscope.models.files import find_file
from glottoscope.models.source_languages import needs_language

Difference = Literal["texts", "prompts"]

_PARTS = ("model", "normalizer", "pre_tokenizer", "decoder")
_GAPS = ("", " ", "  ", "\n", "\n\n", "\t", "\N{NO-BREAK SPACE}", "\N{ZERO WIDTH NON-JOINER}", "\N{ZERO WIDTH JOINER}")
_PIECES = ("a", "The", "iPhone", "I'M", "it's", "1234567", "3.50", "१२३", "...", "(", "猫在", "किताब", "e\u0301")
_PER_TEXT = 50


def is_rebuilt(tokenizer: Any) -> bool:
    """Says whether transformers made the tokenizer from its class. Any other is the same with `as_rebuilt`."""
    from transformers import PreTrainedTokenizerFast

    return tokenizer.is_fast and type(tokenizer) is not PreTrainedTokenizerFast


def follow_tokenizer_json(tokenizer: Any, files: Files) -> None:
    from tokenizers import Tokenizer

    if not is_rebuilt(tokenizer) or not (path := find_file(files, "tokenizer.json")):
        return
    try:
        saved = Tokenizer.from_file(str(path))
    except Exception as error:  # the library raises no class of its own
        raise GlottoscopeError(f"tokenizer.json of {files.location} is damaged ({error}). Save it again.") from None
    # A translation model's class sets the post-processor anew for each language.
    for part in _PARTS if needs_language(tokenizer) else (*_PARTS, "post_processor"):
        setattr(tokenizer.backend_tokenizer, part, getattr(saved, part))


def difference(ours: Any, rebuilt: Any) -> Difference | None:
    """Says where two forms of a tokenizer give other ids, as far as a sample of their vocabulary and of Unicode shows.

    The answer is `texts` if they differ on words and sentences. It is `prompts` if they differ only beside special
    tokens or in white space at a text's ends, which the corpora do not have.
    """

    def differ(texts: Sequence[str]) -> bool:
        return ours(texts, verbose=False)["input_ids"] != rebuilt(texts, verbose=False)["input_ids"]

    if not ours.is_fast:
        return None
    if differ(_plain_texts(ours)):
        return "texts"
    marks = ["", *map(str, list(ours.added_tokens_decoder.values())[:_PER_TEXT])]
    return "prompts" if differ([f"{gap}a{gap}{mark}{gap}b{gap}" for gap in _GAPS for mark in marks]) else None


def _plain_texts(tokenizer: Any) -> list[str]:
    """Returns texts that hold every kind of gap, the printable characters, and about 20,000 of the subwords."""
    ids = set(range(0, tokenizer.vocab_size, tokenizer.vocab_size // 20_000 + 1)) - set(tokenizer.added_tokens_decoder)
    subwords = tokenizer.batch_decode([[id_] for id_ in sorted(ids)])
    pieces = [piece for piece in (*subwords, *map(chr, range(0x10000))) if piece.isprintable()]
    runs = [pieces[at : at + _PER_TEXT] for at in range(0, len(pieces), _PER_TEXT)]
    pairs = [first + gap + second for first in _PIECES for gap in _GAPS for second in _PIECES]
    return pairs + [f"a {gap.join(run)} a" for run in runs for gap in ("", " ")]
