"""Names and numbers as the terminal and the report both write them."""

from collections.abc import Sequence

from scipy.special import stdtrit

from glottoscope.warehouse.rows import Row

ALPHA = 0.05
# A bootstrap over fewer gives intervals that are too narrow.
MIN_QUESTIONS = 20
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
# The metrics of language_scores, in the order in which they are shown.
METRICS = {name: SHARES[name] for name in ("language_fidelity", "accuracy", "faithful_accuracy")} | {
    "bits_per_byte": "Bits per byte"
}
# The languages table lacks the key of a second script that only answers have, such as ar-Latn.
NAMES = """(
    select language, coalesce(min(own.name), min(listed.name), language) as name,
        coalesce(min(own.genus), min(listed.genus)) as genus, coalesce(min(own.family), min(listed.family)) as family,
        min(script) as script
    from language_profile as own full join languages as listed using (language) group by language
)"""
# The bits per byte that no information parity speaks for: those of `texts`, and of sentences without English.
WITHOUT_PARITY = """(
    from language_scores where metric = 'bits_per_byte'
    and (dataset = 'texts' or model not in (select model from language_profile where information_parity is not null))
)"""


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


def q_text(q: float) -> str:
    """Writes a q-value with enough decimals to show on which side of ALPHA it lies."""
    decimals = next((digits for digits in range(3, 12) if round(q, digits) != ALPHA), 3)
    return "q < 0.001" if q < 0.0005 else f"q = {q:.{decimals}f}"


def listed(names: Sequence[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def some_models(names: Sequence[str]) -> str:
    return listed(names) if len(names) <= 3 else f"{len(names)} models"


def few(names: Sequence[str], most: int = 3) -> str:
    return listed(names if len(names) <= most + 1 else [*names[:most], f"{len(names) - most} more"])


def score_text(value: float, metric: str) -> str:
    return percent(value) if metric in SHARES else f"{value:.3f}"


def difference_text(difference: float, metric: str) -> str:
    return points(difference) if metric in SHARES else signed(difference, 3)


def score_with_unit(value: float, metric: str) -> str:
    return score_text(value, metric) + "%" * (metric in SHARES)


def metric_in_words(metric: str) -> str:
    return METRICS.get(metric, metric).lower()


def interval(row: Row, column: str) -> str | None:
    """Returns the interval of a column in per cent, or None if it has none or one without width."""
    low, high = row.get(f"{column}_low"), row.get(f"{column}_high")
    if low is None or high is None or high - low < 1e-9:
        return None
    return f"{percent(low)}–{percent(high)}"


def is_clear(row: Row, column: str, n_questions: int, n_comparisons: int) -> bool:
    """Says whether a difference's 95% interval leaves out 0, once it is widened for the number of comparisons.

    The widening is Bonferroni's, on Student's t. Without it, one pair of equal models in twenty would differ.
    """
    if n_questions < MIN_QUESTIONS or row[column] is None or not interval(row, column):
        return False
    usual, strict = stdtrit(n_questions - 1, [1 - ALPHA / 2, 1 - ALPHA / 2 / n_comparisons])
    low, high = (row[column] + (row[f"{column}_{end}"] - row[column]) * (strict / usual) for end in ("low", "high"))
    return bool(low > 0 or high < 0)
