"""The study's models and its judge."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from glottoscope.study.base import Settings, Text
from glottoscope.study.data import AnswerSources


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


class Endpoint(Settings):
    """An OpenAI-compatible server."""

    url: Annotated[str, AfterValidator(_check_url)]
    model: Text
    key_env: Annotated[str, AfterValidator(_check_variable)] | None = None
    concurrency: int = Field(default=4, ge=1, le=256)


class Runnable(Settings):
    hub: Text | None = None
    revision: Text | None = None
    tokenizer: Text | None = None
    trust_remote_code: bool = False
    endpoint: Endpoint | None = None

    def _require_one_of(self, *keys: str) -> Self:
        if sum(getattr(self, key) is not None for key in keys) != 1:
            raise ValueError(f"give exactly one of {', '.join(f'`{key}`' for key in keys)}")
        if self.hub is None and (self.revision or self.trust_remote_code):
            raise ValueError("`revision` and `trust_remote_code` go with `hub` only")
        return self


class Model(Runnable):
    name: Annotated[str, AfterValidator(_check_name)]
    answers: AnswerSources | None = None
    untrained: bool = False
    seed: int = Field(default=0, ge=0, lt=2**32)

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        return self._require_one_of("hub", "endpoint", "answers")

    @model_validator(mode="after")
    def _can_be_untrained(self) -> Self:
        if self.untrained and self.hub is None:
            raise ValueError("`untrained` goes with `hub` only")
        if "seed" in self.model_fields_set and not self.untrained:
            raise ValueError("`seed` draws the weights of an untrained model. Add `untrained: true`, or remove it")
        return self


class Judge(Runnable):
    min_exam_score: float = Field(default=0.85, ge=0, le=1)

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        return self._require_one_of("hub", "endpoint")
