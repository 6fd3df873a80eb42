"""Answers from an OpenAI-compatible server."""

import logging
import os
from collections.abc import Iterator
from dataclasses import replace
from time import sleep
from typing import TYPE_CHECKING, Any, cast

from glottoscope.answers.completions import FILTERED, REFUSED, read_completion, refusal_in, status_inside
from glottoscope.answers.conditions import PLAIN, Conditions
from glottoscope.answers.in_flight import concurrently
from glottoscope.answers.keys import hide_key, read_key
from glottoscope.answers.replies import MAX_REASONING_TOKENS, TOO_LONG, Reply, has_reasoning, is_cut_off
from glottoscope.errors import GlottoscopeError
from glottoscope.progress import progress

if TYPE_CHECKING:
    from glottoscope.study import Endpoint

RETRIES = 4  # after as long as Retry-After says, or else 0.5, 1, 2 and 4 seconds
FIRST_RETRY_SECONDS = 0.5
NOTICE_SECONDS = 15  # of silence, after which the user is told; then at four times as much, and so on
_TURNED_AWAY = (400, 403, 413, 422, 451)
_HARMLESS_PROMPT = "Reply with one word: hello."
_NO_ANSWER_YET = "Could not finish the message because max_tokens"  # OpenAI's words
_ADVICE = {
    400: "Check the model's `options`, `temperature` and `system`, and the server's log",
    401: "Check `key_env` and the key that it names",
    403: "Check that the key may use this model",
    404: "Check `model`, and `url`, which usually ends in /v1",
    429: "Lower `concurrency` or wait, and run again",
}


class EndpointGenerator:
    def __init__(
        self,
        endpoint: "Endpoint",
        max_new_tokens: int,
        max_reasoning_tokens: int = MAX_REASONING_TOKENS,
        conditions: Conditions = PLAIN,
        label: str = "Generating",
    ) -> None:
        self.endpoint = endpoint
        self.max_new_tokens = max_new_tokens
        self.max_reasoning_tokens = max_reasoning_tokens
        self.conditions = conditions
        self.label = label

    def settings(self, max_new_tokens: int | None = None) -> dict[str, Any]:
        return {"max_new_tokens": max_new_tokens or self.max_new_tokens, "temperature": 0} | self.conditions.settings()

    def describe(self) -> dict[str, Any]:
        return {}

    def answer(self, prompts: list[str], max_new_tokens: int | None = None) -> Iterator[tuple[str, Reply]]:
        chat = _Chat(self.endpoint, max_new_tokens or self.max_new_tokens, self.max_reasoning_tokens, self.conditions)
        with chat.client, progress(self.label, len(prompts), "prompts") as bar:
            for pair in concurrently(chat.ask, prompts, self.endpoint.concurrency, chat.on_silence):
                yield pair
                bar.update()


class _Chat:
    """One client, and what it has learned about the options that its server takes and whether its model reasons."""

    def __init__(
        self, endpoint: "Endpoint", max_new_tokens: int, max_reasoning_tokens: int, conditions: Conditions
    ) -> None:
        import openai

        self.endpoint, self.conditions = endpoint, conditions
        self.key = read_key(endpoint)
        self.max_new_tokens, self.max_reasoning_tokens = max_new_tokens, max_reasoning_tokens
        self.needs_both_budgets = False
        self.has_heard, self.next_notice = False, NOTICE_SECONDS
        # Ollama ignores max_completion_tokens, so that name is used only where this one is refused.
        self.limit_name, self.takes_temperature = "max_tokens", True
        # These log a server's status line and headers, which may echo the key.
        for name in ("openai", "httpx", "httpx2", "httpcore", "httpcore2"):
            logging.getLogger(name).setLevel(logging.WARNING)
        self.client = openai.OpenAI(
            base_url=endpoint.url,
            api_key="unused",
            max_retries=RETRIES,
            timeout=openai.Timeout(
                max(endpoint.timeout, 180) + min(max_new_tokens + max_reasoning_tokens, 3600), connect=5
            ),
            http_client=openai.DefaultHttpxClient(event_hooks={"response": [self._hear]}),
        )
        # The client takes these from the environment, where they are meant for another server.
        custom = [line.split(":")[0].strip() for line in os.getenv("OPENAI_CUSTOM_HEADERS", "").splitlines()]
        self.headers: dict[str, Any] = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *custom], openai.omit)
        self.headers.pop("Authorization", None)
        self.headers["Authorization"] = f"Bearer {self.key}" if self.key else openai.omit

    def ask(self, prompt: str) -> Reply:
        """A server has one limit for reasoning and answer together. It is raised once a reply shows the need."""
        if not self.needs_both_budgets:
            reply, has_reasoned = self._request(prompt, self.max_new_tokens)
            is_short_of_tokens = reply.is_truncated and (has_reasoned or is_cut_off(reply.text, True))
            if not is_short_of_tokens or not self.max_reasoning_tokens:
                return reply
            self.needs_both_budgets = True
        reply, _ = self._request(prompt, self.max_new_tokens + self.max_reasoning_tokens)
        if reply.left_out == TOO_LONG:
            # The context is shorter than both budgets, so it can be the limit itself.
            reply, _ = self._request(prompt, None)
        return replace(reply, max_reasoning_tokens=self.max_reasoning_tokens)

    def on_silence(self, seconds: float) -> None:
        if not self.has_heard and seconds > self.endpoint.timeout:
            advice = "Check the server. If it is only slow, raise `timeout` under `endpoint`"
            raise self._error(f"has sent nothing in {self.endpoint.timeout:g} seconds", "", advice)
        if seconds > self.next_notice:
            self.next_notice *= 4
            logging.getLogger(__name__).warning("Waiting for %s: no reply for %d seconds", self.endpoint.url, seconds)

    def _hear(self, _response: object) -> None:
        self.has_heard = True

    def _request(self, prompt: str, limit: int | None) -> tuple[Reply, bool]:
        """The reply, and whether the model reasoned."""
        limit_name, takes_temperature = self.limit_name, self.takes_temperature
        while True:
            fields: dict[str, Any] = {limit_name: limit} if limit else {}
            fields |= {"temperature": self.conditions.temperature} if takes_temperature else {}
            status, body = self._post(prompt, fields)
            if status == 200:
                self.limit_name, self.takes_temperature = limit_name, takes_temperature
                return self._read(body, is_greedy=takes_temperature)
            if status is None:
                raise self._error("gave no answer", body, "Check that the server is running at this address")
            failure = self._error(f"answered {status}", body, _ADVICE.get(status, "Check the server's log"))
            if status not in _TURNED_AWAY:
                raise failure
            if _NO_ANSWER_YET in body:
                return Reply(is_truncated=True, is_greedy=takes_temperature), True
            if reason := refusal_in(body):
                return self._refusal(reason, body), False
            if "max_tokens" in fields and "max_completion_tokens" in body:
                limit_name = "max_completion_tokens"
            # A temperature that the study chose is never dropped.
            elif fields.get("temperature") == 0 and "temperature" in body.lower():
                takes_temperature = False
            elif limit != self.max_new_tokens and "tokens" in body:
                raise self._error(f"answered {status}", body, "Lower `max_reasoning_tokens` to what the server allows")
            # An empty account and a wrong option look the same, but then no other prompt gets through either.
            elif self._post(_HARMLESS_PROMPT, fields)[0] == 200:
                return self._refusal(REFUSED, body), False
            else:
                raise failure

    def _post(self, prompt: str, fields: dict[str, Any]) -> tuple[int | None, str]:
        """Status and body. An error inside a 200 is tried again, as the client does with others, and gives its own."""
        wait = 0.0
        for attempt in range(RETRIES + 1):
            sleep(wait)
            status, body, retry_after = self._send(prompt, fields)
            if status != 200 or (inside := status_inside(body)) is None:
                return status, body
            if refusal_in(body):
                return 400, body
            wait = min(float(retry_after), 60) if retry_after.isdecimal() else FIRST_RETRY_SECONDS * 2**attempt
        return inside, body

    def _send(self, prompt: str, fields: dict[str, Any]) -> tuple[int | None, str, str]:
        """With Retry-After. The client's exceptions end here, since their text and frames can hold the key."""
        import openai

        seed = {} if self.conditions.seed is None else {"seed": self.conditions.seed}
        try:
            response = self.client.chat.completions.with_raw_response.create(
                model=self.endpoint.model,
                messages=cast(Any, self.conditions.messages(prompt)),
                extra_headers=self.headers,
                extra_body={**fields, **seed, **self.conditions.options},
            )
        except openai.APIStatusError as error:
            return error.status_code, error.response.text, ""
        except Exception as error:
            return None, f"{error} {error.__cause__ or ''}", ""
        return 200, response.text, response.headers.get("Retry-After", "")

    def _read(self, body: str, is_greedy: bool) -> tuple[Reply, bool]:
        completion = read_completion(body)
        if completion is None:
            raise self._error("sent no chat completion", body, "Check `url` and the server's log")
        if completion.is_filtered:
            return self._refusal(FILTERED, f"finish_reason {completion.finish_reason}"), False
        # Local servers take a stand-in such as "x" or "ollama", which an answer may well contain.
        is_secret = self.key and len(self.key) >= (16 if self.key.isalpha() else 6)
        text = hide_key(completion.text, self.key) if is_secret else completion.text
        has_reasoned = completion.has_reasoned or has_reasoning(text)
        # Some servers say `stop` when reasoning has used all the tokens.
        is_truncated = completion.finish_reason == "length" or (has_reasoned and is_cut_off(text, not text.strip()))
        return Reply(text, is_truncated, is_greedy), has_reasoned

    def _refusal(self, reason: str, body: str) -> Reply:
        """A server's context and filter can be changed, so it is not saved."""
        return Reply(self._words(body), left_out=reason, is_final=False)

    def _words(self, body: str) -> str:
        return "".join(filter(str.isprintable, " ".join(hide_key(body, self.key).split())[:300]))

    def _error(self, problem: str, body: str, advice: str) -> GlottoscopeError:
        said = f": {words}" if (words := self._words(body)) else "."
        return GlottoscopeError(
            f"{self.endpoint.url} (model {self.endpoint.model}) {problem}{said}\n"
            f"{advice}. The replies so far are saved, and the next run asks only for the rest."
        )
