"""What an OpenAI-compatible server's reply says: an answer, a refusal or an error."""

import json
import re
from typing import Any, NamedTuple

from glottoscope.generation.replies import TOO_LONG

FILTERED = "blocked by the server's content filter"
REFUSED = "refused by the server"
_CONTEXT_ERROR = re.compile(
    r"context[ _](length|size|window)|maximum model length|max[ _-]model[ _-]len|prompt is too long", re.I
)
_FILTER_ERROR = re.compile(r"content[_ ](filter|policy)|invalid_prompt|prohibited_content|was flagged", re.I)
_FILTER_FINISH = re.compile(r"content_filter|refusal|safety|sensitive|recitation|prohibited|blocklist", re.I)


class Completion(NamedTuple):
    text: str
    finish_reason: str | None
    has_reasoned: bool  # the server took reasoning out of the text: it sends it beside the text, or only counts it
    n_reasoning_tokens: int = 0  # 0 if the server does not count them
    model: str | None = None  # as the reply names it

    @property
    def is_filtered(self) -> bool:
        return bool(_FILTER_FINISH.match(self.finish_reason or ""))


def refusal_in(error: str) -> str | None:
    """Returns why the server turned the prompt away, if its error is of a known form."""
    return TOO_LONG if _CONTEXT_ERROR.search(error) else FILTERED if _FILTER_ERROR.search(error) else None


def read_completion(body: str) -> Completion | None:
    """Returns the completion in the body, or None if it holds none that has come to an end."""
    try:
        whole = json.loads(body)
        choice = whole["choices"][0]
        finish = choice.get("finish_reason")
        if (blocked := Completion("", finish, False)).is_filtered:
            return blocked
        message = choice["message"]
        text = message.get("content") or message.get("refusal") or ""
        if isinstance(text, list):
            text = "".join(part["text"] for part in text if part["type"] == "text")
        has_failed = whole.get("error") or choice.get("error") or finish in ("error", "abort")
        if not isinstance(text, str) or not (text or finish) or has_failed:
            return None
        n_reasoning, model = _count_reasoning(whole.get("usage") or {}), whole.get("model")
        name = model[:500] if model and isinstance(model, str) else None
        return Completion(text, finish, n_reasoning > 0 or _shows_reasoning(message), n_reasoning, name)
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def status_inside(body: str) -> int | None:
    """Returns the status of an error inside a 200, as OpenRouter sends them: its code, or else 502."""
    try:
        whole = json.loads(body)
        choice = (whole.get("choices") or [{}])[0]
        error = whole.get("error") or choice.get("error") or choice.get("finish_reason") in ("error", "abort")
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    code = str(error.get("code")) if isinstance(error, dict) else ""
    return (int(code) if re.fullmatch(r"[45][0-9]{2}", code) else 502) if error else None


def _count_reasoning(usage: dict[str, Any]) -> int:
    """Returns how many tokens went into reasoning. Gemini's show only in that the total exceeds its two parts."""
    named = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    counts: list[Any] = [usage.get(f"{part}_tokens") for part in ("total", "prompt", "completion")]
    hidden = counts[0] - sum(counts[1:]) if all(isinstance(count, int) for count in counts) else 0
    return max(named if isinstance(named, int) else 0, hidden)


def _shows_reasoning(message: dict[str, Any]) -> bool:
    parts = message["content"] if isinstance(message.get("content"), list) else []
    is_beside = any(message.get(name) for name in ("reasoning", "reasoning_content"))
    return is_beside or any(part["type"] == "thinking" for part in parts)
