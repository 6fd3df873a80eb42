"""Names and numbers as a reader sees them."""

from collections.abc import Callable

from fontTools.unicodedata import script_name

from glottoscope.report.blocks import Cell
from glottoscope.scripts import letters_script
from glottoscope.warehouse.rows import Row
from glottoscope.warehouse.wording import ALPHA, SHARES, count, interval, percent, points, q_text, signed

ALL_LANGUAGES = "All languages"
UNKNOWN_GENUS = "Unknown genus"

SELECTORS = {
    "model": "Model",
    "model_b": "Compared with",
    "dataset": "Data set",
    "threshold": "Threshold",
    "layer": "Layer",
    "genus": "Genus",
    "prompt_genus": "Genus asked for",
    "metric": "Figure",
    "signal": "Signal",
    "feature_set": "Features",
    "scope": "Scope",
    "measure": "Trees from",
    "language_name": "Language",
    "unit": "Vectors of",
    "behaviour": "Behaviour",
    "outcome": "Outcome",
    "tag": "Tag",
    "series": "Series",
    "score": "Score",
    "entry": "Steered entry",
    "sweep": "Curve",
    "among": "Language",
    "source": "Source",
    "chart": "Show",
}
MEASURES = {"attention_jsd": "Attention", "hidden_cosine": "Hidden states"}
SIGNALS = {
    "sentence": "Sentence vectors",
    "sentence_centered": "Centred sentence vectors",
    "word": "Word vectors",
    "word_centered": "Centred word vectors",
    "probe": "Probe transfer",
    "attention_jsd": "Attention trees by raw distance",
    "attention_jsd_excess": "Attention trees less baseline",
    "hidden_cosine": "Hidden-state trees by raw distance",
    "hidden_cosine_excess": "Hidden-state trees less baseline",
    "rankc": "Fact rankings",
}
# These are the signals that the sentences and the overview speak of.
MAIN_SIGNALS = ("word", "sentence", "probe", "attention_jsd_excess", "hidden_cosine_excess")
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
SWITCH_SCORES = {
    "switch_in_with_self": "Switch-In, with self",
    "switch_in": "Switch-In",
    "switch_out": "Switch-Out",
}
BEHAVIOURS = {
    "rankc": "Ranking facts alike",
    "carry_over": "Getting the same questions right",
    "drift": "Answering one in the other",
}
# What a curve over a tag can show, beside the shares. Parity is not among them: forgetting English would raise it.
CURVES = {
    "premium": "Median token premium",
    "bits_per_byte": "Median bits per byte",
    "mexa_max": "Median alignment",
    **{signal: f"Partial r with syntax, {SIGNALS[signal].lower()}" for signal in MAIN_SIGNALS},
}
# A selector lists its values in this order, under these names.
VALUES = {
    "signal": SIGNALS,
    "measure": MEASURES,
    "feature_set": FEATURE_SETS,
    "metric": SHARES | SWITCH_SCORES | {"r_partial": "Partial r", "r": "Raw r"} | CURVES,
    "outcome": SHARES,
    "behaviour": BEHAVIOURS,
    "among": {ALL_LANGUAGES: ALL_LANGUAGES},
    "unit": {"sentence": "Sentences", "word": "Words"},
    "scope": {"row": "Rows", "column": "Columns"},
}


def two_decimals(value: float) -> str:
    return signed(value).removeprefix("+")


def cell(value: float | None, style: Callable[..., str]) -> Cell | None:
    return None if value is None else Cell(style(value), value=value)


def share_cell(row: Row, column: str) -> Cell | None:
    if row.get(column) is None:
        return None
    return Cell(percent(row[column]), interval(row, column) or "no interval")


def counted_cell(row: Row, column: str) -> Cell | None:
    """Returns a share above its interval and the number of responses that it is of."""
    figure = share_cell(row, column)
    return figure and Cell(figure.text, f"{figure.detail}\nn = {count(row[f'n_{column}'])}")


def lift_cell(row: Row) -> Cell | None:
    if row.get("genus_lift") is None:
        return None
    q = row["genus_lift_q"]
    return Cell(points(row["genus_lift"]), "not tested" if q is None else q_text(q))


def has_lift(row: Row) -> bool:
    return bool(row["genus_lift_q"] < ALPHA and row["genus_lift"] > 0)


def r_cell(row: Row, test: str) -> Cell:
    """Returns the partial r above its test, the raw r, the tokenizer's r and the number of languages."""
    partial, raw, surface = (
        "–" if row[name] is None else signed(row[name]) for name in ("r_partial", "r", "r_surface")
    )
    details = [test, f"raw {raw}, tokenizer {surface}", f"{row['n_languages']} languages"]
    return Cell(partial, "\n".join(filter(None, details)))


def script_title(code: str) -> str:
    letters = letters_script(code)
    return "Han or kana" if letters == "Hani" else str(script_name(letters, code))
