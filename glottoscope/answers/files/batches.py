"""The output of OpenAI's and vLLM's batch jobs, and their input, which has the prompts."""

from pathlib import Path
from typing import Any

from glottoscope.answers.files.rows import (
    Name,
    Row,
    as_written_by,
    refuse_other_settings,
    require_code,
    require_pattern,
)
from glottoscope.corpora.containers import cell_text
from glottoscope.corpora.json_files import json_records
from glottoscope.corpora.names import split_ids
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.study.data import Source


def is_request(record: dict[str, Any]) -> bool:
    is_output = "response" in record and not isinstance(record["response"], str)
    return "custom_id" in record and (is_output or "body" in record or record.keys() <= {"id", "custom_id", "error"})


def read_batches(paths: list[Path], source: Source, notes: Notes) -> list[Row]:
    """A failed request gives a row with no response, which a retry in another file can fill."""
    refuse_other_settings(source, ["pattern", "choices"], [], f"{paths[0]} is a batch file")
    requests = []
    for path in paths:
        for line, record in json_records(path):
            with as_written_by("a batch job", place := f"{path}, line {line}"):
                fields = _prompt(record["body"]) if "body" in record else _reply(record.get("response") or {})
                requests.append((path, place, cell_text(record["custom_id"]), fields))
    names = _names([(place, name) for _, place, name, _ in requests], source)
    rows = [
        Row(
            path,
            place,
            name.dataset,
            require_code(name.language, source, place, "or a `pattern`"),
            name.id or own,
            fields,
        )
        for (path, place, own, fields), name in zip(requests, names, strict=True)
    ]
    # Replies come in any order, which must not decide what `limit` keeps.
    return sorted(rows, key=lambda row: (len(row.id), row.id, row.code))


def _names(ids: list[tuple[str, str]], source: Source) -> list[Name]:
    if source.pattern:
        return [require_pattern(source.pattern, name, place) for place, name in ids]
    if split := split_ids([name for _, name in ids], source.language):
        return [Name(None, own.code, own.rest) for own in split]
    if source.language:
        return [Name()] * len(ids)
    raise GlottoscopeError(
        f"{ids[0][0]}: cannot tell the question and the language from custom_ids such as {ids[0][1][:80]!r}. Give the "
        'source a `pattern`, as in "request-{language}-{id}", or its `language`.'
    )


def _prompt(body: dict[str, Any]) -> dict[str, Any]:
    asked = body.get("messages") or body.get("input") or body["prompt"]
    said = asked if isinstance(asked, str) else [own["content"] for own in asked if own["role"] == "user"][-1]
    return {"prompt": _text(said).strip()}


def _reply(response: dict[str, Any]) -> dict[str, Any]:
    """Reads /v1/chat/completions, /v1/completions or /v1/responses. A failed or filtered request has no fields."""
    body = response.get("body")
    if not body or body.get("error") or cell_text(response.get("status_code", 200)) != "200":
        return {}
    if "output" in body:
        reason = (body.get("incomplete_details") or {}).get("reason")
        text = "".join(_text(item["content"]) for item in body["output"] if item["type"] == "message")
        is_truncated = reason == "max_output_tokens"
    else:
        choice = body["choices"][0]
        reason, message = choice.get("finish_reason"), choice.get("message") or {}
        text = _text(message.get("content") or message.get("refusal") or choice.get("text") or "")
        has_only_reasoning = not text.strip() and (message.get("reasoning_content") or message.get("reasoning"))
        is_truncated = reason == "length" or bool(has_only_reasoning)
    return {} if str(reason).startswith("content_filter") else {"response": text.encode(), "is_truncated": is_truncated}


def _text(content: Any) -> str:
    parts = [content] if isinstance(content, str) else [own.get("text") or own.get("refusal") or "" for own in content]
    return cell_text("".join(parts))
