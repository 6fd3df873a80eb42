"""The metrics of `language_scores`, and what a study can require of them."""

from difflib import get_close_matches
from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, FiniteFloat, model_validator

from glottoscope.study.base import Languages, Settings, Text, as_list


class Metric(NamedTuple):
    analyses: tuple[str, ...]  # those that can give it
    is_share: bool = True
    is_lower_better: bool = False


METRICS = {
    "accuracy": Metric(("answers", "facts", "ranked")),
    "language_fidelity": Metric(("answers",)),
    "faithful_accuracy": Metric(("answers",)),
    "bits_per_byte": Metric(("modeling",), is_share=False, is_lower_better=True),
}


def _check_metric(name: str) -> str:
    if name not in METRICS:
        close = get_close_matches(name, METRICS, n=1, cutoff=0.8)
        advice = f"Did you mean {close[0]}?" if close else f"The metrics are {', '.join(METRICS)}"
        raise ValueError(f"{name[:40]!r} is not a metric that can be required. {advice}")
    return name


class Requirement(Settings):
    metric: Annotated[str, AfterValidator(_check_metric)]
    dataset: Text | None = None
    languages: Annotated[Languages, Field(min_length=1)] | None = None
    models: Annotated[tuple[Text, ...], BeforeValidator(as_list), Field(min_length=1)] | None = None
    at_least: FiniteFloat | None = None
    at_most: FiniteFloat | None = None

    @model_validator(mode="after")
    def _has_limits(self) -> Self:
        limits = [limit for limit in (self.at_least, self.at_most) if limit is not None]
        if not limits:
            raise ValueError("give `at_least`, `at_most` or both")
        if len(limits) == 2 and limits[0] >= limits[1]:
            raise ValueError("`at_least` must be below `at_most`, or nothing could pass")
        if METRICS[self.metric].is_share and not 0 <= min(limits) <= max(limits) <= 1:
            raise ValueError(f"{self.metric} is a share from 0 to 1. For 70%, write 0.7")
        if min(limits) < 0:
            raise ValueError(f"{self.metric} is never below 0")
        return self
