"""The top level of the study file."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, model_validator

from glottoscope.conditions import MAX_REASONING_TOKENS
from glottoscope.errors import GlottoscopeError
from glottoscope.study.base import Count, Languages, MistakeAt, Settings, Text, as_list
from glottoscope.study.data import Data
from glottoscope.study.models import Judge, Model
from glottoscope.study.requirements import Requirement


def _check_cron(text: str) -> str:
    try:
        CronSim(text, datetime.now())
    except CronSimError as error:
        raise ValueError(f"{error}. Write a cron expression of five fields, such as '0 2 * * *'") from None
    if len(text.split()) != 5:
        raise ValueError("write a cron expression of five fields, such as '0 2 * * *'")
    return text


class Limits(Settings):
    words: Count | None = None
    sentences: Count | None = None
    texts: Count | None = None
    pos: Count | None = None
    treebanks: Count | None = None
    questions: Count | None = None  # imported answers too
    facts: Count | None = None
    ranked: Count | None = None


def _for_every_data_set(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    if not str(value).isdecimal() or int(value) == 0:
        raise ValueError("give a whole number above 0, or one per data set, as in {sentences: 2000}")
    return dict.fromkeys(Limits.model_fields, value)


def _one_or_more(value: Any) -> Any:
    return [value] if isinstance(value, dict) else value


def _repeated_name(models: Sequence[Model]) -> str | None:
    # Some file systems ignore case.
    name, count = Counter(model.name.lower() for model in models).most_common(1)[0]
    return name if count > 1 else None


class Study(Settings):
    models: tuple[Model, ...] = Field(min_length=1, max_length=1000)
    data: Data = Data()
    languages: Annotated[Languages, Field(min_length=1)] | None = None
    limit: Annotated[Limits, BeforeValidator(_for_every_data_set)] = Limits()
    analyses: Annotated[tuple[Text, ...], BeforeValidator(as_list), Field(min_length=1)] | None = None
    keep_vectors: bool = True
    dtype: Literal["auto", "float32", "bfloat16"] = "auto"
    identifier: Text = "cld2"
    judge: Judge | None = None
    max_new_tokens: Count = 256
    max_reasoning_tokens: Count = MAX_REASONING_TOKENS
    thresholds: Annotated[tuple[Count, ...], BeforeValidator(as_list), Field(min_length=1)] = (20, 50, 100)
    require: Annotated[tuple[Requirement, ...], BeforeValidator(_one_or_more), Field(max_length=1000)] = ()
    sql: Text | None = None
    relative_to: Text = "."  # the folder that the study's paths start from
    schedule: Annotated[str, AfterValidator(_check_cron)] = "0 2 * * *"

    _path: Path = PrivateAttr(default=Path("study.yaml"))
    _remarks: Sequence[str] = PrivateAttr(default=())
    _mistakes: Mapping[str, str] = PrivateAttr(default_factory=dict)

    @property
    def path(self) -> Path:
        return self._path

    @property
    def remarks(self) -> Sequence[str]:
        """What there is to say of the folders that a series' pattern matches and that are no models."""
        return self._remarks

    def with_checkpoints(self, models: Sequence[Model], remarks: Sequence[str], mistakes: Mapping[str, str]) -> Self:
        """Returns the study with these models, in which each series' checkpoints have taken its place."""
        study = self.model_copy(update={"models": tuple(models)})
        study._remarks, study._mistakes = remarks, mistakes
        return study

    def require_sound(self) -> None:
        """Raises for what turned out to be wrong once the checkpoints were known."""
        for mistake in self._mistakes.values():
            raise GlottoscopeError(mistake)
        if not self.models:
            raise GlottoscopeError(" ".join([f"{self.path} has no complete checkpoint yet.", *self.remarks]))
        if name := _repeated_name(self.models):
            raise GlottoscopeError(f"{self.path}: a checkpoint and another model are both named {name}. Rename one.")
        for model in self.models:
            if model.baseline and self.named(model.baseline, or_none=True) == []:
                raise GlottoscopeError(
                    f"{self.path}: the `baseline` of {model.name} is {model.baseline}, which is no checkpoint of its "
                    "series so far. Name one that is, or remove it."
                )

    def require_one_run(self, model: Model) -> None:
        """Raises if the model is a checkpoint of a series with a mistake, whose record must stay as it is."""
        if model.checkpoint and (mistake := self._mistakes.get(model.checkpoint.series)):
            raise GlottoscopeError(mistake)

    def locate(self, name: str) -> Path:
        """Returns the file or folder that a path in the study stands for."""
        # Path.expanduser raises where ~ starts no user's name, as in ~$answers.csv.
        return self.path.parent.joinpath(*map(os.path.expanduser, (self.relative_to, name)))

    def named(self, name: str, or_none: bool = False) -> list[Model]:
        """Returns the model of that name, or all the checkpoints of that series."""
        found = [own for own in self.models if name in (own.name, own.checkpoint and own.checkpoint.series)]
        if found or or_none:
            return found
        self.require_sound()
        raise self._unknown(name)

    def model(self, name: str) -> Model:
        for model in self.models:
            if model.name == name:
                return model
        raise self._unknown(name)

    def _unknown(self, name: str) -> GlottoscopeError:
        names = ", ".join(model.name for model in self.models)
        return GlottoscopeError(
            " ".join([f"{self.path} has no model named {name!r}. Its models are {names}.", *self.remarks])
        )

    @model_validator(mode="after")
    def _has_distinct_names(self) -> Self:
        if name := _repeated_name(self.models):
            raise ValueError(f"two models are named {name}. Rename one")
        return self

    @model_validator(mode="after")
    def _names_its_own_models(self) -> Self:
        names = [model.name for model in self.models]
        named = [(("models", at, "baseline"), own.baseline) for at, own in enumerate(self.models) if own.baseline]
        named += [(("require", at, "models"), name) for at, own in enumerate(self.require) for name in own.models or ()]
        series = [model.name for model in self.models if model.is_series]
        for place, name in named:
            if name in series and place[-1] == "baseline":
                raise MistakeAt(place, f"{name} is a series. Name one of its checkpoints, such as {name}-500")
            if name not in names and re.sub(r"-\d+$", "", name) not in series:
                close = get_close_matches(name, names, n=1)
                advice = f"Did you mean {close[0]}?" if close else f"Its models are {', '.join(names)}"
                raise MistakeAt(place, f"the study has no model named {name[:100]!r}. {advice}")
        return self
