"""The export places an induced tree and its gold tree here, in pixels, as templates/trees.js does on the page."""

import json
import unicodedata
from typing import Any

from glottoscope.warehouse.rows import Row

_LEVEL, _WORD_GAP, _TREE_GAP = 22, 14, 60
# Without a browser, text cannot be measured. These widths are generous at a font size of 15.
_LETTER_WIDTH, _WIDE_LETTER_WIDTH = 9, 15


def tree_rows(example: Row) -> list[Row]:
    """Returns the names, lines and words of the two trees, with the induced one above the gold one."""
    rows: list[Row] = []
    top = 0.0
    for series, column in (("Induced", "induced_tree"), ("Gold", "gold_tree")):
        parts, height = _placed(json.loads(example[column]), example["is_right_to_left"])
        baseline = top + height + _LEVEL
        rows.append({"part": "name", "text": f"{series} tree", "x": 0, "y": top})
        rows += [part | {"series": series, "y": part["y"] + baseline, "y2": part["y2"] + baseline} for part in parts]
        top = baseline + _TREE_GAP
    return rows


def _placed(tree: Any, is_right_to_left: bool) -> tuple[list[Row], float]:
    """Returns a tree's parts and its height. Words stand on y = 0, and a phrase is a level above its highest child."""
    parts: list[Row] = []
    width = 0.0

    def place(node: Any) -> tuple[float, float]:
        nonlocal width
        if isinstance(node, str):
            own = _WORD_GAP + sum(map(_width, node))
            width += own
            parts.append({"part": "word", "text": node, "x": width - own / 2, "y": 5, "y2": 5})
            return width - own / 2, 0
        children = [place(child) for child in (node[::-1] if is_right_to_left else node)]
        level, left, right = min(y for _, y in children) - _LEVEL, children[0][0], children[-1][0]
        parts.extend({"part": "line", "x": x, "y": y, "x2": x, "y2": level} for x, y in children)
        parts.append({"part": "line", "x": left, "y": level, "x2": right, "y2": level})
        return (left + right) / 2, level

    return parts, -place(tree)[1]


def _width(letter: str) -> int:
    return _WIDE_LETTER_WIDTH if unicodedata.east_asian_width(letter) in "WF" else _LETTER_WIDTH
