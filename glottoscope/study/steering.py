"""A model's `steer`, which adds a language's direction to the hidden state while the model answers."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field, FiniteFloat

from glottoscope.languages import find_language, script_key
from glottoscope.study.base import Settings

PROMPT, RANDOM = "prompt", "random"
ORIGIN = "en"  # the language that every direction starts from


def _check_toward(toward: str) -> str:
    if toward in (PROMPT, RANDOM):
        return toward
    if find_language(toward) is None:
        raise ValueError(f"{toward[:40]!r} is not a language code. Use prompt, random, or a code such as nl or zh-Hant")
    if script_key(toward) == ORIGIN:
        raise ValueError(
            "each direction starts from English, so English has none. "
            "To steer back toward English, use `toward: prompt` with a negative `strength`"
        )
    return script_key(toward)


class Steer(Settings):
    toward: Annotated[str, AfterValidator(_check_toward)] = PROMPT
    layer: int | None = Field(default=None, ge=1)
    strength: FiniteFloat = 1.0

    @property
    def is_random(self) -> bool:
        return self.toward == RANDOM

    def layer_of(self, n_layers: int) -> int:
        """Returns the layer that is steered in a model of this depth."""
        return self.layer or n_layers * 3 // 4

    def settings(self, seed: int, n_layers: int | None = None) -> dict[str, Any]:
        """Returns the settings as they are published. The default layer is known only with the model's depth."""
        layer = self.layer_of(n_layers) if n_layers else self.layer
        own = {"toward": self.toward, "layer": layer, "strength": self.strength}
        return own | ({"seed": seed} if self.is_random else {})
