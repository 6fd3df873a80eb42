"""Names and numbers as a reader sees them."""

from collections.abc import Callable, Sequence

from fontTools.unicodedata import script_name

from glottoscope.report.blocks import Cell, Row
from glottoscope.scripts import letters_script

ALPHA = 0.05
# A bootstrap over fewer gives intervals that are too narrow.
MIN_QUESTIONS = 20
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
    "faithful_accuracy": "Faithful accuracy",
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
# What a curve over a tag can show, beside the shares.
CURVES = {
    "premium": "Median token premium",
    "information_parity": "Median information parity",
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
    "unit": {"sentence": "Sentences", "word": "Words"},
    "scope": {"row": "Rows", "column": "Columns"},
}


def percent(share: float) -> str:
    """Writes a share in per cent, with more than one decimal where it would otherwise pass for all or none."""
    decimals = next((digits for digits in (1, 2, 3) if round(100 * share, digits) not in (0, 100)), 1)
    return f"{100 * share:.{decimals}f}"


def signed(value: float, decimals: int = 2) -> str:
    return f"{round(value, decimals) + 0.0:+.{decimals}f}".replace("-", "−")


def points(difference: float) -> str:
    return signed(100 * difference, 1)


def count(number: int) -> str:
    return f"{number:,}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def two_decimals(value: float) -> str:
    return signed(value).removeprefix("+")


def q_text(q: float) -> str:
    """Writes a q-value with enough decimals to show on which side of ALPHA it lies."""
    decimals = next((digits for digits in range(3, 12) if round(q, digits) != ALPHA), 3)
    return "q < 0.001" if q < 0.0005 else f"q = {q:.{decimals}f}"


def cell(value: float | None, style: Callable[..., str]) -> Cell | None:
    return None if value is None else Cell(style(value), value=value)


def interval(row: Row, column: str) -> str | None:
    """Returns the interval of a column in per cent, or None if it has none or one without width."""
    low, high = row.get(f"{column}_low"), row.get(f"{column}_high")
    if low is None or high is None or high - low < 1e-9:
        return None
    return f"{percent(low)}–{percent(high)}"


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


def listed(names: Sequence[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def some_models(names: Sequence[str]) -> str:
    return listed(names) if len(names) <= 3 else f"{len(names)} models"


def few(names: Sequence[str], most: int = 3) -> str:
    return listed(names if len(names) <= most + 1 else [*names[:most], f"{len(names) - most} more"])
