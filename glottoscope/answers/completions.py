"""What an OpenAI-compatible server's reply says: an answer, a refusal or an error."""

import json
import re
from typing import Any, NamedTuple

from glottoscope.answers.replies import TOO_LONG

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

    @property
    def is_filtered(self) -> bool:
        return bool(_FILTER_FINISH.match(self.finish_reason or ""))


def refusal_in(error: str) -> str | None:
    """Why the server turned the prompt away, if its error is of a known form."""
    return TOO_LONG if _CONTEXT_ERROR.search(error) else FILTERED if _FILTER_ERROR.search(error) else None


def read_completion(body: str) -> Completion | None:
    """None if the body holds none that has come to an end."""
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
        is_whole = isinstance(text, str) and (text or finish) and not has_failed
        return Completion(text, finish, _reports_reasoning(whole, message)) if is_whole else None
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def status_inside(body: str) -> int | None:
    """The status that an error inside a 200 stands for, as OpenRouter sends them: its code, or else 502."""
    try:
        whole = json.loads(body)
        choice = (whole.get("choices") or [{}])[0]
        error = whole.get("error") or choice.get("error") or choice.get("finish_reason") in ("error", "abort")
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    code = str(error.get("code")) if isinstance(error, dict) else ""
    return (int(code) if re.fullmatch(r"[45][0-9]{2}", code) else 502) if error else None


def _reports_reasoning(whole: dict[str, Any], message: dict[str, Any]) -> bool:
    parts = message["content"] if isinstance(message.get("content"), list) else []
    counts = (whole.get("usage") or {}).get("completion_tokens_details") or {}
    is_beside = any(message.get(name) for name in ("reasoning", "reasoning_content"))
    return is_beside or bool(counts.get("reasoning_tokens")) or any(part["type"] == "thinking" for part in parts)
