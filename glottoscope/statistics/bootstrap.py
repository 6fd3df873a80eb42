"""The bootstrap over questions: all languages' answers to a question are drawn together."""

from functools import lru_cache

import numpy as np

N_RESAMPLES = 1000
_Z = 1.959963984540054  # the normal distribution's 97.5th percentile
_SEED = 20_240_101


@lru_cache(maxsize=16)
def question_weights(n_questions: int) -> np.ndarray:
    """Returns how often each question is drawn, shaped (1 + resamples, questions). Row 0 is the sample itself.

    Weights and the counts that they multiply are whole numbers, so their float32 sums are exact.
    """
    if n_questions == 0:
        return np.zeros((1 + N_RESAMPLES, 0), np.float32)
    draws = np.random.default_rng(_SEED).multinomial(n_questions, np.full(n_questions, 1 / n_questions), N_RESAMPLES)
    return np.vstack([np.ones(n_questions), draws]).astype(np.float32)


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Returns part / whole, and NaN where there is nothing to divide by."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.where(whole > 0, np.divide(part, whole, dtype=np.float64), np.nan)


def resampled_ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Returns the pooled ratios, shaped (1 + resamples, figures), of counts shaped (figures, questions)."""
    weights = question_weights(part.shape[-1])
    return ratio(weights @ part.T.astype(np.float32), weights @ whole.T.astype(np.float32))


def interval(estimates: np.ndarray, n_questions: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the 95% percentile interval of each column of (1 + resamples, figures); NaN with under two questions."""
    ordered = np.sort(estimates[1:], axis=0)  # resamples in which a figure is undefined sort last
    last = np.isfinite(ordered).sum(axis=0) - 1
    low, high = (
        np.take_along_axis(ordered, np.maximum(rounded(share * last), 0).astype(int)[None], axis=0)[0]
        for share, rounded in ((0.025, np.floor), (0.975, np.ceil))
    )
    is_defined = np.asarray(n_questions) >= 2
    return np.where(is_defined, low, np.nan), np.where(is_defined, high, np.nan)


def share_interval(estimates: np.ndarray, n_questions: int, lowest: float = 0) -> tuple[np.ndarray, np.ndarray]:
    """Returns the `interval` of figures that lie between `lowest` and 1, such as shares and their differences.

    Resamples that all agree are not certainty: by Wilson's interval, a share z² / (n + z²) of questions may be unlike
    the n that were seen. There the interval reaches as far as such questions could move the figure.
    """
    low, high = interval(estimates, n_questions)
    unseen, has_no_width = _Z**2 / (n_questions + _Z**2), high - low < 1e-9
    return low - has_no_width * unseen * (low - lowest), high + has_no_width * unseen * (1 - high)
