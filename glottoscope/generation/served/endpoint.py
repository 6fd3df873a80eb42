"""Answers from an OpenAI-compatible server."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from glottoscope.conditions import MAX_REASONING_TOKENS, PLAIN, Conditions
from glottoscope.generation.replies import TOO_LONG, Reply, has_reasoning, is_cut_off
from glottoscope.generation.served.completions import FILTERED, REFUSED, read_completion, refusal_in
from glottoscope.generation.served.connection import Connection
from glottoscope.generation.served.in_flight import concurrently
from glottoscope.generation.served.keys import could_be_secret, hide_address, hide_key
from glottoscope.progress import progress

if TYPE_CHECKING:
    from glottoscope.study import Endpoint

_TURNED_AWAY = (400, 403, 413, 422, 451)
_HARMLESS_PROMPT = "Reply with one word: hello."
_NO_ANSWER_YET = "Could not finish the message because max_tokens"  # OpenAI's words
_ADVICE = {
    400: "Check the model's `options`, `temperature` and `system`, and the server's log",
    401: "Check `key_env` and the key that it names",
    403: "Check that the key may use this model",
    404: "Check `model`, and `url`, which usually ends in /v1",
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
        length, limit = max_new_tokens or self.max_new_tokens, self.endpoint.concurrency
        server = Connection(self.endpoint, length + self.max_reasoning_tokens)
        chat = _Chat(server, length, self.max_reasoning_tokens, self.conditions)
        with closing(server), progress(self.label, len(prompts), "prompts") as bar:
            for pair in concurrently(chat.ask, prompts, limit, server.on_silence, server.pace.stopped.set):
                yield pair
                bar.update()


class _Chat:
    """Asks one server, and learns which options it takes and whether its model reasons."""

    def __init__(
        self, server: Connection, max_new_tokens: int, max_reasoning_tokens: int, conditions: Conditions
    ) -> None:
        self.server, self.conditions = server, conditions
        self.max_new_tokens, self.max_reasoning_tokens = max_new_tokens, max_reasoning_tokens
        self.needs_both_budgets = False
        # Ollama ignores max_completion_tokens, so that name is used only where this one is refused.
        self.limit_name, self.takes_temperature = "max_tokens", True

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
        """Returns the reply, and whether the model reasoned."""
        limit_name, takes_temperature = self.limit_name, self.takes_temperature
        while True:
            fields: dict[str, Any] = {limit_name: limit} if limit else {}
            fields |= {"temperature": self.conditions.temperature} if takes_temperature else {}
            status, body = self._post(prompt, fields)
            if status == 200:
                self.limit_name, self.takes_temperature = limit_name, takes_temperature
                return self._read(body, limit, is_greedy=takes_temperature)
            if status is None:
                raise self.server.error("gave no answer", body, "Check that the server is running at this address")
            failure = self.server.error(f"answered {status}", body, _ADVICE.get(status, "Check the server's log"))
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
                raise self.server.error(
                    f"answered {status}", body, "Lower `max_reasoning_tokens` to what the server allows"
                )
            # An empty account and a wrong option look the same, but then no other prompt gets through either.
            elif self._post(_HARMLESS_PROMPT, fields)[0] == 200:
                return self._refusal(REFUSED, body), False
            else:
                raise failure

    def _post(self, prompt: str, fields: dict[str, Any]) -> tuple[int | None, str]:
        seed = {} if self.conditions.seed is None else {"seed": self.conditions.seed}
        return self.server.post(self.conditions.messages(prompt), {**fields, **seed, **self.conditions.options})

    def _read(self, body: str, limit: int | None, is_greedy: bool) -> tuple[Reply, bool]:
        completion = read_completion(body)
        if completion is None:
            raise self.server.error("sent no chat completion", body, "Check `url` and the server's log")
        if completion.is_filtered:
            return self._refusal(FILTERED, f"finish_reason {completion.finish_reason}"), False
        # Local servers take a stand-in such as "x" or "ollama", which an answer may well contain.
        key = self.server.key if self.server.key and could_be_secret(self.server.key) else None
        text = hide_key(completion.text, key)
        has_reasoned = completion.has_reasoned or has_reasoning(text)
        # Some servers say `stop` when reasoning has used all the tokens.
        is_truncated = completion.finish_reason == "length" or (has_reasoned and is_cut_off(text, not text.strip()))
        if is_truncated and limit != self.max_new_tokens and completion.n_reasoning_tokens > self.max_reasoning_tokens:
            # The reasoning overran its budget and left a stub. As with a local model, that counts as no answer.
            text = ""
        model = completion.model and hide_address(hide_key(completion.model, key), self.server.endpoint)
        return Reply(text, is_truncated, is_greedy, model=model), has_reasoned

    def _refusal(self, reason: str, body: str) -> Reply:
        """Returns a reply that is not saved, since a server's context and filter can be changed."""
        return Reply(self.server.words(body), left_out=reason, is_final=False)
