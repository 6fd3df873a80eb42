"""What a model says to one prompt, and how to read it."""

import re
from dataclasses import dataclass

from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes

REASONING_TAGS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "[THINK]": "[/THINK]",
    "<|inner_prefix|>": "<|inner_suffix|>",
    "<seed:think>": "</seed:think>",
    "<thought>": "</thought>",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|channel>thought": "<channel|>",
}
# These must outlast decoding where they are special tokens. Gemma 4's opening tag is a token and a word.
REASONING_TOKENS = frozenset({*REASONING_TAGS, *REASONING_TAGS.values(), "<|channel>"})
TOO_LONG = "prompt too long for the model's context"

_OPENING = "|".join(map(re.escape, REASONING_TAGS))
_CLOSING = "|".join(map(re.escape, REASONING_TAGS.values()))
_TAG = re.compile(f"({_OPENING})|{_CLOSING}")
_RESPONSE_MARK = re.compile(r"<\|(?:START|END)_RESPONSE\|>")  # Cohere's, around the answer

# gpt-oss writes its reasoning to the channel `analysis`, and its answer to `final`.
CHANNEL_TAGS = ("<|start|>", "<|channel|>", "<|message|>", "<|end|>")
_CHANNEL = re.compile(r"<\|channel\|>\s*(?:analysis|commentary|final)")
_FINAL = re.compile(r"<\|channel\|>\s*final.{0,60}?<\|message\|>(.*?)(?:<\|(?:end|return|start)\|>|\Z)", re.S)
# The same, from a decoder that dropped the tags as special tokens: "analysisThe user...assistantfinalRome."
_BARE_CHANNEL = re.compile(r"\s*analysis(?=[A-Z]|.*assistantfinal)", re.S)


@dataclass
class Reply:
    text: str = ""
    is_truncated: bool = False  # stopped by the token limit
    is_greedy: bool = True  # false where a server refused temperature 0
    left_out: str | None = None  # why the prompt has no reply
    is_final: bool = True  # false for a server's refusal, which is not saved; `text` is then the server's words
    max_reasoning_tokens: int | None = None  # the budget that it was given, if it needed one
    model: str | None = None  # as a server's reply names it

    def __post_init__(self) -> None:
        # JSON can carry half of a surrogate pair; UTF-8, and so Parquet, cannot.
        self.text = self.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def suits(self, max_reasoning_tokens: int) -> bool:
        """Says whether asking again with this budget would gain nothing: a larger one helps only a cut-off reply."""
        own = self.max_reasoning_tokens or 0
        is_complete = not self.is_truncated or not is_cut_off(self.text, True)
        return own == max_reasoning_tokens or (own < max_reasoning_tokens and is_complete)


def fail_if_most_are_refused(replies: list[Reply]) -> None:
    refused = [reply for reply in replies if not reply.is_final]
    if 2 * len(refused) > len(replies):
        raise GlottoscopeError(
            f"The server refused {len(refused)} of {len(replies)} prompts, as with: {refused[0].text}\n"
            "So few answers would not measure the model. Mend what it names: its filter, its context length or "
            "`max_new_tokens` (the source's under `questions` if it has one, or else the study's). "
            "The replies so far are saved."
        )


def note_sampling(replies: list[Reply], notes: Notes) -> None:
    if sampled := sum(not reply.is_greedy for reply in replies):
        notes.details["temperature"] = f"the server refused 0, so {sampled} replies use its default"


def without_reasoning(text: str) -> str:
    """Returns the answer proper. Reasoning that is never closed means that there is none."""
    return _answer(text) or ""


def has_reasoning(text: str) -> bool:
    return bool(_TAG.search(text) or _CHANNEL.search(text) or _BARE_CHANNEL.match(text))


def is_reasoning_open(text: str) -> bool:
    return _answer(text) is None


def is_cut_off(text: str, is_truncated: bool | None) -> bool:
    """Says whether the token limit came before any answer. An imported response has no `is_truncated`."""
    return is_reasoning_open(text) or (bool(is_truncated) and not without_reasoning(text))


def _answer(text: str) -> str | None:
    """Returns the answer, or None if the text ends inside its reasoning.

    A closing tag alone ends a block that the chat template opened.
    """
    if _CHANNEL.search(text):
        final = _FINAL.search(text)
        return final[1].strip() if final else None
    if _BARE_CHANNEL.match(text):
        _, has_final, answer = text.partition("assistantfinal")
        return answer.strip() if has_final else None
    parts: list[str] = []
    start, is_inside = 0, False
    for tag in _TAG.finditer(text):
        is_opening = tag[1] is not None
        if not is_inside and is_opening:
            parts.append(text[start : tag.start()])
        elif not is_inside:
            parts.clear()
        start, is_inside = tag.end(), is_opening
    return None if is_inside else _RESPONSE_MARK.sub("", " ".join([*parts, text[start:]])).strip()
