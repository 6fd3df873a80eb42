"""The top level of the study file."""

import os
from collections import Counter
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


class Study(Settings):
    models: tuple[Model, ...] = Field(min_length=1, max_length=1000)
    data: Data = Data()
    languages: Annotated[Languages, Field(min_length=1)] | None = None
    limit: Annotated[Limits, BeforeValidator(_for_every_data_set)] = Limits()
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

    @property
    def path(self) -> Path:
        return self._path

    def locate(self, name: str) -> Path:
        """Returns the file or folder that a path in the study stands for."""
        # Path.expanduser raises where ~ starts no user's name, as in ~$answers.csv.
        return self.path.parent.joinpath(*map(os.path.expanduser, (self.relative_to, name)))

    def model(self, name: str) -> Model:
        for model in self.models:
            if model.name == name:
                return model
        names = ", ".join(model.name for model in self.models)
        raise GlottoscopeError(f"{self.path} has no model named {name!r}. Its models are {names}.")

    @model_validator(mode="after")
    def _has_distinct_names(self) -> Self:
        # Some file systems ignore case.
        name, count = Counter(model.name.lower() for model in self.models).most_common(1)[0]
        if count > 1:
            raise ValueError(f"two models are named {name}. Rename one")
        return self

    @model_validator(mode="after")
    def _names_its_own_models(self) -> Self:
        names = [model.name for model in self.models]
        named = [(("models", at, "baseline"), own.baseline) for at, own in enumerate(self.models) if own.baseline]
        named += [(("require", at, "models"), name) for at, own in enumerate(self.require) for name in own.models or ()]
        for place, name in named:
            if name not in names:
                close = get_close_matches(name, names, n=1)
                advice = f"Did you mean {close[0]}?" if close else f"Its models are {', '.join(names)}"
                raise MistakeAt(place, f"the study has no model named {name[:100]!r}. {advice}")
        return self
