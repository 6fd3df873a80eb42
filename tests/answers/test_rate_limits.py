"""A server's rate limit is waited for, on a clock that only waiting moves. A spent quota is not."""

import threading
import time
from email.utils import formatdate
from itertools import count, pairwise

import pytest

from glottoscope.errors import GlottoscopeError
from glottoscope.generation.served import pacing
from glottoscope.generation.served.endpoint import EndpointGenerator
from tests.answers.mock_server import Response, echo, failure

OVER_QUOTA = "You exceeded your current quota, please check your plan and billing details."


def gemini(quota, delay):
    details = [{"violations": [{"quotaId": f"GenerateRequests{quota}PerProjectPerModel"}]}, {"retryDelay": delay}]
    return Response([{"error": {"code": 429, "message": OVER_QUOTA, "details": details}}], 429)


@pytest.fixture
def waits(monkeypatch):
    found = []
    monkeypatch.setattr(pacing, "monotonic", lambda: sum(found))
    monkeypatch.setattr(pacing.Pace, "sleep", lambda _, seconds: found.append(seconds + 1e-9))
    return found


def ask(server, n_prompts=1, concurrency=1):
    return dict(EndpointGenerator(server.endpoint(concurrency=concurrency), 7).answer([*map(str, range(n_prompts))]))


@pytest.mark.parametrize(
    ("limit", "seconds"),
    [
        (failure(429, retry_after="150"), 150),
        (gemini("PerMinute", "37.5s"), 37.5),
        (Response({"error": {"code": 429, "message": "Rate limit"}}, 200, {"Retry-After": "90"}), 90),
    ],
)
def test_the_wait_that_is_asked_for_is_kept_and_told(server, waits, caplog, limit, seconds):
    server.respond = lambda request: limit if sum(waits) < seconds else echo(request)
    assert ask(server)["0"].text == "Answer to 0"
    assert (waits, len(server.requests)) == ([pytest.approx(seconds)], 2)
    assert f"waiting {seconds} seconds" in caplog.text


@pytest.mark.parametrize(
    ("header", "seconds"), [("2.5", 2.5), ("", None), ("soon", None), ("nan", None), ("-1", None), (formatdate(0), 0)]
)
def test_what_retry_after_can_hold(header, seconds):
    assert pacing.wait_asked_for({"retry-after": header}, "") == seconds
    assert pacing.wait_asked_for({"retry-after": formatdate(time.time() + 99, usegmt=True)}, "") == pytest.approx(
        99, 0.1
    )


@pytest.mark.parametrize("headers", [{}, {"Retry-After": "1"}])
def test_a_limit_per_minute_is_outlasted_and_used_nearly_in_full(server, waits, headers):
    minutes = []

    def respond(request):
        if minutes.count(sum(waits) // 60) == 10:
            return Response({"error": {"message": "Resource has been exhausted (e.g. check quota)."}}, 429, headers)
        minutes.append(sum(waits) // 60)
        return echo(request)

    server.respond = respond
    assert len(ask(server, 40)) == 40
    assert 180 <= sum(waits) < 240


@pytest.mark.parametrize(
    "spent",
    [
        Response({"error": {"message": OVER_QUOTA, "code": "insufficient_quota"}}, 429),
        Response({"error": {"message": OVER_QUOTA}}, 429),
        gemini("PerDay", "12s"),
        failure(429, "Request too large for the model on tokens per min."),
        failure(429, retry_after="7200"),
    ],
)
def test_a_spent_quota_fails_at_once(server, waits, spent):
    server.respond = lambda _: spent
    with pytest.raises(GlottoscopeError, match="answered 429"):
        ask(server)
    assert (waits, len(server.requests)) == ([], 1)


def test_a_limit_that_never_lifts_is_given_up_after_some_minutes(server, waits):
    server.respond = lambda _: failure(429)
    with pytest.raises(GlottoscopeError, match="10 waits in a row"):
        ask(server)
    assert 240 < sum(waits) < 300


def test_each_limit_spaces_the_requests_more_and_replies_ease_that(waits):
    pace, gaps = pacing.Pace(), []
    for _ in range(2):
        pace.slow_down(pace.take_turn(), 50)
        turns = [(pace.take_turn(), pace.speed_up())[0] for _ in range(5)]
        gaps.append([later - earlier for earlier, later in pairwise(turns)])
    assert 0 < gaps[0][-1] < gaps[0][0] < gaps[1][-1]


def test_one_threads_limit_holds_back_the_others(server):
    barrier, numbers, limited_at = threading.Barrier(3, timeout=10), count(), []

    def respond(request):
        if next(numbers) < 3:
            if barrier.wait() == 0:
                limited_at.append(time.monotonic())
                return failure(429, retry_after="1")
            time.sleep(0.5)
        return echo(request)

    server.respond = respond
    assert len(ask(server, 6, concurrency=3)) == 6
    assert min(request.time for request in server.requests[3:]) >= limited_at[0] + 1


def test_a_failure_ends_the_waits_of_other_threads(server):
    barrier, began = threading.Barrier(2, timeout=10), time.monotonic()
    server.respond = lambda _: failure(429, retry_after="150") if barrier.wait() else time.sleep(0.1) or failure(401)
    with pytest.raises(GlottoscopeError, match="401"):
        ask(server, 2, concurrency=2)
    assert time.monotonic() - began < 20
