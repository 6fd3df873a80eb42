"""From a prompt to token ids, and from the generated ids to a response."""

import re
from datetime import datetime
from functools import partial
from typing import Any

from jinja2 import TemplateError

from glottoscope.conditions import PLAIN, Conditions
from glottoscope.errors import GlottoscopeError
from glottoscope.generation.replies import CHANNEL_TAGS, REASONING_TAGS, REASONING_TOKENS

# Some templates state today's date, which would change the answers daily. This is Llama 3.1's default.
TEMPLATE_DATE = datetime(2024, 7, 26)
PROBE = "7306291845"  # a text that no template holds, and that no filter changes
_TODAY = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")


def encode_prompt(tokenizer: Any, prompt: str, conditions: Conditions = PLAIN) -> list[int]:
    """Returns the ids of the conversation up to where the answer starts, or without a template of the prompt alone."""
    if not tokenizer.chat_template:
        return tokenizer.encode(prompt)
    try:
        text = render(tokenizer, prompt, conditions)
    except (TemplateError, TypeError) as error:
        raise GlottoscopeError(
            f"The chat template of {tokenizer.name_or_path} fails on a user's message: {error}. "
            "Mend the template in a local copy of the tokenizer."
        ) from None
    # The template writes its own BOS.
    return tokenizer.encode(text, add_special_tokens=False)


def render(tokenizer: Any, prompt: str, conditions: Conditions) -> str:
    """Returns the conversation as text. The template of a model that sees images may need each message in parts."""
    template = _TODAY.sub(_pinned_date, tokenizer.get_chat_template())
    apply = partial(
        tokenizer.apply_chat_template,
        add_generation_prompt=True,
        tokenize=False,
        chat_template=template,
        **conditions.options,
    )
    messages = conditions.messages(prompt)
    if PROBE not in apply([{"role": "user", "content": PROBE}]):
        return apply([own | {"content": [{"type": "text", "text": own["content"]}]} for own in messages])
    return apply(messages)


def _pinned_date(call: re.Match[str]) -> str:
    return call[1] + TEMPLATE_DATE.strftime(call[2]) + call[1]


def decode_response(tokenizer: Any, prompt_ids: list[int], new_ids: list[int]) -> str:
    """Returns the text without special tokens, but with the tags that show which part is reasoning."""
    tags = set(REASONING_TOKENS)
    added = tokenizer.added_tokens_decoder
    if any(token.content == "<|channel|>" for token in added.values()):
        tags.update(CHANNEL_TAGS)
    kept = [id_ for id_ in new_ids if id_ not in added or not added[id_].special or added[id_].content in tags]
    # Where the template opens the block, reasoning that is cut short would otherwise pass for an answer.
    prompt_end = tokenizer.decode(prompt_ids[-20:]).rstrip() if tokenizer.chat_template else ""
    opened = next((tag for tag in REASONING_TAGS if prompt_end.endswith(tag)), "")
    return opened + tokenizer.decode(kept)
