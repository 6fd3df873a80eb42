"""A model's tags and conditions, which the table `models` holds as JSON."""

import json
import math
from typing import Any

from glottoscope.warehouse.rows import Row
from glottoscope.warehouse.wording import counted

_BRIEF = {"system": "a system prompt", "template": "a prompt template", "options": "options"}


def tags_of(model: Row) -> dict[str, Any]:
    return dict(json.loads(model["tags"] or "{}"))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def pairs_in_words(pairs: dict[str, Any], separator: str = ", ") -> str:
    return separator.join(
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in pairs.items()
    )


def conditions_in_words(model: Row, is_brief: bool = False) -> str:
    conditions = json.loads(model["conditions"] or "{}")
    if not is_brief:
        return pairs_in_words(conditions, "; ")
    return ", ".join(
        counted(len(value), "example") if name == "examples" else _BRIEF.get(name, f"{name} {value}")
        for name, value in conditions.items()
    )


def places_on_curves(tags: dict[str, dict[str, Any]]) -> list[Row]:
    """Returns a point for each model and numeric tag. Models whose other tags agree share a `series`."""
    places = []
    for tag in sorted({name for own in tags.values() for name, value in own.items() if _is_number(value)}):
        tagged = {model: own for model, own in tags.items() if _is_number(own.get(tag))}
        others = sorted({name for own in tagged.values() for name in own} - {tag})
        parting = [name for name in others if not _moves_with(name, tag, list(tagged.values()))]
        for model, own in tagged.items():
            series = pairs_in_words({name: own[name] for name in parting if name in own}) or "Models"
            places.append({"model": model, "tag": tag, "tag_value": repr(float(own[tag])), "series": series})
    return places


def _moves_with(name: str, tag: str, tagged: list[dict[str, Any]]) -> bool:
    """Tells whether two tags' values correspond one to one, as a checkpoint's step and its count of tokens do."""
    pairs = {(repr(own.get(name)), own[tag]) for own in tagged}
    return len(pairs) == len({first for first, _ in pairs}) == len({second for _, second in pairs})
