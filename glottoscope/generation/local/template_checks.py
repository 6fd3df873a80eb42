"""Whether a chat template shows the model its conditions. Templates drop what they do not know, without a word."""

from dataclasses import replace
from inspect import signature
from typing import Any

from jinja2 import TemplateError

from glottoscope.conditions import Conditions
from glottoscope.errors import GlottoscopeError
from glottoscope.generation.local.chat import PROBE, render

_IN_THE_PROMPT = 'Put the text into the prompt instead, as in `template: "TEXT {prompt}"`.'
_FAILURES = (TemplateError, TypeError, ValueError)


def check_template(tokenizer: Any, conditions: Conditions) -> None:
    name = tokenizer.name_or_path
    if not tokenizer.chat_template:
        if conditions.options:
            raise GlottoscopeError(f"{name} has no chat template to read `options`. Remove them.")
        if conditions.system or conditions.examples:
            key = "system" if conditions.system else "examples"
            raise GlottoscopeError(f"{name} has no chat template, and so no place for `{key}`. {_IN_THE_PROMPT}")
        return
    _require_shown(tokenizer, Conditions(), "a user's message", "Mend that, or name another `tokenizer`.")
    if conditions.options:
        _check_options(tokenizer, conditions)
    # Stand-ins for the texts, which a template may trim or escape.
    examples = tuple((f"{PROBE}1{at:04}", f"{PROBE}2{at:04}") for at in range(len(conditions.examples)))
    if examples:
        _require_shown(tokenizer, replace(conditions, system=None, examples=examples), "`examples`", _IN_THE_PROMPT)
    if conditions.system:
        probe = replace(conditions, system=f"{PROBE}3", examples=examples)
        _require_shown(tokenizer, probe, "a system message (`system`)", _IN_THE_PROMPT)


def _require_shown(tokenizer: Any, conditions: Conditions, what: str, advice: str) -> None:
    place = f"The chat template of {tokenizer.name_or_path}"
    try:
        text = render(tokenizer, f"{PROBE}0", conditions)
    except _FAILURES as error:
        raise GlottoscopeError(f"{place} fails on {what}: {str(error).rstrip('.')}. {advice}") from None
    if any(message["content"] not in text for message in conditions.messages(f"{PROBE}0")):
        raise GlottoscopeError(f"{place} drops {what}. {advice}")


def _check_options(tokenizer: Any, conditions: Conditions) -> None:
    """An option is read if leaving it out, or another value of its type, gives another text."""

    def text_with(options: dict[str, Any]) -> str | None:
        try:
            return render(tokenizer, PROBE, replace(conditions, options=options))
        except _FAILURES:
            return None

    options = dict(conditions.options)
    reserved = {"messages", *signature(tokenizer.apply_chat_template).parameters} - {"tools", "documents"}
    if taken := sorted(reserved & set(options)):
        raise GlottoscopeError(f"`{taken[0]}` is not an argument of a chat template. Remove it from `options`.")
    text = text_with(options)
    if text is None:
        if text_with({}) is not None:
            _require_shown(tokenizer, Conditions(options=options), "`options`", "Check their values.")
        return  # the messages are at fault, and are checked next
    for name, value in options.items():
        variants = [options | {name: other} for other in _other_values(value)]
        variants.append({key: own for key, own in options.items() if key != name})
        if all(text_with(variant) == text for variant in variants):
            raise GlottoscopeError(
                f"The chat template of {tokenizer.name_or_path} ignores `{name}: {value!r}` under `options`. Check "
                "its spelling and type, or remove it: for `hub`, options are the template's arguments."
            )


def _other_values(value: Any) -> list[Any]:
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int | float):
        return [value + 1, 0, -1]
    return [PROBE] if isinstance(value, str) else []
