"""A model's tags and conditions, which the table `models` holds as JSON."""

import json
from typing import Any

from glottoscope.warehouse.rows import Row
from glottoscope.warehouse.series import Tags, lines_over, numeric_tags, pairs_in_words
from glottoscope.warehouse.wording import counted

_BRIEF = {"system": "a system prompt", "template": "a prompt template", "options": "options"}


def tags_of(model: Row) -> dict[str, Any]:
    return dict(json.loads(model["tags"] or "{}"))


def conditions_in_words(model: Row, is_brief: bool = False) -> str:
    conditions = json.loads(model["conditions"] or "{}")
    if not is_brief:
        return pairs_in_words(conditions, "; ")
    return ", ".join(
        counted(len(value), "example") if name == "examples" else _BRIEF.get(name, f"{name} {value}")
        for name, value in conditions.items()
    )


def places_on_curves(tags: Tags) -> list[Row]:
    """Returns a point for each model and numeric tag, with the name of its line under `series`."""
    return [
        {"model": model, "tag": tag, "tag_value": repr(float(tags[model][tag])), "series": series}
        for tag in numeric_tags(tags)
        for model, series in lines_over(tag, tags).items()
    ]
