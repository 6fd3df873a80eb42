"""Which models lie on one line over a numeric tag, such as a training run's checkpoints over their steps."""

import json
import math
from typing import Any

from glottoscope.warehouse.rows import Row, grouped

Tags = dict[str, dict[str, Any]]  # by model


def pairs_in_words(pairs: dict[str, Any], separator: str = ", ") -> str:
    return separator.join(f"{name}: {_text(value)}" for name, value in pairs.items())


def numeric_tags(tags: Tags) -> list[str]:
    return sorted({name for own in tags.values() for name, value in own.items() if _is_number(value)} - {"series"})


def lines_over(tag: str, tags: Tags) -> dict[str, str]:
    """Returns the name of the line that each model with a number under `tag` lies on.

    A line is the models of one `series`. Without that tag, it is the models whose other tags agree.
    """
    tagged = {model: own for model, own in tags.items() if _is_number(own.get(tag))}
    lines = {model: _text(own["series"]) for model, own in tagged.items() if own.get("series") is not None}
    rest = {model: own for model, own in tagged.items() if model not in lines}
    others = sorted({name for own in rest.values() for name in own} - {tag})
    parting = [name for name in others if not _moves_with(name, tag, list(rest.values()))]
    for model, own in rest.items():
        lines[model] = pairs_in_words({name: own[name] for name in parting if name in own}) or "Models"
    return lines


def checkpoints(tags: Tags) -> list[Row]:
    """Returns the models with their series and step. A series with two models at one step has no order, and no rows."""
    lines = lines_over("step", tags)
    found = [{"model": model, "series": series, "step": float(tags[model]["step"])} for model, series in lines.items()]
    unordered = {series for (series, _), own in grouped(found, "series", "step").items() if len(own) > 1}
    return [row for row in found if row["series"] not in unordered]


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _moves_with(name: str, tag: str, tagged: list[dict[str, Any]]) -> bool:
    """Tells whether two tags' values correspond one to one, as a checkpoint's step and its count of tokens do."""
    pairs = {(repr(own.get(name)), own[tag]) for own in tagged}
    return len(pairs) == len({first for first, _ in pairs}) == len({second for _, second in pairs})
