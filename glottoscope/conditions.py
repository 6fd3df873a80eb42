"""How a model is asked, beside the prompt itself."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

MAX_REASONING_TOKENS = 4096
PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)\}")  # in a template


@dataclass(frozen=True)
class Conditions:
    system: str | None = None
    examples: tuple[tuple[str, str], ...] = ()  # (prompt, response)
    temperature: float = 0  # 0 is greedy
    seed: int | None = None
    options: Mapping[str, Any] = field(default_factory=dict)  # a server's request fields, or a chat template's

    def messages(self, prompt: str) -> list[dict[str, str]]:
        turns = [("system", self.system)] if self.system else []
        for asked, response in self.examples:
            turns += [("user", asked), ("assistant", response)]
        return [{"role": role, "content": text} for role, text in [*turns, ("user", prompt)]]

    def settings(self) -> dict[str, Any]:
        """Only those that are set, so that a new kind of condition makes no saved reply stale."""
        defaults = vars(Conditions())
        return {name: value for name, value in vars(self).items() if value != defaults[name]}


PLAIN = Conditions()


class SteeredPrompt(NamedTuple):
    """A prompt that is answered under steering. One text can be asked with several directions."""

    text: str
    direction: str  # the name of the vector that is added


Prompt = str | SteeredPrompt


def text_of(prompt: Prompt) -> str:
    return prompt if isinstance(prompt, str) else prompt.text
