"""Batch files, which follow OpenAI's and vLLM's schemas."""

import pytest

from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from tests.answers.studied import imported
from tests.saved import json_lines, write_files


def reply(name, body, status=200):
    response = {"status_code": status, "request_id": "r", "body": body}
    return {"id": "batch_req_1", "custom_id": name, "response": response, "error": None}


def chat(content, reason="stop", **more):
    return {
        "choices": [{"index": 0, "message": {"role": "assistant", "content": content, **more}, "finish_reason": reason}]
    }


@pytest.mark.parametrize(
    ("spelling", "settings"),
    [("{}-{}", {}), ("{1}:{0}", {}), ("run-{1}-{0}-v2", {"pattern": "run-{language}-{id}-*"})],
)
def test_batch_output_is_joined_by_custom_id(tmp_path, spelling, settings):
    said = {"type": "message", "content": [{"type": "output_text", "text": "东京"}]}
    name = spelling.format
    lines = [
        reply(name("q02", "zh-CN"), {"output": [{"type": "reasoning", "summary": []}, said], "error": None}),
        reply(name("q03", "de"), None, 400) | {"error": {"message": "Too long"}},
        reply(name("q02", "de"), chat(None, reasoning_content="Hmm")),
        reply(name("q04", "de"), {"error": {"message": "Bad request"}}, 400),
        reply(name("q05", "de"), chat(None, "content_filter")),
        {"id": "batch_req_2", "custom_id": name("q06", "de"), "response": None, "error": {"code": "batch_expired"}},
        reply(name("q01", "de"), chat("Madrid")),
        reply(name("q01", "en"), {"choices": [{"text": "It is", "finish_reason": "length"}]}),
    ]
    write_files(
        tmp_path,
        {"b/out.jsonl": json_lines(lines), "b/retry.jsonl": json_lines([reply(name("q03", "de"), chat("Rom"))])},
    )
    notes, columns = Notes(), "dataset question_id prompt_code response is_truncated"
    assert imported(tmp_path, {"path": "b", **settings}, columns, notes, data={"questions": "starter"}) == [
        ("starter", "q01", "de", "Madrid", False),
        ("starter", "q01", "en", "It is", True),
        ("starter", "q02", "de", "", True),
        ("starter", "q02", "zh", "东京", False),
        ("starter", "q03", "de", "Rom", False),
    ]
    assert notes.left_out["request that failed or was filtered"] == 3


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("de-418 de-419 es-419", [("de", "418"), ("de", "419"), ("es", "419")]),
        ("q1-ko-kr q1-es-la q1-hi-in", [("es-LA", "q1"), ("hi-IN", "q1"), ("ko-KR", "q1")]),
        ("fr_ca_1 fr_ca_2", [("fr-CA", "1"), ("fr-CA", "2")]),
    ],
)
def test_regions_in_custom_ids(tmp_path, names, expected):
    write_files(tmp_path, {"b.jsonl": json_lines(reply(name, chat("Rom")) for name in names.split())})
    assert imported(tmp_path, "b.jsonl", "prompt_code question_id") == expected


def test_ids_in_several_languages_keep_them_beside_the_sources(tmp_path):
    write_files(tmp_path, {"b.jsonl": json_lines(reply(name, chat("Rom")) for name in ("q1-de", "q1-en"))})
    assert imported(tmp_path, {"path": "b.jsonl", "language": "fr"}, "prompt_code") == [("de",), ("en",)]


def test_a_batchs_input_gives_the_prompts(tmp_path):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Wo?"}]
    request = {
        "custom_id": "request-1",
        "method": "POST",
        "url": "/v1/chat/completions",
        "body": {"messages": messages},
    }
    write_files(
        tmp_path, {"b/in.jsonl": json_lines([request]), "b/out.jsonl": json_lines([reply("request-1", chat("Da"))])}
    )
    assert imported(tmp_path, {"path": "b", "language": "de"}, "question_id prompt response") == [
        ("request-1", "Wo?", "Da")
    ]
    with pytest.raises(GlottoscopeError, match=r"custom_ids such as 'request-1'\. Give the source a `pattern`"):
        imported(tmp_path, "b", "response")
    with pytest.raises(GlottoscopeError, match="only prompts or failed requests"):
        imported(tmp_path, {"path": "b/in.jsonl", "language": "de"}, "response")
