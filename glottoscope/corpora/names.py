"""The language in the name of a file, a column, a task or a request."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from babel.languages import get_official_languages

from glottoscope.languages import find_language, is_widely_known, tidy_code

# Most words of three letters are some language's ISO 639-3 code. Both lists are model-written.
# These are far likelier to mean something else, and are languages only if the study names them.
_NOT_LANGUAGES = re.compile(
    "all|col|def|dev|dir|doc|gpt|hyp|ids|idx|key|lem|len|llm|loc|log|num|old|out|par|pos|raw|ref|req|row|sec|seq"
    "|set|src|sub|tag|tgt|tmp|tok|trg|txt|uid|url|val|var|ver"
)
# These could be either.
_EVERYDAY_WORDS = re.compile(
    "abs|acc|add|age|alt|and|ans|any|app|arc|arg|art|avg|bad|big|bin|bit|box|bpe|cls|cmd|cnt|con|ctx|cut|dat|day|del"
    "|dep|dst|dup|end|env|err|exp|ext|fix|foo|for|gen|get|hit|img|inp|ipa|job|lab|lbl|lex|lid|low|map|max|mid|mix|mod"
    "|msg|neg|ner|net|new|nli|not|obj|off|one|opt|org|ori|pre|pro|qid|qty|res|rev|sex|sid|sim|std|str|sum|syn|sys|the"
    "|top|tot|try|two|typ|use|usr|utt|web|who|why|win|yes"
)
# In small letters, most regions are languages too.
REGION = r"[A-Z]{2}|(?:(?<=es.)|(?<=spa.))419|(?<=zh.)(?:cn|tw|hk|mo|sg)|(?<=pt.)(?:br|pt)"
_CODE = re.compile(rf"[a-zA-Z]{{2,3}}([-_][a-zA-Z]{{4}})?([-_]({REGION}))?")
_PAIRS = tuple(map(re.compile, (r"^([a-z]{2,3})[-_]([a-z]{2})(?![^\W_])", r"(?<![^\W_])([a-z]{2,3})[-_]([a-z]{2})$")))
_FLORES_101 = {"zho_simpl": "zho-Hans", "zho_trad": "zho-Hant"}
_WORD = re.compile(r"[^\W_]+")
_MAX_WORDS = 3  # language, script, region


class Mention(NamedTuple):
    code: str
    rest: str  # the name without it


def is_other_word(code: str, listed: Iterable[str] = ()) -> bool:
    """Whether `src` or `ids` is what it seems to be. `listed` is the study's `languages`."""
    first = re.split("[-_]", code.lower())[0]
    return bool(_NOT_LANGUAGES.fullmatch(first)) and first not in listed


def is_doubtful(code: str, others: Iterable[str]) -> bool:
    """Whether three letters could be a word: an everyday one, or a rare code where the others are written otherwise."""
    if len(code) != 3:
        return False
    lengths = [len(re.split("[-_]", other)[0]) for other in others]
    is_out_of_place = not is_widely_known(str(find_language(code))) and lengths.count(3) * 2 < len(lengths)
    return is_out_of_place or bool(_EVERYDAY_WORDS.fullmatch(code.lower()))


@cache
def _as_code(text: str) -> str | None:
    """`de`, `deu_Latn`, `pt-BR` or `German`. Label, Form and Male are languages too, but not widely known."""
    text = _FLORES_101.get(text.lower(), text)
    key = find_language(text) if _CODE.fullmatch(text) or text.isalpha() else None
    return tidy_code(text) if key and (_CODE.fullmatch(text) or is_widely_known(key)) else None


def _mentions(name: str, may_be_whole: bool = True) -> Iterator[tuple[int, int, Mention]]:
    """From left to right, each as long as it can be, with where it starts and ends."""
    words, end = list(_WORD.finditer(name)), 0
    for at, first in enumerate(words):
        for last in reversed(words[at : at + _MAX_WORDS]) if first.start() >= end else ():
            if (code := _as_code(text := name[first.start() : last.end()])) and (may_be_whole or text != name):
                start, end = first.start(), last.end()
                before, after = name[:start], name[end:]
                yield start, end, Mention(code, before[:-1] + after if before else after[1:])
                break


def leading_language(name: str, may_be_whole: bool = True) -> Mention | None:
    return next((mention for start, _, mention in _mentions(name, may_be_whole) if start == 0), None)


def trailing_language(name: str, may_be_whole: bool = True) -> Mention | None:
    return next((mention for _, end, mention in _mentions(name, may_be_whole) if end == len(name)), None)


def with_capital_regions(names: Sequence[str]) -> list[str]:
    """`ko_kr` is Korean and `en_de` a pair. At either end of the names, they are all what half or more are."""
    names = list(names)
    for pair in _PAIRS:
        found = {at: own for at, name in enumerate(names) if (own := pair.search(name)) and _is_likely_code(own[1])}
        kinds = {own.groups() for own in found.values()}
        if kinds and 2 * sum(_is_official(*kind) for kind in kinds) >= len(kinds):
            for at, own in found.items():
                names[at] = own.string[: own.start(2)] + own[2].upper() + own.string[own.end(2) :]
    return names


def _is_official(code: str, region: str) -> bool:
    official = get_official_languages(region, regional=True, de_facto=True)
    return find_language(code) in map(find_language, official)


def _is_likely_code(code: str) -> bool:
    key = find_language(code)
    return key is not None and is_widely_known(key) and not is_other_word(code) and not is_doubtful(code, ())


def languages_in(name: str, passed_over: re.Pattern[str]) -> list[Mention]:
    """The likely languages anywhere in a task's name: `de` in `arc_de_mc1`, though `arc` is a code too."""
    found = [own for start, _, own in _mentions(name) if not passed_over.match(name, start)]
    return [own for own in found if _is_likely_code(own.code) or (len(own.code) > 3 and not is_other_word(own.code))]


def split_ids(names: Sequence[str], stated: str | None) -> list[Mention] | None:
    """Ids such as `de-17` or `q17_de`, if all have their language at one end, and only at that end."""
    readings, names = [], with_capital_regions(names)
    for find in (leading_language, trailing_language):
        found = [own for name in names if (own := find(name, False)) and own.rest and not is_other_word(own.code)]
        if len(found) == len(names) and _are_languages({own.code for own in found}, stated):
            readings.append(found)
    if len(readings) > 1:  # in `my-17-de` and `my-17-fr`, the language is what varies
        readings = [found for found in readings if len({own.code for own in found}) > 1]
    return readings[0] if len(readings) == 1 else None


def _are_languages(codes: set[str], stated: str | None) -> bool:
    """`stated` is the source's `language`. Beside it, `geo_1` and `cat_1` are only ids, but not `de_1` and `en_1`."""
    likely = [code for code in codes if _is_likely_code(code) and code not in ("id", "no")]
    if stated is None:
        return bool(likely)
    return find_language(stated) in map(find_language, codes) or sum(len(code) != 3 for code in likely) > 1
