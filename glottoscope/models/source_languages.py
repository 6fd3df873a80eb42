"""Translation models such as NLLB, which must be told each text's language by a special token."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from glottoscope.errors import GlottoscopeError

T = TypeVar("T")
_CODE = re.compile(r"(?:__)?([a-z]{2,3})(?:(_[A-Z][a-z]{3})|_[A-Z]{2})?(?:__)?")  # deu_Latn, de_DE, __de__
_STAND_INS = {"no": "nb", "nb": "no", "fil": "tl", "tl": "fil"}


def needs_language(tokenizer: Any) -> bool:
    return bool(getattr(tokenizer, "src_lang", None))


def by_language(
    tokenizer: Any, count: int, languages: Sequence[str] | None, tokenize: Callable[[Sequence[int]], list[T]]
) -> list[T]:
    """Calls `tokenize` on the texts numbered 0 to `count`, with the tokenizer set to their language if it needs one."""
    if not needs_language(tokenizer):
        return tokenize(range(count))
    if languages is None:
        raise GlottoscopeError(f"{tokenizer.name_or_path} needs each text's language, which this step does not give.")
    members = defaultdict(list)
    for index, language in enumerate(languages):
        members[language].append(index)
    found: dict[int, T] = {}
    for language, code in source_codes(tokenizer, list(members)).items():
        tokenizer.src_lang = code
        found.update(zip(members[language], tokenize(members[language]), strict=True))
    return [found[index] for index in range(count)]


def source_codes(tokenizer: Any, languages: Sequence[str]) -> dict[str, str]:
    """Returns the tokenizer's own code for each language: `arb_Arab` for `ar`."""
    names = getattr(tokenizer, "lang_code_to_token", None) or map(str, tokenizer.added_tokens_decoder.values())
    known = tuple(names)
    codes = {language: _source_code(language, known) for language in languages}
    if lacking := sorted(language for language, code in codes.items() if code is None):
        raise GlottoscopeError(
            f"{tokenizer.name_or_path} must be told each text's language, and has no token for {', '.join(lacking)}. "
            "List the others under `languages`."
        )
    return {language: code for language, code in codes.items() if code}


@cache
def _source_code(language: str, names: tuple[str, ...]) -> str | None:
    from glottoscope.languages import base_language, script_key

    codes, key = _codes_by_key(names), script_key(language)
    # A language that the model knows in one script only has that token in any script.
    relatives = [code for other, code in codes.items() if base_language(other) == base_language(key)]
    return codes.get(key) or (relatives[0] if len(relatives) == 1 else None) or codes.get(_STAND_INS.get(key, ""))


@cache
def _codes_by_key(names: tuple[str, ...]) -> dict[str, str]:
    from glottoscope.languages import find_language, script_key

    found = [match for name in names if (match := _CODE.fullmatch(name)) and find_language(match[1])]
    return {script_key(match[1] + (match[2] or "")): match[0] for match in reversed(found)}
