"""A server's key: read from the variable that the study names, and shown nowhere."""

import os
import re
from typing import TYPE_CHECKING

from glottoscope.errors import GlottoscopeError

if TYPE_CHECKING:
    from glottoscope.study import Endpoint

# Short words in capitals, such as OPENAI_API_KEY or KEY2. Anything else under `key_env` may be the key itself.
_SURELY_A_NAME = re.compile(r"[A-Z]{1,12}\d{0,2}(_([A-Z]{1,12}\d{0,2}|\d{1,2}))*")


def read_key(endpoint: "Endpoint") -> str | None:
    """Raises if the study names a variable that holds no usable key."""
    if endpoint.key_env is None:
        return None
    key = os.environ.get(endpoint.key_env, "").strip()
    if re.fullmatch(r"[ -~]+", key):
        return key
    if endpoint.key_env not in os.environ and not _SURELY_A_NAME.fullmatch(endpoint.key_env):
        raise GlottoscopeError(
            f"No environment variable has the name that `key_env` gives for {endpoint.url}. If that is the key itself, "
            "put it in a variable, such as MY_KEY, and write `key_env: MY_KEY`."
        )
    problem = "holds a line break or a character that no key has" if key else "is not set"
    raise GlottoscopeError(
        f"The environment variable {endpoint.key_env} {problem}. "
        f"Set it to the key for {endpoint.url}, or remove `key_env` if the server needs none."
    )


def hide_key(text: str, key: str | None) -> str:
    if not key:
        return text
    # Inside JSON, any character can be escaped.
    spellings = (rf"(?:\\?{re.escape(letter)}|(?i:\\u{ord(letter):04x}))" for letter in key)
    return re.sub("".join(spellings), "[key]", text)
