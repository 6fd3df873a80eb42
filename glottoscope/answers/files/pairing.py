"""Whether the harness's `doc_id`, which is only a position, means one question in several languages."""

import re
from collections import Counter, defaultdict

from glottoscope.answers.files.rows import Row
from glottoscope.corpora.tables import note_names
from glottoscope.notes import Notes

_UNTRANSLATED = re.compile("[0-9]+|[A-J]")
_MAX_OTHER_TARGETS = 0.2  # among those, since a translated task has a few mistakes

Targets = dict[str, str]  # question id -> the right answer


def kept_apart_unless_parallel(rows: list[tuple[Row, str]], notes: Notes) -> list[Row]:
    """Takes each row with its target. Languages share their ids only where the targets show the same questions."""
    targets: dict[str | None, dict[str, Targets]] = defaultdict(lambda: defaultdict(dict))
    for row, target in rows:
        targets[row.dataset][row.code][row.id] = target
    prefixes: dict[tuple[str | None, str], str] = {}
    for dataset, by_code in targets.items():
        largest, *others = sorted(_parallel_groups(by_code), key=len, reverse=True)
        prefixes |= {(dataset, code): f"{group[0]}:" for group in others for code in group}
        if others:
            apart = ", ".join(code for group in others for code in group)
            warning = (
                f"The targets of {dataset} do not show that {apart} have the questions of {largest[0]}, so no switch "
                "score pairs them. If they are translations in one order, give the source `columns: {id: doc_id}`."
            )
            note_names(notes, "warnings", [warning])
    return [row._replace(id=prefixes.get((row.dataset, row.code), "") + row.id) for row, _ in rows]


def _parallel_groups(by_code: dict[str, Targets]) -> list[list[str]]:
    groups: list[tuple[list[str], Targets]] = []
    for code, own in by_code.items():
        for codes, known in groups:
            if _is_parallel(known, own):
                codes.append(code)
                known.update({name: own[name] for name in own.keys() - known.keys()})
                break
        else:
            groups.append(([code], dict(own)))
    return [codes for codes, _ in groups]


def _is_parallel(first: Targets, second: Targets) -> bool:
    """The targets must agree, and far more often than by chance: those that are all 0 show nothing."""
    shared = first.keys() & second.keys()
    if not shared:
        return True  # nothing would be paired
    other = sum(first[name] != second[name] for name in shared) / len(shared)
    if other > _MAX_OTHER_TARGETS and all(_UNTRANSLATED.fullmatch(first[name]) for name in shared):
        return False
    ours, theirs = (Counter(own[name] for name in shared) for own in (first, second))
    other_by_chance = 1 - sum(n * theirs[target] for target, n in ours.items()) / len(shared) ** 2
    return other < other_by_chance / 2
