"""Finds credentials among a model's `options`, which are published. A server's address counts as one."""

import re
from collections.abc import Iterator
from typing import Any

_SECRET_NAME = re.compile(
    r"(?:^|_)(api_?keys?|(?:access|secret|private|subscription)_?key|(?:access|api|auth|bearer)_?token|secrets?"
    r"|^pass$|pass(?:word|wd|phrase)|pwd|credentials?|o?auth(?:ori[sz]ation|entication)?|bearer|jwt"
    r"|cookies?|headers)(?:_|$)"
)
_HARMLESS_KEY = re.compile(r"(cache|idempotency|routing|reasoning|content|input|output|sort)_key$")
_HARMLESS_TOKEN = re.compile(r"(?:^|_)(bos|eos|eot|pad|unk|sep|cls|mask|stop|start|begin|end|special|per)_token$")
_MARK = re.compile(r"\s*(<.*>|\[.*\])?\s*")  # such as </think>
_SECRET_VALUE = re.compile(
    r"\b(Bearer \S{8}|(sk|gsk|xai|hf|nvapi|pplx|ghp)[-_](?=[\w-]*[\dA-Z])[\w-]{20}"
    r"|AIza[\w-]{30}|AKIA[A-Z\d]{16}|eyJ[\w-]{10,}\.eyJ)"
    r"|://[^/\s:@]+:[^/\s@]+@|[?&](api[-_]?key|key|token|sig)="
    r"|(?i:(api[-_]?key|access_token|authorization|password)[\"']?\s*[:=]\s*\S)"  # as in JSON that is given as text
)


def credentials_in(options: Any) -> Iterator[str]:
    """Yields what each credential is, in words that hold no part of it."""
    for name, value in _entries(options):
        if what := _credential(name, value):
            yield what
        else:
            yield from credentials_in(value if name != "properties" else _schemas(value))


def without_credentials(options: Any) -> Any:
    """Returns the options as they are once the user has deleted each credential, and whatever held nothing else."""
    if not any(credentials_in(options)):
        return options
    kept = [
        (name, rest)
        for name, value in _entries(options)
        if not _credential(name, value) and ((rest := without_credentials(value)) or rest == value)
    ]
    return dict(kept) if isinstance(options, dict) else [value for _, value in kept]


def _entries(options: Any) -> list[tuple[str, Any]]:
    if isinstance(options, dict):
        return list(options.items())
    return [("", value) for value in options] if isinstance(options, list) else []


def _schemas(properties: Any) -> Any:
    """A JSON schema for the reply may well name a field `key` or `password`."""
    return list(properties.values()) if isinstance(properties, dict) else properties


def _credential(name: str, value: Any) -> str | None:
    if _SECRET_VALUE.search(name) or (isinstance(value, str) and _SECRET_VALUE.search(value)):
        return "a text that looks like a key"
    if isinstance(value, bool):
        return None
    words = re.sub(r"[^a-z]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()).strip("_")
    if found := _SECRET_NAME.search(words):
        return f"a credential (`{found[1]}`)"
    if not isinstance(value, str) or _MARK.fullmatch(value):
        return None
    last = words.rpartition("_")[2]
    if last in ("url", "base", "endpoint", "host", "proxy") and "://" in value:
        return "a server's address"
    is_secret = last in ("key", "token") and not _HARMLESS_KEY.search(words) and not _HARMLESS_TOKEN.search(words)
    return f"a credential (`{last}`)" if is_secret else None
