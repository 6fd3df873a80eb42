"""Choosing the study's languages among a data set's codes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language, is_selected, language_key, member, script_key, variant
from glottoscope.notes import Notes

Languages = tuple[str, ...] | None  # a study's `languages`; None is all
Item = TypeVar("Item")


def select_codes(codes: Iterable[str], languages: Languages, place: object, notes: Notes) -> list[str]:
    """Returns the data set's codes that the study asks for. Languages that it lacks are noted."""
    codes = list(dict.fromkeys(codes))
    serving = {choice: _serving(choice, codes) for choice in languages or ()}
    selected = {code for own in serving.values() for code in own}
    kept = [code for code in codes if languages is None or code in selected]
    if not kept:
        raise GlottoscopeError(
            f"{place} has none of the study's languages. It has {', '.join(codes)[:600] or 'no rows'}. "
            "Change `languages`, or the data set."
        )
    if absent := [choice for choice, own in serving.items() if not own]:
        notes.details["languages_absent"] = list(dict.fromkeys([*notes.details.get("languages_absent", ()), *absent]))
        notes.leave_out("study language that the data set lacks", len(absent))
    return kept


def _serving(choice: str, codes: list[str]) -> list[str]:
    """`pt-BR` picks among variants. Where a data set has only `pt` or `por_Latn`, that is its Portuguese."""
    same = [code for code in codes if find_language(code) == find_language(choice)]
    general = [code for code in same if variant(code)[1] is None]
    return (
        [code for code in same if is_selected(code, choice)]
        or [code for code in general if variant(code)[0] and script_key(code) == script_key(choice)]
        or [code for code in general if not variant(code)[0]]
    )


def one_code_per_language(
    codes: Iterable[str], languages: Languages, size: Callable[[str], int], place: object, notes: Notes
) -> dict[str, str]:
    """Maps keys to codes. A language that the data set has in two scripts has two keys, such as `ar` and `ar-Latn`.

    Of several variants in one script (`pt`, `pt-BR`), it takes the one that the study names, or else the fullest.
    """
    codes = list(codes)
    scripts = defaultdict(set)
    for code in codes:
        scripts[language_key(code, str(place))].add(script_key(code))
    variants = defaultdict(list)
    for code in select_codes(codes, languages, place, notes):
        language = language_key(code, str(place))
        key = script_key(code) if len(scripts[language]) > 1 else language
        # A plain code in `languages` stands for the usual script alone, where the data set has that.
        is_named = _naming(code, languages) or key in map(script_key, languages or ())
        if languages is None or key == language or language not in scripts[language] or is_named:
            variants[key].append(code)
    chosen = {}
    for key, options in sorted(variants.items()):
        named = [code for code in options if any(variant(choice)[1] for choice in _naming(code, languages))]
        named = named or [code for code in options if member(code) and member(code) in map(member, languages or ())]
        if len(named) > 1:
            raise GlottoscopeError(
                f"{place}: `languages` names {' and '.join(named)}, but a language is compared in one variant "
                "for each script. Keep one."
            )
        chosen[key] = named[0] if named else max(options, key=size) if len(options) > 1 else options[0]
        notes.leave_out("second variant of a language in one script", len(options) - 1)
        if sum(find_language(code) == find_language(key) for code in codes) > 1:
            notes.details.setdefault("variants_used", {})[key] = chosen[key]
    return chosen


def _naming(code: str, languages: Languages) -> list[str]:
    """Returns the study's languages that ask for this code by its script or region."""
    return [choice for choice in languages or () if any(variant(choice)) and is_selected(code, choice)]


def in_proportion(
    items: dict[tuple[str, str], Item], gold_of: Callable[[Item], Sequence[str]]
) -> dict[tuple[str, str], Item]:
    """Takes items by (code, id) in file order, and orders each code's so that any first n have the golds in proportion.

    Of m questions with one gold answer, number k stands at (k + 1/2) / m, as in Sainte-Laguë's apportionment.
    """
    golds: dict[str, tuple[str, ...]] = {}
    for (_, name), item in items.items():
        golds[name] = golds.get(name) or tuple(gold_of(item))
    groups = defaultdict(list)
    for name, gold in golds.items():
        groups[gold].append(name)
    places = {name: (at + 0.5) / len(names) for names in groups.values() for at, name in enumerate(names)}
    ranks = {name: rank for rank, name in enumerate(sorted(places, key=places.__getitem__))}
    return {key: items[key] for key in sorted(items, key=lambda key: (key[0], ranks[key[1]]))}


def within_limit(
    keys: Iterable[tuple[str, str]], limit: int | None, notes: Notes, first: Iterable[str] = ()
) -> set[tuple[str, str]]:
    """Takes (code, id) in file order, and returns those with the first `limit` ids, counting `first` before them.

    A code with none of those ids is not parallel to the others. It keeps its own first ones, and does not vanish.
    """
    by_code, order = defaultdict(list), dict.fromkeys(first)
    for code, name in keys:
        by_code[code].append(name)
        order[name] = None
    shared, kept = set(list(order)[:limit]), set()
    for code, names in by_code.items():
        own = [name for name in names if name in shared]
        if not own:
            notes.details.setdefault("codes_with_their_own_items", []).append(code)
        kept |= {(code, name) for name in own or names[:limit]}
    return kept
