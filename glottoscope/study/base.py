"""What every part of the study file is made of."""

from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from glottoscope.languages import find_language, tidy_code


class MistakeAt(ValueError):
    """A check of several keys raises this to name the one that is wrong, by the keys and positions that lead to it."""

    def __init__(self, place: tuple[str | int, ...], message: str) -> None:
        super().__init__(message)
        self.place = place


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _check_language(code: str) -> str:
    if find_language(code) is None:
        raise ValueError(f"{code[:40]!r} is not a language code. Use ISO 639 or BCP 47, such as en, deu or zh-TW")
    return tidy_code(code)


Languages = Annotated[tuple[Annotated[str, AfterValidator(_check_language)], ...], BeforeValidator(as_list)]
Text = Annotated[str, Field(min_length=1)]
Count = Annotated[int, Field(gt=0, le=1_000_000_000)]

# What other tools call our keys.
_OTHER_NAMES = {
    **dict.fromkeys(("random_init", "random_weights", "random"), "untrained"),
    **dict.fromkeys(("pretrained", "adapter", "peft"), "hub"),
    "system_prompt": "system",
    "api_key": "key_env",
    "base_url": "url",
    "extra_body": "options",
    "chat_template_kwargs": "options",
}


class Settings(BaseModel):
    # The input of an error is hidden because it may be a key.
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                names = {name: name for name in cls.model_fields}
                names |= {other: name for other, name in _OTHER_NAMES.items() if name in names}
                close = [names[found] for found in get_close_matches(str(key), names, n=1, cutoff=0.7)]
                advice = f"Did you mean `{close[0]}`?" if close else f"The keys are {', '.join(cls.model_fields)}"
                raise ValueError(f"unknown key `{str(key)[:40]}`. {advice}")
        return values
