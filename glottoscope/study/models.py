"""The study's models and its judge."""

import re
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, Field, FiniteFloat, JsonValue, PrivateAttr, model_validator

from glottoscope.conditions import PLACEHOLDER, Conditions
from glottoscope.study.base import Settings, Text
from glottoscope.study.credentials import credentials_in
from glottoscope.study.data import AnswerSources
from glottoscope.study.patterns import Pattern, is_pattern
from glottoscope.study.steering import Steer

_SET_BY_US = {
    **dict.fromkeys(("temperature", "seed"), "Put it beside `options`"),
    **dict.fromkeys(("max_tokens", "max_completion_tokens", "max_new_tokens"), "Use the study's `max_new_tokens`"),
    **dict.fromkeys(("messages", "prompt"), "Use `system`, `template` or `examples`"),
    **dict.fromkeys(("n", "stream"), "Each prompt gets one whole reply"),
    "model": "Put it under `endpoint`",
}


def _check_name(name: str) -> str:
    # A name is also a folder and a partition key.
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._+-]{0,99}", name):
        raise ValueError(
            f"{name[:100]!r} cannot be a model's name. Use up to 100 letters, digits and . _ + -, "
            "starting with a letter or digit; a hub id goes under `hub`"
        )
    return name


def _check_url(url: str) -> str:
    if not re.fullmatch(r"https?://[^/@?#\s]+(/[^?#\s]*)?", url):
        raise ValueError("write it as http(s)://host/v1, with no password or query; a key goes in `key_env`")
    return url.rstrip("/")


def _check_variable(name: str) -> str:
    # The value is not echoed: it may be the key itself.
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise ValueError("give the name of the environment variable that holds the key, not the key")
    return name


def _check_system(text: str) -> str:
    if found := {"prompt", "language"} & set(PLACEHOLDER.findall(text)):
        raise ValueError(f"{{{min(found)}}} is filled in only under `template`. Move that sentence there")
    return text


def _check_template(text: str) -> str:
    names = set(PLACEHOLDER.findall(text))
    if unknown := names - {"prompt", "language"}:
        raise ValueError(
            f"{{{min(unknown)[:40]}}} would be sent as it is. Only {{prompt}} and {{language}} are filled in"
        )
    if "prompt" not in names:
        raise ValueError("it must hold {prompt}, where each question goes")
    return text


def _check_options(options: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if what := next(credentials_in(options), None):
        raise ValueError(
            f"this holds {what}, and options are published with the results. Delete it. Put a key in an "
            "environment variable, and name that under `endpoint`, beside `url`, as in `key_env: MY_KEY`"
        )
    return options


class Endpoint(Settings):
    """An OpenAI-compatible server."""

    url: Annotated[str, AfterValidator(_check_url)]
    model: Text
    key_env: Annotated[str, AfterValidator(_check_variable)] | None = None
    concurrency: int = Field(default=4, ge=1, le=256)
    timeout: float = Field(default=180, gt=0, le=86_400)  # seconds until the first sign of life


class Example(Settings):
    prompt: Text
    response: Text


class InSeries(NamedTuple):
    """A checkpoint's place in its series."""

    series: str
    step: int
    known_as: str  # the name that it was measured under, which is another if the series was renamed


class Runnable(Settings):
    hub: Text | None = None
    revision: Text | None = None
    tokenizer: Text | None = None
    trust_remote_code: bool = False
    endpoint: Endpoint | None = None

    @property
    def source(self) -> str:
        """The folder or hub id of its weights, or of its tokenizer if that is all that it has."""
        return self.hub or self.tokenizer or ""

    def _require_one_of(self, *keys: str) -> Self:
        given = [key for key in keys if getattr(self, key) is not None and not (key == "tokenizer" and self.hub)]
        if len(given) != 1:
            raise ValueError(f"give exactly one of {', '.join(f'`{key}`' for key in keys)}")
        if given[0] not in ("hub", "tokenizer") and (self.tokenizer or self.trust_remote_code):
            raise ValueError("`tokenizer` and `trust_remote_code` go with `hub` only")
        if self.revision and given == ["answers"]:
            raise ValueError("`revision` goes with `hub` or `endpoint` only")
        return self


class Model(Runnable):
    name: Annotated[str, AfterValidator(_check_name)]
    answers: AnswerSources | None = None
    baseline: Text | None = None
    untrained: bool = False
    seed: int = Field(default=0, ge=0, lt=2**32)
    system: Annotated[Text, AfterValidator(_check_system)] | None = None
    template: Annotated[Text, AfterValidator(_check_template)] | None = None
    examples: tuple[Example, ...] = ()
    temperature: float = Field(default=0, ge=0, le=10)
    options: Annotated[dict[str, JsonValue], AfterValidator(_check_options)] = Field(default_factory=dict)
    steer: Steer | None = None
    tags: dict[str, bool | int | FiniteFloat | str | None] = Field(default_factory=dict)

    _checkpoint: InSeries | None = PrivateAttr(default=None)

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def is_series(self) -> bool:
        """Whether `hub` is a pattern, so that the entry stands for a model at each step."""
        return is_pattern(self.hub or "") and self._checkpoint is None

    @property
    def checkpoint(self) -> InSeries | None:
        return self._checkpoint

    def at_step(self, step: int, folder: str, known_as: str | None) -> "Model":
        """Returns one checkpoint of this series."""
        name = f"{self.name}-{step}"
        own = {"name": name, "hub": folder, "tags": {"step": step, "series": self.name} | self.tags}
        model = self.model_copy(update=own | {"baseline": None if self.baseline == name else self.baseline})
        model._checkpoint = InSeries(self.name, step, known_as or name)
        return model

    @property
    def conditions(self) -> Conditions:
        examples = tuple((example.prompt, example.response) for example in self.examples)
        # Greedy decoding has no use for a seed, though a server that ignores the temperature may.
        is_seeded = self.temperature > 0 if self.hub else "seed" in self.model_fields_set
        return Conditions(self.system, examples, self.temperature, self.seed if is_seeded else None, self.options)

    @property
    def condition_settings(self) -> dict[str, Any]:
        """Returns the settings that the study gives for how the model is asked."""
        steer = {"steer": self.steer.settings(self.seed)} if self.steer else {}
        return self.conditions.settings() | ({"template": self.template} if self.template else {}) | steer

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        return self._require_one_of("hub", "endpoint", "answers", "tokenizer")

    @model_validator(mode="after")
    def _can_be_a_series(self) -> Self:
        if self.is_series:
            Pattern.of(self.source)
            if taken := sorted(self.tags.keys() & {"step", "series"}):
                raise ValueError(f"the checkpoints of a pattern get the tag `{taken[0]}` by themselves. Remove it")
            if key := next((key for key in ("revision", "untrained") if getattr(self, key)), None):
                raise ValueError(f"`{key}` does not go with a pattern, which matches trained models in folders")
        return self

    @model_validator(mode="after")
    def _is_not_its_own_baseline(self) -> Self:
        if self.baseline == self.name:
            raise ValueError(f"{self.name} cannot be its own `baseline`. Name another model of the study, or remove it")
        return self

    @model_validator(mode="after")
    def _can_be_untrained(self) -> Self:
        if self.untrained and self.hub is None:
            raise ValueError("`untrained` goes with `hub` only")
        is_drawn = self.untrained or self.temperature or (self.steer and self.steer.is_random)
        if "seed" in self.model_fields_set and self.hub and not is_drawn:
            raise ValueError(
                "`seed` draws random weights or samples answers. Add `untrained: true`, a `temperature` or "
                "`steer: {toward: random}`, or remove it"
            )
        return self

    @model_validator(mode="after")
    def _can_be_asked_so(self) -> Self:
        if self.steer and self.hub is None:
            raise ValueError("`steer` changes a model's hidden state, so it goes with `hub` only")
        if self.answers and self.condition_settings:
            key = next(iter(self.condition_settings))
            raise ValueError(f"`{key}` says how to ask a model, and imported `answers` are not asked. Use `tags`")
        if self.tokenizer and not self.hub and self.condition_settings:
            key = next(iter(self.condition_settings))
            raise ValueError(f"`{key}` says how to ask a model, and a tokenizer alone is not asked. Add `hub`")
        if taken := sorted(self.options.keys() & _SET_BY_US.keys()):
            raise ValueError(f"`options` cannot set `{taken[0]}`. {_SET_BY_US[taken[0]]}")
        return self


class Judge(Runnable):
    min_exam_score: float = Field(default=0.85, ge=0, le=1)

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        return self._require_one_of("hub", "endpoint")
