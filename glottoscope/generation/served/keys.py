"""A server's secrets: its key, which is read from the variable that the study names, and the path of its URL."""

import os
import re
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from glottoscope.errors import GlottoscopeError

if TYPE_CHECKING:
    from glottoscope.study import Endpoint

# Short words in capitals, such as OPENAI_API_KEY or KEY2. Anything else under `key_env` may be the key itself.
_SURELY_A_NAME = re.compile(r"[A-Z]{1,12}\d{0,2}(_([A-Z]{1,12}\d{0,2}|\d{1,2}))*")
_ADDRESS = re.compile(
    r"\w+://[^/\s]+|\b\d{1,3}(\.\d{1,3}){3}\b(:\d+)?|[\w.-]+:\d{4,5}(?=/)|([\w.-]+\.[a-z]{2,}|localhost):\d{2,5}\b"
)


def read_key(endpoint: "Endpoint") -> str | None:
    """Returns the key, or raises if the study names a variable that holds no usable key."""
    if endpoint.key_env is None:
        return None
    key = os.environ.get(endpoint.key_env, "").strip()
    if re.fullmatch(r"[ -~]+", key):
        return key
    if endpoint.key_env not in os.environ and not _SURELY_A_NAME.fullmatch(endpoint.key_env):
        raise GlottoscopeError(
            f"No environment variable has the name that `key_env` gives for {endpoint.model}. If that is the key "
            "itself, put it in a variable, such as MY_KEY, and write `key_env: MY_KEY`."
        )
    problem = "holds a line break or a character that no key has" if key else "is not set"
    raise GlottoscopeError(
        f"The environment variable {endpoint.key_env} {problem}. "
        f"Set it to the key for {endpoint.model}, or remove `key_env` if the server needs none."
    )


def could_be_secret(text: str) -> bool:
    return len(text) >= (16 if text.isalpha() else 6)


def address_of(endpoint: "Endpoint") -> str:
    """Returns the scheme, host and port, which the terminal may show. The URL's path may hold a token."""
    url = urlsplit(endpoint.url)
    return f"{url.scheme}://{url.netloc}"


def hide_path(text: str, endpoint: "Endpoint") -> str:
    """Takes the URL's path, apart from a last /v1, and each part of it that could be a token out of the text."""
    path = urlsplit(endpoint.url).path.removesuffix("/v1")
    for spelling in (path, unquote(path)):
        for secret in (spelling, *filter(could_be_secret, spelling.split("/"))):
            # Azure's URLs hold the model's name, which is no secret.
            text = text if secret in endpoint.model else hide_key(text, secret, "[path]")
    return text


def hide_address(name: str, endpoint: "Endpoint") -> str:
    """Takes this server's address, and any other, out of the name that a reply gives its model."""
    name, host = _ADDRESS.sub("[address]", hide_path(name, endpoint)), urlsplit(endpoint.url).hostname or ""
    return name.replace(host, "[address]") if "." in host else name


def hide_key(text: str, key: str | None, stand_in: str = "[key]") -> str:
    if not key:
        return text
    # Inside JSON, any character can be escaped.
    spellings = (rf"(?:\\?{re.escape(letter)}|(?i:\\u{ord(letter):04x}))" for letter in key)
    return re.sub("".join(spellings), stand_in, text)
