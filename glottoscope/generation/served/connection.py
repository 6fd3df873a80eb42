"""Requests to an OpenAI-compatible server: sending them, trying them again, and wording their failures."""

import logging
import os
from typing import TYPE_CHECKING, Any, cast

from glottoscope.errors import GlottoscopeError
from glottoscope.generation.served.completions import refusal_in, status_inside
from glottoscope.generation.served.keys import address_of, hide_key, hide_path, read_key
from glottoscope.generation.served.pacing import Pace, backoff, is_quota_spent, wait_asked_for

if TYPE_CHECKING:
    from glottoscope.study import Endpoint

logger = logging.getLogger(__name__)

RETRIES = 4  # after a lost connection or a fault of the server
MOST_PAUSES = 10  # for a rate limit, with no reply between them; they take four minutes at least
LONGEST_WAIT_SECONDS = 900
NOTICE_SECONDS = 15  # of silence, after which the user is told; then at four times as much, and so on


class Connection:
    """One client, which several threads share."""

    def __init__(self, endpoint: "Endpoint", n_tokens: int) -> None:
        """`n_tokens` is the longest reply, for which the server is given a second a token."""
        import openai

        self.endpoint, self.key, self.pace = endpoint, read_key(endpoint), Pace()
        self._has_heard, self._next_notice, self._next_pause_notice = False, NOTICE_SECONDS, 0.0
        # These log the URL and a server's status line and headers, which may echo the key.
        for name in ("openai", "httpx", "httpx2", "httpcore", "httpcore2"):
            logging.getLogger(name).setLevel(logging.WARNING)
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            api_key="unused",
            max_retries=0,
            timeout=openai.Timeout(max(endpoint.timeout, 180) + min(n_tokens, 3600), connect=5),
            http_client=openai.DefaultHttpxClient(event_hooks={"response": [self._hear]}),
        )
        # The client takes these from the environment, where they are meant for another server.
        custom = [line.split(":")[0].strip() for line in os.getenv("OPENAI_CUSTOM_HEADERS", "").splitlines()]
        self._headers: dict[str, Any] = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *custom], openai.omit)
        self._headers.pop("Authorization", None)
        self._headers["Authorization"] = f"Bearer {self.key}" if self.key else openai.omit

    def close(self) -> None:
        self.pace.stopped.set()
        self._client.close()

    def post(self, messages: list[dict[str, str]], fields: dict[str, Any]) -> tuple[int | None, str]:
        """Returns the status, or None if no answer came, and the body. It tries again while a fault may pass."""
        n_faults = 0
        while (turn := self.pace.take_turn()) is not None:
            status, body, asked = self._send(messages, fields)
            if status == 429:
                self._pause(turn, body, asked)
                continue
            if status == 200:
                self.pace.speed_up()
            n_faults += 1
            may_pass = status is None or status in (408, 409) or status >= 500
            if not may_pass or n_faults > RETRIES or (asked or 0) > LONGEST_WAIT_SECONDS:
                return status, body
            self.pace.sleep(backoff(n_faults) if asked is None else asked)
        raise self.error("was not asked again, as the run has stopped", "", "Run again")

    def on_silence(self, seconds: float) -> None:
        if not self._has_heard and seconds > self.endpoint.timeout:
            advice = "Check the server. If it is only slow, raise `timeout` under `endpoint`"
            raise self.error(f"has sent nothing in {self.endpoint.timeout:g} seconds", "", advice)
        if seconds > self._next_notice and not self.pace.is_paused:
            self._next_notice *= 4
            logger.warning("Waiting for %s: no reply for %d seconds", address_of(self.endpoint), seconds)

    def words(self, body: str) -> str:
        """Returns the start of what the server said, on one line, without the key or the URL's path."""
        hidden = hide_path(hide_key(body, self.key), self.endpoint)
        return "".join(filter(str.isprintable, " ".join(hidden.split())[:300]))

    def error(self, problem: str, body: str, advice: str) -> GlottoscopeError:
        said = f": {words}" if (words := self.words(body)) else "."
        return GlottoscopeError(
            f"{address_of(self.endpoint)} (model {self.endpoint.model}) {problem}{said}\n"
            f"{advice}. The replies so far are saved, and the next run asks only for the rest."
        )

    def _hear(self, _response: object) -> None:
        self._has_heard = True

    def _pause(self, turn: float, body: str, asked: float | None) -> None:
        """Holds all requests back after a 429, or raises if waiting will not help."""
        if is_quota_spent(body, asked):
            advice = "A short wait would not lift this limit. Check the account's quota and credit"
            raise self.error("answered 429", body, advice)
        if asked and asked > LONGEST_WAIT_SECONDS:
            raise self.error("answered 429", body, f"It asks for a wait of {asked / 60:.0f} minutes. Run again then")
        if (wait := self.pace.slow_down(turn, asked)) is None:
            return
        if self.pace.n_pauses > MOST_PAUSES:
            advice = f"{MOST_PAUSES} waits in a row did not lift its rate limit. Check the account's limits"
            raise self.error("answered 429", body, advice)
        # A run at the limit meets it often, so short pauses are told once a minute.
        if wait >= NOTICE_SECONDS or turn >= self._next_pause_notice:
            self._next_pause_notice = turn + 60
            address = address_of(self.endpoint)
            logger.warning("Rate limit at %s: waiting %.3g seconds, then going on more slowly", address, wait)

    def _send(self, messages: list[dict[str, str]], fields: dict[str, Any]) -> tuple[int | None, str, float | None]:
        """Returns the status, the body and the wait that is asked for. An error inside a 200 gives its own status.

        The client's exceptions end here, since their text and frames can hold the key.
        """
        import openai

        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=self.endpoint.model, messages=cast(Any, messages), extra_headers=self._headers, extra_body=fields
            ).http_response
        except openai.APIStatusError as error:
            return error.status_code, error.response.text, wait_asked_for(error.response.headers, error.response.text)
        except Exception as error:
            return None, f"{error} {error.__cause__ or ''}", None
        body = response.text
        if (inside := status_inside(body)) is None:
            return 200, body, None
        return 400 if refusal_in(body) else inside, body, wait_asked_for(response.headers, body)
