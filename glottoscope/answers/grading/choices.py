"""Which of a question's choices a response chooses."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise, zip_longest
from typing import NamedTuple

import regex

from glottoscope.answers.grading.cues import BOX, BOX_MARK, LETTER, SENTENCE_END, Cues
from glottoscope.answers.grading.matching import Text
from glottoscope.languages import find_language
from glottoscope.spelling import answer_key, is_one_letter, normalise

_LISTED = regex.compile(r"(?:^|(?<= ))\(?(\p{Lu}|[a-j\d])[.):] ++(.+?)(?=,? +\(?[B-Jb-j2-9][.)] | *$)", regex.M)
# Other scripts' letters for the options A to E. Cyrillic В and С are taken for the Latin letters that they look like.
_OTHER_LETTERS = ("أاאΑАकকกక가甲", "بבΒБВखখขఖ나乙", "جגΓСगগคగ다丙", "دדΔГДघঘงఘ라丁", "هהΕЕङঙจఙ마戊")
_AS_LATIN = {letter: latin for latin, letters in zip("ABCDE", _OTHER_LETTERS, strict=True) for letter in letters}
_ADJOINING = rf"[{LETTER}--\p{{Hangul}}]"  # Korean writes its endings on to a Latin letter
_LONE_LETTER = regex.compile(
    rf"(?<!{LETTER}|[\d°]|{LETTER}['.-])[\p{{L}}\d](?!{_ADJOINING}|\d|[.-]\p{{Ll}}|[.,]\d)", regex.V1
)
_SET_OFF = regex.compile(rf"(?<=(?:^|[:(\n{BOX}])[\s*\"'(]{{0,5}}.)[*\"' ]{{0,3}}(?:[.):}}\n。]|$)")
# In these languages a capital that begins a sentence may be a word: "A resposta", "I think", "E poi", "C'est".
_ONE_LETTER_WORDS = regex.compile("en|pt|gl|es|ca|fr|it|ro|hu|cs|sk|pl|hr|cy|ga|no|da")
_WORD_AT_START = regex.compile(
    r""".'\p{L} | (?:(?<=(?:^|[.!?:\n])[\s*"'(-]{0,5})[AEO]|I)[ ]++[*"']*+
    (?!(?:is|é|es|est|è|je|or|ou|o|and|e|y|et|because|porque|car|perché|seems|would)\b)[\p{Latin}\d]""",
    regex.X,
)
_EMPHASIS = regex.compile(rf"(?<=[\"“«「*{BOX}]|(?<!\w)')")
_LIST_GAP = regex.compile(
    rf"[\W_]*+(?:(?:{LETTER}{{1,6}}|或者?|还是|還是|[和与與及とか]|または|หรือ|และ)[\W_]*+){{0,2}}", regex.V1
)
_QUOTATION = regex.compile(r'["“]([^"“”]*+)["”]')
_CLAUSE_END = regex.compile(r"[,;、،]| - |—")
_HAS_WORD = regex.compile(r"\p{L}")
_CLOSED = regex.compile(r"[*\"')]{0,4}(?:[,.!。]|$)")
_LINE_END = regex.compile(r"[^\w\n]{0,9}(?:\n|$)")
_BREAK = regex.compile(f"\n|.[:{BOX}]")
_NEAR = 40  # characters between a cue and the choice that it speaks of


class Option(NamedTuple):
    choice: str  # as the question lists it
    label: str | None  # its letter or number
    names: tuple[str, ...]


class _Mention(NamedTuple):
    start: int
    end: int
    options: frozenset[Option]  # several in "A or B"


def options_of(choices: tuple[str, ...], gold_answers: tuple[str, ...], prompt: str) -> tuple[Option, ...]:
    """Gives each choice its label and its text from the prompt's list ("B. Paris"), and any other names.

    Each part of "science/technology" is a name of it. The choices that are gold answers are one option, the first,
    and any other gold answers are more names of that.
    """
    return _options(choices, gold_answers, tuple(_LISTED.findall(normalise(prompt))))


@lru_cache(maxsize=4096)
def _options(
    choices: tuple[str, ...], gold_answers: tuple[str, ...], pairs: tuple[tuple[str, str], ...]
) -> tuple[Option, ...]:
    listed = dict(pairs)
    labels = {answer_key(text): label for label, text in listed.items()} if len(listed) > 1 else {}
    gold_keys, options = set(map(answer_key, gold_answers)), []
    for choice in choices:
        key = answer_key(choice)
        if key in labels and not all(answer_key(own) in listed for own in choices):
            label, names = labels[key], [choice]
        elif key in listed or (is_one_letter(key) and key.isascii()):
            label, names = key, [listed[key]] if key in listed else []
        else:
            label, names = None, [choice]
        names += [part for part in choice.split("/") if "/" in choice and len(part) > 3 and part.isalpha()]
        if key in gold_keys:
            names += [own for own in gold_answers if answer_key(own) != key and own not in choices]
        options.append(Option(choice, label, tuple(name.rstrip(".。") or name for name in dict.fromkeys(names))))
    right = [own for own in options if answer_key(own.choice) in gold_keys and own.label is None]
    if len(right) > 1:
        merged = right[0]._replace(names=tuple(name for own in right for name in own.names))
        options = [merged, *(own for own in options if own not in right)]
    return tuple(options)


def stated_choice(
    text: Text, options: Sequence[Option], code: str, cues: Cues, is_truncated: bool | None
) -> Option | None:
    """A marked choice stands, then a conclusion, a bare opening, the only one stressed or named, or the first."""
    response = text.text
    found = _affirmed(_grouped(list(_mentions(text, options, code)), response, cues), response, cues)
    # Going through the choices on offer is not choosing.
    mentions = [own for own in found if len(own.options) < max(3, len(options) / 2 + 0.5)]
    if (only := _only(mentions)) or not mentions:
        return only
    ends = [0, *(end.end() for end in SENTENCE_END.finditer(response))]
    sentences = [(ends[at - 1], list(own)) for at, own in groupby(mentions, lambda own: bisect_right(ends, own.start))]

    def after(*patterns: regex.Pattern[str]) -> list[_Mention]:
        """Returns each mention that is the first after one of these cues, and near it in its sentence."""
        starts, cued = [own.start for own in mentions], []
        for cue in (cue for pattern in patterns for cue in pattern.finditer(response)):
            at = bisect_left(starts, cue.end())
            if at < len(starts) and starts[at] - cue.end() < _NEAR:
                between = response[cue.end() : starts[at]].rstrip(":*\n ")
                cued += [] if SENTENCE_END.search(between) or cues.negation.search(between) else [mentions[at]]
        return sorted(cued, key=lambda own: own.start)

    praised = [own for own in mentions if cues.correct.search(_rest_of_clause(own, response))]
    # "Answer A is tempting" only names an option.
    marked = [own for own in after(cues.answer, BOX_MARK) if not _is_subject(own, response, cues)]
    marked = marked or sorted([*praised, *after(cues.correct)], key=lambda own: own.start)
    concluded = [own for own in after(cues.therefore) if own is mentions[-1] and not is_truncated]
    if decisive := marked[-1:] or concluded:
        return _only(decisive)
    if not _HAS_WORD.search(response, 0, mentions[0].start) and _CLOSED.match(response, mentions[0].end):
        return _only(mentions[:1])
    stressed = [own for own in mentions if _EMPHASIS.match(response, own.start)]
    return _only(stressed) or _opening(sentences, response, cues)


def _is_subject(mention: _Mention, response: str, cues: Cues) -> bool:
    before = response[max(mention.start - _NEAR, 0) : mention.start].split()[-1:]
    return bool(before and cues.answer.fullmatch(before[0]) and _rest_of_clause(mention, response).count(" ") > 1)


def _only(mentions: list[_Mention]) -> Option | None:
    named = {option for own in mentions for option in own.options}
    return named.pop() if len(named) == 1 else None


def _opening(sentences: list[tuple[int, list[_Mention]]], response: str, cues: Cues) -> Option | None:
    """Returns the first choice that is named, if that is said without doubt and the others come only in its reasons."""
    start, (first, *others) = sentences[0]
    if len(first.options) > 1 or cues.maybe.search(response, start, first.end):
        return None
    rival = next((own for own in others if own.options != first.options), None)
    if rival and not cues.because.search(response, first.end, rival.start):
        return None
    # A sentence for each choice is a survey of them. It may end by naming one again.
    heads = [own[0].options for _, own in sentences]
    is_bare = not _HAS_WORD.search(response[: first.start] + _rest_of_clause(first, response))
    if len(set(heads)) > 2 and not is_bare:
        return next(iter(heads[-1])) if len(heads[-1]) == 1 and heads[-1] in heads[:-1] else None
    return next(iter(first.options))


def _mentions(text: Text, options: Sequence[Option], code: str) -> Iterator[_Mention]:
    """Yields them in order. "South Sudan" hides the "Sudan" in it, and a word as listed hides one it is a form of."""
    spans = [(span, option) for option in options for name in option.names for span in text.find(name)]
    found = [(span.start, -span.end, not span.is_exact, options.index(option)) for span, option in spans]
    labelled = {option.label.upper(): at for at, option in enumerate(options) if option.label}
    has_words = _ONE_LETTER_WORDS.fullmatch(str(find_language(code)))
    for letter in _LONE_LETTER.finditer(text.text) if labelled else ():
        label, at = _AS_LATIN.get(letter[0], letter[0]).upper(), letter.start()
        if label not in labelled:
            continue
        if letter[0].isascii() and letter[0].isupper():
            is_label = not (has_words and _WORD_AT_START.match(text.text, at))
        else:
            is_label = _SET_OFF.match(text.text, at + 1) or (label.isdigit() and not spans)
            is_label = is_label or (at + 1 >= len(text.text.rstrip(".。")) and letter[0] not in _AS_LATIN)
        if is_label:
            found.append((at, -at - 1, True, labelled[label]))
    reach = 0
    for start, minus_end, _, option in sorted(found):
        if -minus_end > reach:
            reach = -minus_end
            yield _Mention(start, reach, frozenset([options[option]]))


def _affirmed(mentions: list[_Mention], response: str, cues: Cues) -> list[_Mention]:
    """Leaves out those that a word such as "not" denies, and those in a quoted or translated sentence."""
    quoted = [own.span() for own in _QUOTATION.finditer(response) if 2 * _NEAR < len(own[0]) < len(response)]
    unknowns = {cue.start() for cue in cues.cannot.finditer(response)} if mentions else ()
    kept = []
    for own, following in zip_longest(mentions, mentions[1:]):
        at = bisect_right(quoted, own.start, key=lambda span: span[0])
        before = _CLAUSE_END.split(SENTENCE_END.split(response[max(own.start - _NEAR, 0) : own.start] + "X")[-1])[-1]
        rest = _rest_of_clause(own, response)
        # In "C and not A", the word denies what follows it.
        is_own_rest = following is None or following.start > own.end + len(rest) + 1
        near = before[:-1].split()[-2:] + (rest.split()[:2] if is_own_rest else [])
        if own.start in unknowns:  # the "no" of "no idea"
            continue
        if not cues.negation.search(" ".join(near)) and not (at and own.end < quoted[at - 1][1]):
            kept.append(own)
    return kept


def _grouped(mentions: list[_Mention], response: str, cues: Cues) -> list[_Mention]:
    """Joins the mentions that stand in a row, as in "B. Paris" and "A or B", and those that fill a line each."""

    def is_in_row(gap: str, before: _Mention, own: _Mention) -> bool:
        # A full stop joins a letter only to its own text.
        ends_sentence = SENTENCE_END.search(gap + "X") and (before.options != own.options or _HAS_WORD.search(gap))
        is_apart = ends_sentence or _BREAK.search(gap) or cues.because.search(gap)
        return not is_apart and not cues.negation.search(gap) and _LIST_GAP.fullmatch(gap) is not None

    def is_in_column(gap: str, _: _Mention, own: _Mention) -> bool:
        return "\n" in gap and not _HAS_WORD.search(gap) and _LINE_END.match(response, own.end) is not None

    for belongs in (is_in_row, is_in_column):
        groups = mentions[:1]
        for before, own in pairwise(mentions):
            if belongs(response[before.end : own.start], before, own):
                groups[-1] = _Mention(groups[-1].start, own.end, groups[-1].options | own.options)
            else:
                groups.append(own)
        mentions = groups
    return mentions


def _rest_of_clause(mention: _Mention, response: str) -> str:
    return _CLAUSE_END.split(SENTENCE_END.split(response[mention.end : mention.end + _NEAR])[0])[0]
