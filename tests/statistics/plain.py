"""The switch scores with sets and loops, as the methods page words them."""

from itertools import product
from statistics import mean


def plain_switch_cells(verdicts, classes, threshold):
    """`verdicts` is code -> question -> bool, and `classes` is code -> (language, genus)."""
    right = {code: {question for question, verdict in own.items() if verdict} for code, own in verdicts.items()}
    genera = {}
    for code in verdicts:
        if len(right[code]) >= threshold:
            genera.setdefault(classes[code][1], []).append(code)

    def pooled(pairs):
        whole = sum(len(right[a] & verdicts[b].keys()) for a, b in pairs)
        return sum(len(right[a] & right[b]) for a, b in pairs) / whole if whole else None

    cells = {}
    for source, target in product(genera, repeat=2):
        pairs = list(product(genera[source], genera[target]))
        known, also = (set().union(*(right[code] for code in genera[genus])) for genus in (source, target))
        known &= set().union(*(verdicts[code] for code in genera[target]))
        different = [(a, b) for a, b in pairs if classes[a][0] != classes[b][0]]
        cells[source, target] = (
            pooled(different),
            pooled(pairs),
            len(known & also) / len(known) if known else None,
        )
    return cells


def plain_switch_scores(cells):
    """switch_in, switch_out and switch_in_with_self."""

    def average(reading, on_diagonal):
        values = [
            cell[reading] for (a, b), cell in cells.items() if (a == b) == on_diagonal and cell[reading] is not None
        ]
        return mean(values) if values else None

    return average(0, True), average(0, False), average(1, True)
