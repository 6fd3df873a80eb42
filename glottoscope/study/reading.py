"""Reads a study from YAML, with errors that name the line."""

import json
import re
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from glottoscope.errors import GlottoscopeError
from glottoscope.study.base import MistakeAt
from glottoscope.study.study import Study
from glottoscope.text_files import read_lines

MAX_STUDY_BYTES = 1024**2
PRESETS = Path(__file__).parents[1] / "presets"


class _Loader(yaml.BaseLoader):
    """Reads every scalar as text, so that `no` stays Norwegian; pydantic converts numbers and booleans."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"`{key.value}` is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        node = yaml.MappingNode(node.tag, [(key, value) for key, value in node.value if not _is_null(value)])
        values = super().construct_mapping(node, deep)
        typed = {key.value: _typed(value, key.value) for key, value in node.value if key.value in ("options", "tags")}
        return values | typed


def _typed(node: yaml.Node, under: str) -> Any:
    """Reads numbers and booleans as JSON writes them. `no` may be Norwegian, but as text it switches an option on."""
    if isinstance(node, yaml.MappingNode):
        return {str(key.value): _typed(value, under) for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        return [_typed(value, under) for value in node.value]
    assert isinstance(node, yaml.ScalarNode)
    if node.style is not None:
        return node.value
    if under == "options" and node.value.lower() in ("yes", "no", "on", "off"):
        problem = f"`{node.value}` is ambiguous under `options`: write true or false, or put it in quotes"
        raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
    if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d{1,2})?|true|false", node.value, re.I | re.A):
        return json.loads(node.value.lower())
    if re.fullmatch(r"-?\.\d+", node.value, re.A):
        return float(node.value)
    return None if _is_null(node) else node.value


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
    cause = first.get("ctx", {}).get("error")
    location = [*first["loc"], *(cause.place if isinstance(cause, MistakeAt) else ())]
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
