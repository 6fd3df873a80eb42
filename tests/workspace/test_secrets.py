"""Credentials are refused under `options`, and a server's address is never published."""

from types import SimpleNamespace

import pytest
from pydantic import ValidationError

from glottoscope import GlottoscopeError, load_study
from glottoscope.planning.plan import Plan, Status
from glottoscope.study import Study
from glottoscope.study.credentials import without_credentials
from glottoscope.warehouse.record_lookups import LOOKUPS
from tests.answers.mock_server import completion, passing_judge
from tests.studies import write_csv, write_study
from tests.workspace.counting import make, project_in
from tests.workspace.leaks import KEY, TOKEN, TokenServer, leaks

NAMES = (
    "api_key apiKey APIKey api-key apikey API_KEY x-api-key openai_api_key key token access_token accessToken hf_token "
    "auth_token azure_ad_token aws_secret_access_key aws_access_key_id aws_session_token client_secret password passwd "
    "Authorization auth bearer cookie credentials Ocp-Apim-Subscription-Key private_key jwt"
)
SECRET = [
    *({name: KEY} for name in NAMES.split()),
    {"password": 123456789},
    {"extra_headers": {"X-Gate": KEY}},
    {"default_headers": [["X-Gate", KEY]]},
    {"extra_body": {"providers": [{"name": "a", "api_key": KEY}]}},
    {"user": f"Bearer {KEY}"},
    {"anything": [f"sk-{KEY}"]},
    {f"api_key:{KEY}": None},  # {api_key:KEY}, which YAML reads as one word
    {"config": f'{{"api_key": "{KEY}"}}'},
    {"extra": f"Authorization: Basic {KEY}"},
    {"api_base": f"https://localhost/{KEY}/v1"},
    {"proxy": f"http://me:{KEY}@localhost"},
]
INNOCENT = {
    **{"max_thinking_tokens": 9, "stop_token_ids": [1], "eos_token_id": 2, "min_tokens": 1, "top_k": 5},
    **{"skip_special_tokens": False, "add_bos_token": True, "stop_token": "END", "think_token": "<think>"},
    **{"prompt_cache_key": "study-1", "thinking": {"type": "enabled", "budget_tokens": 9}, "author": "me"},
    **{"num_pass": 2, "generation_config": '{"bos_token": "<s>"}', "$schema": "https://json-schema.org/schema"},
    **{"stop": ["token", "key"], "logit_bias": {"50256": -100}, "reasoning_effort": "low", "keep_alive": "5m"},
    "guided_json": {"properties": {"password": {"type": "string"}, "key": {"type": "string"}}, "required": ["key"]},
    "chat_template_kwargs": {"enable_thinking": False, "bos_token": "BOS"},
}


def served(name="m", url="http://localhost:1/v1", model="mock", **settings):
    return {"name": name, "endpoint": {"url": url, "model": model}} | settings


@pytest.mark.parametrize("options", SECRET, ids=lambda options: next(iter(options)))
def test_a_credential_under_options_is_refused_and_not_echoed(tmp_path, options):
    values = {"models": [served(options=options | {"top_p": 1})]}
    with pytest.raises(GlottoscopeError, match=r"line \d+: models\[0\]\.options: .*key_env") as from_file:
        load_study(write_study(tmp_path, **values))
    with pytest.raises(ValidationError, match="key_env") as from_pydantic:
        Study.model_validate(values)
    assert not any("123456789" in str(error.value) for error in (from_file, from_pydantic))
    assert "123456789" not in str(without_credentials(options))


def test_innocent_options_stay_allowed(tmp_path):
    assert load_study(write_study(tmp_path, models=[served(options=INNOCENT)])).models[0].options == INNOCENT
    assert without_credentials(INNOCENT | {"extra": {"api_key": KEY}}) == INNOCENT


def table(name, plan):
    [lookup] = (own for own in LOOKUPS if own.name == name)
    return lookup.rows(plan, None)


def test_no_stored_result_or_record_names_a_server(tmp_path, monkeypatch):
    monkeypatch.setenv("KEY", KEY)
    write_csv(tmp_path / "open.csv", ("id", "language", "prompt"), [("x", "es", "¿Es así?")])
    with (
        TokenServer(lambda _: completion("Sí, claro que es así.")) as server,
        TokenServer(passing_judge(lambda _: completion("Yes"))) as judge,
    ):
        models = [{"name": "m", "endpoint": {"url": server.url, "model": "mock", "key_env": "KEY"}}]
        asked = {"endpoint": {"url": judge.url, "model": "j", "key_env": "KEY"}}
        write_study(tmp_path, models=models, judge=asked, data={"questions": "open.csv"})
        make(tmp_path)
    plan = Plan(project_in(tmp_path))
    note = f"{server.url} and http://127.0.0.1:{judge.server_port} have no /{TOKEN}/v1/chat, says '127.0.0.1'."
    plan.statuses.append(Status("m", "answers", "not current", note))
    assert table("statuses", plan)[-1]["note"] == "the server and the server have no /chat, says 'the server'."
    (tmp_path / "records.txt").write_text(repr([table(own.name, plan) for own in LOOKUPS]))
    assert judge.requests and leaks([*tmp_path.rglob("*.parquet"), tmp_path / "records.txt"], server, judge) == []
    assert leaks([tmp_path / "study.yaml"]) != [] and TOKEN in server.url


def test_two_servers_with_one_name_for_their_models_are_not_taken_for_one(tmp_path):
    models = [
        served("a"),
        served("b", system="Be brief."),
        served("c", "http://localhost:2/v1"),
        served("d", model="x"),
    ]
    write_study(tmp_path, models=models)
    sources = [row["source"] for row in table("models", SimpleNamespace(project=project_in(tmp_path), errors={}))]
    assert sources == ["mock (server 1)", "mock (server 1)", "mock (server 2)", "x"]
