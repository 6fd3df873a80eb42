"""Answers from an OpenAI-compatible server."""

import json
import logging
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Thread
from time import monotonic
from typing import TYPE_CHECKING, Any

from glottoscope.answers.replies import MAX_REASONING_TOKENS, TOO_LONG, Reply, has_reasoning, is_cut_off
from glottoscope.errors import GlottoscopeError
from glottoscope.progress import progress

if TYPE_CHECKING:
    from glottoscope.study import Endpoint

RETRIES = 4  # the client waits as long as Retry-After says, or else 0.5, 1, 2 and 4 seconds
GRACE_SECONDS = 2  # for requests in flight when another has failed
FILTERED = "blocked by the server's content filter"
_CONTEXT_ERROR = re.compile(
    r"context[ _](length|size|window)|maximum model length|max[ _-]model[ _-]len|prompt is too long", re.I
)
_NO_ANSWER_YET = "Could not finish the message because max_tokens"  # OpenAI's words
_ADVICE = {
    401: "Check `key_env` and the key that it names",
    403: "Check that the key may use this model",
    404: "Check `model`, and `url`, which usually ends in /v1",
    429: "Lower `concurrency` or wait, and run again",
}


def require_key(endpoint: "Endpoint") -> None:
    """Raises if the study names a variable that holds no usable key."""
    _read_key(endpoint)


def _read_key(endpoint: "Endpoint") -> str | None:
    if endpoint.key_env is None:
        return None
    key = os.environ.get(endpoint.key_env, "").strip()
    if not re.fullmatch(r"[ -~]+", key):
        problem = "holds a line break or a character that no key has" if key else "is not set"
        raise GlottoscopeError(
            f"The environment variable {endpoint.key_env} {problem}. "
            f"Set it to the key for {endpoint.url}, or remove `key_env` if the server needs none."
        )
    return key


class EndpointGenerator:
    def __init__(
        self,
        endpoint: "Endpoint",
        max_new_tokens: int,
        max_reasoning_tokens: int = MAX_REASONING_TOKENS,
        label: str = "Generating",
    ) -> None:
        self.endpoint = endpoint
        self.max_new_tokens = max_new_tokens
        self.max_reasoning_tokens = max_reasoning_tokens
        self.label = label

    def settings(self) -> dict[str, Any]:
        return {"max_new_tokens": self.max_new_tokens, "temperature": 0}

    def describe(self) -> dict[str, Any]:
        return {}

    def answer(self, prompts: list[str]) -> Iterator[tuple[str, Reply]]:
        chat = _Chat(self.endpoint, self.max_new_tokens, self.max_reasoning_tokens)
        with chat.client, progress(self.label, len(prompts), "prompts") as bar:
            for pair in _concurrently(chat.ask, prompts, self.endpoint.concurrency):
                yield pair
                bar.update()


def _concurrently(ask: Callable[[str], Reply], prompts: list[str], limit: int) -> Iterator[tuple[str, Reply]]:
    """At most `limit` prompts are asked and not yet taken by the caller, so a crash loses no more than that.

    The threads are daemons, unlike an executor's, so that neither Ctrl-C nor a failure waits for the server.
    """
    results: SimpleQueue[tuple[str, Reply | Exception]] = SimpleQueue()
    waiting = iter(prompts)

    def work(prompt: str) -> None:
        try:
            results.put((prompt, ask(prompt)))
        except Exception as error:
            results.put((prompt, error))

    def start(count: int) -> int:
        threads = [Thread(target=work, args=(prompt,), daemon=True) for prompt in islice(waiting, count)]
        for thread in threads:
            thread.start()
        return len(threads)

    in_flight = start(limit)
    failure, deadline = None, 0.0
    while in_flight:
        try:
            prompt, result = results.get(timeout=max(deadline - monotonic(), 0) if failure else None)
        except Empty:
            break
        if isinstance(result, Reply):
            yield prompt, result
        elif not failure:
            failure, deadline = result, monotonic() + GRACE_SECONDS
        in_flight += start(0 if failure else 1) - 1
    if failure:
        raise failure


def _reports_reasoning(completion: dict[str, Any]) -> bool:
    """Reasoning that the server took out of the text: it sends it beside the text, or only counts it."""
    message = completion["choices"][0]["message"]
    parts = message["content"] if isinstance(message.get("content"), list) else []
    counts = (completion.get("usage") or {}).get("completion_tokens_details") or {}
    is_beside = any(message.get(name) for name in ("reasoning", "reasoning_content"))
    return is_beside or bool(counts.get("reasoning_tokens")) or any(part["type"] == "thinking" for part in parts)


class _Chat:
    """One client, and what it has learned about the options that its server takes and whether its model reasons."""

    def __init__(self, endpoint: "Endpoint", max_new_tokens: int, max_reasoning_tokens: int) -> None:
        import openai

        self.endpoint = endpoint
        self.key = _read_key(endpoint)
        self.max_new_tokens, self.max_reasoning_tokens = max_new_tokens, max_reasoning_tokens
        self.needs_both_budgets = False
        # Ollama ignores max_completion_tokens, so that name is used only where this one is refused.
        self.limit_name, self.takes_temperature = "max_tokens", True
        # These log a server's status line and headers, which may echo the key.
        for name in ("openai", "httpx", "httpx2", "httpcore", "httpcore2"):
            logging.getLogger(name).setLevel(logging.WARNING)
        self.client = openai.OpenAI(
            base_url=endpoint.url,
            api_key="unused",
            max_retries=RETRIES,
            timeout=openai.Timeout(120 + min(max_new_tokens + max_reasoning_tokens, 3600), connect=5),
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

    def _request(self, prompt: str, limit: int | None) -> tuple[Reply, bool]:
        """The reply, and whether the model reasoned."""
        limit_name, takes_temperature = self.limit_name, self.takes_temperature
        while True:
            options = ({limit_name: limit} if limit else {}) | ({"temperature": 0} if takes_temperature else {})
            status, body = self._post(prompt, options)
            if status == 200:
                self.limit_name, self.takes_temperature = limit_name, takes_temperature
                return self._read(body, is_greedy=takes_temperature)
            is_refused = status in (400, 413, 422)
            if is_refused and _NO_ANSWER_YET in body:
                return Reply(is_truncated=True, is_greedy=takes_temperature), True
            # A server's context and filter can be changed, so these are not saved.
            if is_refused and _CONTEXT_ERROR.search(body):
                return Reply(left_out=TOO_LONG, is_final=False), False
            if is_refused and "content_filter" in body:
                return Reply(left_out=FILTERED, is_final=False), False
            if is_refused and "max_tokens" in options and "max_completion_tokens" in body:
                limit_name = "max_completion_tokens"
            elif is_refused and takes_temperature and "temperature" in body.lower():
                takes_temperature = False
            elif is_refused and limit != self.max_new_tokens and "tokens" in body:
                raise self._error(f"answered {status}", body, "Lower `max_reasoning_tokens` to what the server allows")
            elif status is None:
                raise self._error("gave no answer", body, "Check that the server is running at this address")
            else:
                raise self._error(f"answered {status}", body, _ADVICE.get(status, "Check the server's log"))

    def _post(self, prompt: str, options: dict[str, Any]) -> tuple[int | None, str]:
        """Status and body. The client's exceptions end here, since their text and frames can hold the key."""
        import openai

        try:
            response = self.client.chat.completions.with_raw_response.create(
                model=self.endpoint.model,
                messages=[{"role": "user", "content": prompt}],
                extra_headers=self.headers,
                **options,
            )
        except openai.APIStatusError as error:
            return error.status_code, error.response.text
        except Exception as error:
            return None, f"{error} {error.__cause__ or ''}"
        return 200, response.text

    def _read(self, body: str, is_greedy: bool) -> tuple[Reply, bool]:
        try:
            completion = json.loads(body)
            choice = completion["choices"][0]
            finish, message = choice.get("finish_reason"), choice["message"]
            text = message.get("content") or message.get("refusal") or ""
            if isinstance(text, list):
                text = "".join(part["text"] for part in text if part["type"] == "text")
            has_reasoned = _reports_reasoning(completion)
        except (ValueError, LookupError, TypeError, AttributeError):
            finish, text, has_reasoned = "error", "", False
        if finish in ("error", "abort") or not isinstance(text, str) or not (text or finish):
            raise self._error("sent no chat completion", body, "Check `url` and the server's log")
        if finish == "content_filter":
            return Reply(left_out=FILTERED, is_final=False), False
        # Local servers take a stand-in such as "x" or "ollama", which an answer may well contain.
        if self.key and len(self.key) >= (16 if self.key.isalpha() else 6):
            text = self._hide_key(text)
        has_reasoned = has_reasoned or has_reasoning(text)
        # Some servers say `stop` when reasoning has used all the tokens.
        is_truncated = finish == "length" or (has_reasoned and is_cut_off(text, not text.strip()))
        return Reply(text, is_truncated, is_greedy), has_reasoned

    def _hide_key(self, text: str) -> str:
        if not self.key:
            return text
        # Inside JSON, any character can be escaped.
        spellings = (rf"(?:\\?{re.escape(letter)}|(?i:\\u{ord(letter):04x}))" for letter in self.key)
        return re.sub("".join(spellings), "[key]", text)

    def _error(self, problem: str, body: str, advice: str) -> GlottoscopeError:
        said = "".join(filter(str.isprintable, " ".join(self._hide_key(body).split())[:300]))
        return GlottoscopeError(
            f"{self.endpoint.url} (model {self.endpoint.model}) {problem}: {said or 'no details'}\n"
            f"{advice}. The replies so far are saved, and the next run asks only for the rest."
        )
