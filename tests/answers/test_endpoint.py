import logging
import signal
import subprocess
import sys
import threading
import time
import traceback

import pyarrow.parquet as pq
import pytest

from glottoscope.answers.asking import generate
from glottoscope.conditions import PLAIN, Conditions
from glottoscope.errors import GlottoscopeError
from glottoscope.generation.replies import TOO_LONG
from glottoscope.generation.served import connection, in_flight, pacing
from glottoscope.generation.served.completions import FILTERED, REFUSED
from glottoscope.generation.served.endpoint import EndpointGenerator
from glottoscope.generation.served.keys import read_key
from glottoscope.notes import Notes
from tests.answers.mock_server import MockServer, Response, completion, echo, failure
from tests.answers.rows import questions

KEY = "sk-test/0123456789abcdef"
PROMPTS = [f"p{index}" for index in range(12)]
ANSWERS = [f"Answer to {prompt}" for prompt in PROMPTS]


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(pacing, "FIRST_WAIT_SECONDS", 0.01)


@pytest.fixture
def ask(server, journal, notes):
    def run(*prompts, notes=notes, conditions=PLAIN, **settings):
        generator = EndpointGenerator(server.endpoint(**settings), 7, conditions=conditions)
        return generate(generator, questions(*prompts), journal, notes)

    return run


def test_a_request_is_one_greedy_user_message(server, ask):
    assert ask("Hi", "Hi")["response"].to_pylist() == ["Answer to Hi"] * 2
    assert [request.body for request in server.requests] == [
        {"model": "mock", "messages": [{"role": "user", "content": "Hi"}], "max_tokens": 7, "temperature": 0}
    ]
    assert ask().num_rows == 0


def test_requests_run_side_by_side_up_to_the_limit_and_keep_their_order(server, ask):
    barrier, running, seen = threading.Barrier(3, timeout=10), [], []

    def respond(request):
        running.append(request.prompt)
        seen.append(len(running))
        time.sleep(0.01 * barrier.wait())
        running.remove(request.prompt)
        return echo(request)

    server.respond = respond
    assert ask(*PROMPTS, concurrency=3)["response"].to_pylist() == ANSWERS
    assert max(seen) == 3


def test_added_questions_and_another_concurrency_repeat_nothing(server, ask):
    ask(*PROMPTS[:5])
    assert ask(*PROMPTS, concurrency=1)["response"].to_pylist() == ANSWERS
    assert sorted(server.prompts) == sorted(PROMPTS)


def test_retry_after_is_honoured_and_a_dropped_connection_retried(server, ask):
    script = iter([None, failure(429, retry_after="0.3"), failure(503), completion("At last")])
    server.respond = lambda _: next(script)
    assert ask("Hi")["response"].to_pylist() == ["At last"]
    assert server.requests[2].time - server.requests[1].time >= 0.3


@pytest.mark.parametrize(
    "fault",
    [
        failure(500),
        failure(404),
        Response(b"<html>Sign in</html>"),
        Response({"error": {"message": "overloaded"}}),
        Response({"choices": []}),
        completion(None, None),
        completion("Half an ans", "abort"),
        completion(5),
    ],
)
def test_a_failing_request_stops_the_run_and_is_never_saved(server, ask, fault):
    server.respond = lambda request: fault if request.prompt == "p3" else echo(request)
    with pytest.raises(GlottoscopeError, match=server.url.removesuffix("/v1")):
        ask(*PROMPTS, concurrency=1)
    assert set(server.prompts) == set(PROMPTS[:4])
    server.respond, server.requests = echo, []
    assert ask(*PROMPTS, concurrency=1)["response"].to_pylist() == ANSWERS
    assert server.prompts == PROMPTS[3:]


def test_a_failure_keeps_what_is_arriving_but_waits_for_no_hanging_request(server, ask, monkeypatch):
    monkeypatch.setattr(in_flight, "GRACE_SECONDS", 1)
    script = {
        "bad": lambda: failure(401),
        "slow": lambda: time.sleep(0.1) or completion("Kept"),
        "hung": server.hang,
    }
    server.respond = lambda request: script[request.prompt]()
    with pytest.raises(GlottoscopeError, match="401"):
        ask(*script)
    assert ask("slow")["response"].to_pylist() == ["Kept"]
    assert server.prompts.count("slow") == 1


def test_slow_replies_in_flight_are_saved_when_another_request_fails(server, ask, caplog):
    server.respond = lambda request: failure(401) if request.prompt == "p0" else time.sleep(2.6) or echo(request)
    with pytest.raises(GlottoscopeError, match="401"):
        ask(*PROMPTS)
    assert ask(*PROMPTS[1:4])["response"].to_pylist() == ANSWERS[1:4]
    assert (len(server.requests), "Waiting to save the 3 in flight" in caplog.text) == (4, True)


def test_a_server_that_never_answers_is_named(server, ask, monkeypatch):
    monkeypatch.setattr(connection, "RETRIES", 0)
    server.respond = lambda _: None
    with pytest.raises(GlottoscopeError, match=r"(?s)gave no answer.*server is running"):
        ask("Hi")


def test_a_server_that_refuses_max_tokens_and_temperature(server, ask, notes):
    def respond(request):
        if "max_tokens" in request.body:
            return failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "temperature" in request.body:
            return failure(400, "Unsupported value: 'temperature' does not support 0 with this model.")
        return completion(str(request.body["max_completion_tokens"]))

    server.respond = respond
    assert ask("a", "b", concurrency=1)["response"].to_pylist() == ["7", "7"]
    assert server.prompts == ["a", "a", "a", "b"]
    again = Notes()
    ask("a", "b", notes=again)
    assert "2 replies" in notes.details["temperature"]
    assert again == notes


def test_odd_replies_are_saved_once_and_fit_parquet(server, ask, notes, tmp_path):
    script = {
        "null": (completion(None, "length", reasoning_content="Hmm"), "", True),
        "cut": (completion("<think>Hmm", "length"), "<think>Hmm", True),
        "empty": (completion(""), "", False),
        "refusal": (completion(None, refusal="I cannot."), "I cannot.", False),
        "parts": (completion([{"type": "thinking"}, {"type": "text", "text": "Hi"}]), "Hi", False),
        "bytes": (completion("a\0\ud83d 😀"), "a\0\ufffd 😀", False),
    }
    server.respond = lambda request: script[request.prompt][0]
    for _ in range(2):
        pq.write_table(ask(*script, concurrency=1), tmp_path / "table.parquet")
        rows = pq.read_table(tmp_path / "table.parquet").to_pylist()
        assert [(row["response"], row["is_truncated"]) for row in rows] == [x[1:] for x in script.values()]
    assert len(server.requests) == len(script) + 1, "the first is asked again, with the reasoning budget"
    assert notes.details["n_truncated"] == 2


REFUSALS = [
    (TOO_LONG, failure(400, "'max_completion_tokens' is too large. This model's maximum context length is 9.")),
    (TOO_LONG, Response({"error": {"code": 400, "message": "This endpoint's maximum context length is 9."}})),
    (FILTERED, completion(None, "content_filter")),
    (FILTERED, completion("Half an", "content_filter")),
    (FILTERED, Response({"choices": [{"index": 0, "finish_reason": "content_filter: PROHIBITED_CONTENT"}]})),
    (FILTERED, Response({"error": {"code": "invalid_prompt", "message": "Against our usage policy."}}, 400)),
    (FILTERED, Response({"error": {"code": 403, "message": "Your input was flagged for violence."}})),
    (REFUSED, failure(400, "Words that no server has used so far.")),
]


@pytest.mark.parametrize(("reason", "refusal"), REFUSALS)
def test_what_the_server_turns_away_is_left_out_and_asked_again(server, ask, notes, reason, refusal):
    server.respond = lambda request: refusal if request.prompt == "p1" else echo(request)
    assert ask(*PROMPTS[:3])["prompt"].to_pylist() == ["p0", "p2"]
    assert (notes.left_out, server.prompts.count("p1")) == ({reason: 1}, 1)
    assert len(ask(*PROMPTS[:3])) == 2, "that the only prompt left to ask is refused is no failure"
    server.respond = echo
    assert ask(*PROMPTS[:3])["response"].to_pylist() == ANSWERS[:3]


def test_when_most_prompts_are_refused_the_run_fails_with_the_servers_words(server, ask):
    server.respond = lambda request: echo(request) if request.prompt == "p0" else failure(400, "invalid_prompt: rude")
    with pytest.raises(GlottoscopeError, match=r"refused 2 of 3 prompts.*invalid_prompt: rude"):
        ask(*PROMPTS[:3])


def test_an_account_that_runs_dry_near_the_end_is_no_refusal(server, ask):
    server.respond = lambda request: echo(request) if len(server.requests) < 11 else failure(400, "Credit is too low.")
    with pytest.raises(GlottoscopeError, match="Credit is too low"):
        ask(*PROMPTS, concurrency=1)


def test_an_error_inside_a_200_is_tried_again(server, ask):
    errors = [{"error": {"code": 502, "message": "Busy"}}, {"choices": [{"finish_reason": "error", "message": {}}]}]
    script = iter([*map(Response, errors), completion("At last")])
    server.respond = lambda _: next(script)
    assert ask("Hi")["response"].to_pylist() == ["At last"]


def test_a_silent_server_is_said_to_be_waited_for_and_soon_given_up(server, ask, monkeypatch, caplog):
    monkeypatch.setattr(connection, "NOTICE_SECONDS", 0.1)
    server.respond = lambda _: server.hang()
    with pytest.raises(GlottoscopeError, match=r"(?s)has sent nothing in 0\.6 seconds.*`timeout`"):
        ask("Hi", timeout=0.6)
    assert f"Waiting for {server.url.removesuffix('/v1')}:" in caplog.text

    server.respond = lambda request: time.sleep(request.prompt == "slow") or echo(request)
    assert len(ask("quick", "slow", timeout=0.6)) == 2, "one that has answered before gets its time"


def test_conditions_reach_the_server_and_each_has_its_own_replies(server, ask, notes):
    settings = {
        "system": "Be brief.",
        "examples": (("Wie spät?", "Drei."),),
        "temperature": 0.7,
        "seed": 1,
        "options": {"top_p": 0.5, "chat_template_kwargs": {"enable_thinking": False}},
    }
    ask("Hi", conditions=Conditions(**settings))
    turns = [("system", "Be brief."), ("user", "Wie spät?"), ("assistant", "Drei."), ("user", "Hi")]
    messages = [{"role": role, "content": text} for role, text in turns]
    fields = {"max_tokens": 7, "temperature": 0.7, "seed": 1, **settings["options"]}
    assert server.requests[0].body == {"model": "mock", "messages": messages, **fields}
    for _ in range(2):
        for name, value in settings.items():
            ask("Hi", conditions=Conditions(**{name: value}))
    assert len(server.requests) == 1 + len(settings)


def test_a_temperature_that_the_study_chose_is_never_dropped(server, ask):
    server.respond = lambda request: failure(400, "No temperature.") if "temperature" in request.body else echo(request)
    with pytest.raises(GlottoscopeError, match="No temperature"):
        ask("Hi", conditions=Conditions(temperature=0.7))


@pytest.mark.parametrize("pasted", ["hf_AbCdEfGhIjKlMnOpQrStUv", "AIzaSyA1b2C3d4E5", "AKIAIOSFODNN7EXAMPLE", "a" * 32])
def test_a_key_pasted_into_key_env_is_not_shown(server, pasted):
    with pytest.raises(GlottoscopeError, match="If that is the key itself") as caught:
        read_key(server.endpoint(key_env=pasted))
    assert pasted[:6] not in str(caught.value)


@pytest.mark.parametrize("key_env", [None, "MY_KEY"])
def test_only_the_named_key_is_sent(server, ask, monkeypatch, key_env):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Api-Key: ambient\nauthorization: Bearer ambient")
    monkeypatch.setenv("MY_KEY", f"{KEY}\n")
    ask("Hi", key_env=key_env)
    [request] = server.requests
    assert "ambient" not in str(request.headers)
    assert request.headers.get("authorization") == (key_env and f"Bearer {KEY}")


def test_an_echoed_key_goes_nowhere(server, ask, journal, notes, monkeypatch, caplog, capfd):
    monkeypatch.setenv("MY_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    escaped = KEY.replace("/", "\\/").replace("-", "\\u002D")
    server.respond = lambda _: completion(f"Your key is {KEY}")
    seen = [str(ask("Hi", key_env="MY_KEY").to_pylist()), journal.path.read_text()]
    for status in (401, 200):
        fault = Response(f'"{escaped} {"." * 280} {KEY}"'.encode(), status, {"X-Request-Id": KEY}, KEY)
        server.respond = lambda _, fault=fault: fault
        with pytest.raises(GlottoscopeError, match=r"\[key\]") as caught:
            ask("Again", key_env="MY_KEY")
        assert caught.value.__context__ is None
        seen += traceback.format_exception(caught.value)
    everything = " ".join([*seen, caplog.text, str(notes), *capfd.readouterr()])
    assert KEY[:7] not in everything and KEY[-10:] not in everything


@pytest.mark.parametrize("status", [404, 429, 500, 200])
def test_a_token_in_the_urls_path_is_shown_nowhere(journal, notes, caplog, status):
    caplog.set_level(logging.DEBUG)
    said = "Cannot POST /t/Zq81%2BxT0k/v1/chat/completions: unknown token Zq81+xT0k"
    script = iter([failure(status, said), *[failure(status if status != 429 else 401, said)] * 9])
    with MockServer(lambda _: next(script), "/t/Zq81%2BxT0k/v1") as server, pytest.raises(GlottoscopeError) as caught:
        generate(EndpointGenerator(server.endpoint(), 7), questions("Hi"), journal, notes)
    assert str(caught.value).startswith(f"http://127.0.0.1:{server.server_port} (model mock)")
    assert "Cannot POST [path]/v1/chat/completions: unknown token [path]" in str(caught.value)
    assert "Zq81" not in " ".join([*traceback.format_exception(caught.value), caplog.text, str(notes)])


def test_a_stand_in_key_is_not_cut_out_of_answers(ask, monkeypatch):
    monkeypatch.setenv("MY_KEY", "ollama")
    assert ask("ollama", key_env="MY_KEY")["response"].to_pylist() == ["Answer to ollama"]


@pytest.mark.parametrize("value", [None, " ", "secret\nvalue", "secret”"])
def test_a_missing_or_mangled_key_is_an_error_before_any_request(server, monkeypatch, value):
    monkeypatch.delenv("MY_KEY", raising=False)
    if value:
        monkeypatch.setenv("MY_KEY", value)
    read_key(server.endpoint())
    with pytest.raises(GlottoscopeError, match="MY_KEY") as caught:
        read_key(server.endpoint(key_env="MY_KEY"))
    assert "secret" not in str(caught.value)


RUN = """
import signal, sys
from pathlib import Path
import glottoscope.answers.language.identification, glottoscope.answers.grading.verdicts
from glottoscope.generation.served.endpoint import EndpointGenerator
from glottoscope.answers.asking import generate
from glottoscope.generation.journal import Journal
from glottoscope.notes import Notes
from glottoscope.study import Endpoint
from tests.answers.rows import questions

assert not {"torch", "transformers", "openai", "fasttext", "pycld2"} & set(sys.modules)
signal.signal(signal.SIGINT, signal.default_int_handler)
url, path, *prompts = sys.argv[1:]
generator = EndpointGenerator(Endpoint(url=url, model="mock", concurrency=2), 7)
generate(generator, questions(*prompts), Journal(Path(path), "model"), Notes())
"""


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_ends_at_once_and_the_next_repeats_nothing(server, ask, journal, stop, pytestconfig):
    server.respond = lambda request: echo(request) if request.prompt in PROMPTS[:5] else server.hang()
    command = [sys.executable, "-c", RUN, server.url, str(journal.path), *PROMPTS]
    with subprocess.Popen(command, cwd=pytestconfig.rootpath) as process:
        try:
            while len(server.requests) < 7:
                assert process.poll() is None
                time.sleep(0.02)
            process.send_signal(stop)
            assert process.wait(timeout=20) == -stop
        finally:
            process.kill()
    server.respond, server.requests = echo, []
    assert ask(*PROMPTS)["response"].to_pylist() == ANSWERS
    assert sorted(server.prompts) == sorted(PROMPTS[5:])
