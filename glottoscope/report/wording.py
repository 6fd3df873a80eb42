"""Names and numbers as a reader sees them."""

from collections.abc import Callable, Sequence

from glottoscope.report.blocks import Cell, Row

ALPHA = 0.05
UNKNOWN_GENUS = "Unknown genus"

SELECTORS = {
    "model": "Model",
    "model_b": "Compared with",
    "dataset": "Data set",
    "threshold": "Threshold",
    "layer": "Layer",
    "genus": "Genus",
    "prompt_genus": "Prompt genus",
    "metric": "Figure",
    "signal": "Signal",
    "feature_set": "Features",
    "scope": "Scope",
    "measure": "Trees from",
    "language_name": "Language",
}
MEASURES = {"attention_jsd": "Attention", "hidden_cosine": "Hidden states"}
SIGNALS = {
    "word": "Word vectors",
    "word_centered": "Word vectors, centred",
    "sentence": "Sentence vectors",
    "sentence_centered": "Sentence vectors, centred",
    "probe": "Probe transfer",
    "attention_jsd": "Attention trees",
    "attention_jsd_excess": "Attention trees, less baseline",
    "hidden_cosine": "Hidden-state trees",
    "hidden_cosine_excess": "Hidden-state trees, less baseline",
    "rankc": "Fact rankings",
}
FEATURE_SETS = {
    "syntax": "Syntax",
    "phonology": "Phonology",
    "inventory": "Inventory",
    "geography": "Geography",
    "genealogy": "Genealogy",
    "syntax_knn": "Syntax (predicted)",
    "phonology_knn": "Phonology (predicted)",
    "inventory_knn": "Inventory (predicted)",
}
SHARES = {
    "language_fidelity": "Language fidelity",
    "genus_fidelity": "Genus fidelity",
    "genus_fidelity_all": "Genus fidelity, all prompts",
    "family_fidelity": "Family fidelity",
    "script_fidelity": "Script fidelity",
    "line_pass_rate": "Line pass rate",
    "word_pass_rate": "Word pass rate",
    "accuracy": "Accuracy",
    "accuracy_all": "Accuracy, cut-offs wrong",
}
SWITCH_SCORES = {
    "switch_in_with_self": "Switch-In, with self",
    "switch_in": "Switch-In",
    "switch_out": "Switch-Out",
}
# A selector lists its values in this order, under these names.
VALUES = {
    "signal": SIGNALS,
    "measure": MEASURES,
    "feature_set": FEATURE_SETS,
    "metric": SHARES | SWITCH_SCORES | {"r_partial": "Partial r", "r": "Raw r"},
    "scope": {"row": "Rows", "column": "Columns"},
}


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def signed(value: float, decimals: int = 2) -> str:
    return f"{round(value, decimals) + 0.0:+.{decimals}f}".replace("-", "−")


def points(difference: float) -> str:
    return signed(100 * difference, 1)


def count(number: int) -> str:
    return f"{number:,}"


def cell(value: float | None, style: Callable[..., str]) -> Cell | None:
    return None if value is None else Cell(style(value))


def interval(row: Row, column: str) -> str | None:
    """None where every resample agreed: that comes from a small sample, and is not certainty."""
    low, high = row.get(f"{column}_low"), row.get(f"{column}_high")
    if low is None or high is None or high - low < 1e-9:
        return None
    return f"{percent(low)}–{percent(high)}"


def share_cell(row: Row, column: str) -> Cell | None:
    if row.get(column) is None:
        return None
    return Cell(percent(row[column]), interval(row, column) or "no interval")


def counted_cell(row: Row, column: str) -> Cell | None:
    """A share with the number of responses that it is of."""
    figure = share_cell(row, column)
    return figure and Cell(figure.text, f"{figure.detail}\nn = {count(row[f'n_{column}'])}")


def lift_cell(row: Row) -> Cell | None:
    if row.get("genus_lift") is None:
        return None
    q = row["genus_lift_q"]
    return Cell(points(row["genus_lift"]), "not tested" if q is None else f"q = {q:.3f}")


def r_cell(row: Row, test: str) -> Cell:
    """The partial r, above the raw one, the tokenizer's and the number of languages."""
    partial, raw, surface = (
        "–" if row[name] is None else signed(row[name]) for name in ("r_partial", "r", "r_surface")
    )
    details = [test, f"raw {raw}, tokenizer {surface}", f"{row['n_languages']} languages"]
    return Cell(partial, "\n".join(filter(None, details)))


def listed(names: Sequence[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def some_models(names: Sequence[str]) -> str:
    return listed(names) if len(names) <= 3 else f"{len(names)} models"
