"""The study file: which models, which data, which settings."""

import re
from collections import Counter
from datetime import datetime
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from cronsim import CronSim, CronSimError
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationError,
    model_validator,
)

from glottoscope.answers.replies import MAX_REASONING_TOKENS
from glottoscope.corpora.text import read_lines
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language, tidy_code

MAX_STUDY_BYTES = 1024**2
PRESETS = Path(__file__).with_name("presets")


def _check_name(name: str) -> str:
    # A name is also a folder and a partition key.
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._+-]{0,99}", name):
        raise ValueError(
            f"{name[:100]!r} cannot be a model's name. Use up to 100 letters, digits and . _ + -, "
            "starting with a letter or digit; a hub id goes under `hub`"
        )
    return name


def _check_language(code: str) -> str:
    if find_language(code) is None:
        raise ValueError(f"{code[:40]!r} is not a language code. Use ISO 639 or BCP 47, such as en, deu or zh-TW")
    return tidy_code(code)


def _check_url(url: str) -> str:
    if not re.fullmatch(r"https?://[^/@?#\s]+(/[^?#\s]*)?", url):
        raise ValueError("write it as http(s)://host/v1, with no password or query; a key goes in `key_env`")
    return url.rstrip("/")


def _check_variable(name: str) -> str:
    # The value is not echoed: it may be the key itself.
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise ValueError("give the name of the environment variable that holds the key, not the key")
    return name


def _check_cron(text: str) -> str:
    try:
        CronSim(text, datetime.now())
    except CronSimError as error:
        raise ValueError(f"{error}. Write a cron expression of five fields, such as '0 2 * * *'") from None
    if len(text.split()) != 5:
        raise ValueError("write a cron expression of five fields, such as '0 2 * * *'")
    return text


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Text = Annotated[str, Field(min_length=1)]
Count = Annotated[int, Field(gt=0, le=1_000_000_000)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                close = get_close_matches(str(key), cls.model_fields, n=1)
                advice = f"Did you mean `{close[0]}`?" if close else f"The keys are {', '.join(cls.model_fields)}"
                raise ValueError(f"unknown key `{str(key)[:40]}`. {advice}")
        return values


class Endpoint(Settings):
    """An OpenAI-compatible server."""

    url: Annotated[str, AfterValidator(_check_url)]
    model: Text
    key_env: Annotated[str, AfterValidator(_check_variable)] | None = None
    concurrency: int = Field(default=4, ge=1, le=256)


class Runnable(Settings):
    hub: Text | None = None
    revision: Text | None = None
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
    answers: Annotated[tuple[Text, ...], BeforeValidator(_as_list), Field(min_length=1)] | None = None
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


class Data(Settings):
    """Each is a catalogue name, `starter`, or a path relative to the study file."""

    words: Text | None = None
    sentences: Text | None = None
    pos: Text | None = None
    treebanks: Text | None = None
    questions: Text | None = None
    facts: Text | None = None
    distances: Text | None = None
    wals: Text = "wals"


class Limits(Settings):
    words: Count | None = None
    sentences: Count | None = None
    pos: Count | None = None
    treebanks: Count | None = None
    questions: Count | None = None  # imported answers too
    facts: Count | None = None


def _for_every_data_set(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    if not str(value).isdecimal() or int(value) == 0:
        raise ValueError("give a whole number above 0, or one per data set, as in {sentences: 2000}")
    return dict.fromkeys(Limits.model_fields, value)


Languages = Annotated[tuple[Annotated[str, AfterValidator(_check_language)], ...], BeforeValidator(_as_list)]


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
    thresholds: Annotated[tuple[Count, ...], BeforeValidator(_as_list), Field(min_length=1)] = (20, 50, 100)
    sql: Text | None = None
    schedule: Annotated[str, AfterValidator(_check_cron)] = "0 2 * * *"

    _path: Path = PrivateAttr(default=Path("study.yaml"))

    @property
    def path(self) -> Path:
        return self._path

    def locate(self, name: str) -> Path:
        """A path as written in the study file."""
        return self.path.parent / Path(name).expanduser()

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


class _Loader(yaml.BaseLoader):
    """Reads every scalar as text, so that `no` stays Norwegian; pydantic converts numbers and booleans."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"`{key.value}` is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        node.value = [(key, value) for key, value in node.value if not _is_null(value)]
        return super().construct_mapping(node, deep)


def _is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and node.style is None and node.value in ("", "~", "null")


def load_study(path: str | Path | None = None) -> Study:
    """Reads and validates a study file; with no path, the starter study."""
    path = Path(path).absolute() if path else PRESETS / "starter.yaml"
    text = "".join(read_lines(path, MAX_STUDY_BYTES))
    try:
        study = Study.model_validate(yaml.load(text, _Loader) or {})
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise GlottoscopeError(f"{path}, line {line}: {error.problem}. Mend the YAML there.") from None
    except (yaml.YAMLError, RecursionError):
        raise GlottoscopeError(f"{path} is not a study file. `glottoscope init` writes an example.") from None
    except ValidationError as error:
        raise GlottoscopeError(_explain(path, text, error)) from None
    study._path = path
    return study


def _explain(path: Path, text: str, error: ValidationError) -> str:
    first = error.errors()[0]
    message = first["msg"].removeprefix("Value error, ")
    location = list(first["loc"])
    unknown = re.match(r"unknown key `(.*?)`", message)
    node = yaml.compose(text, _Loader)
    for step in [*location, *(unknown.groups() if unknown else ())]:
        if isinstance(node, yaml.MappingNode):
            node = next((value for key, value in node.value if key.value == step), node)
        elif isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
    if first["type"] == "missing":
        message = "this key is required"
    elif first["type"] == "model_type":
        message = "expected `key: value` pairs here. `glottoscope init` writes an example"
    where = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in location).lstrip(".")
    line = node.start_mark.line + 1 if node else 1
    return f"{path}, line {line}: {where + ': ' if where else ''}{message}{'' if message.endswith('?') else '.'}"
