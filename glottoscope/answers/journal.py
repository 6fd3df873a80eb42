"""Replies saved as they arrive, so that none is requested twice."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from glottoscope.answers.replies import Reply
from glottoscope.errors import GlottoscopeError

Ask = Callable[[list[str]], Iterable[tuple[str, Reply]]]


@dataclass(frozen=True)
class Journal:
    """An append-only file of JSON lines, for one process at a time.

    It needs no locks, so it works on a network file system. A line torn by a crash or a full disk is not
    valid JSON and is skipped. `identity` stands for the model: replies saved under another are not used.
    """

    path: Path
    identity: str

    def complete(
        self, prompts: Iterable[str], settings: Mapping[str, Any], ask: Ask, max_reasoning_tokens: int = 0
    ) -> dict[str, Reply]:
        """A reply for each prompt. `ask` is called once, with the distinct unsaved prompts, if there are any.

        `settings` is everything beside the model, the prompt and the reasoning budget that can change a reply.
        """
        keys = {prompt: self._key(settings, prompt) for prompt in prompts}
        saved = self._read(set(keys.values()), max_reasoning_tokens)
        replies = {prompt: saved[key] for prompt, key in keys.items() if key in saved}
        missing = [prompt for prompt in keys if prompt not in replies]
        for prompt, reply in ask(missing) if missing else ():
            if reply.is_final:
                self._append(keys[prompt], reply)
            replies[prompt] = reply
        return replies

    @contextmanager
    def asking_again(self) -> Iterator["Journal"]:
        """A journal without these replies. Its own replace them only once all are in, so old and new never mix."""
        fresh = replace(self, path=self.path.with_suffix(".forced.jsonl"))
        yield fresh
        if fresh.path.exists():
            self._write(fresh.path.read_bytes())
            fresh.path.unlink()

    def _key(self, settings: Mapping[str, Any], prompt: str) -> str:
        text = json.dumps([self.identity, settings, prompt], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()

    def _read(self, keys: set[str], max_reasoning_tokens: int) -> dict[str, Reply]:
        saved: dict[str, Reply] = {}
        if not self.path.exists():
            return saved
        with self.path.open("rb") as file:
            for line in file:
                try:
                    record = json.loads(line.decode())
                    if record["key"] in keys and (reply := Reply(**record["reply"])).suits(max_reasoning_tokens):
                        saved[record["key"]] = reply
                except (ValueError, KeyError, TypeError):
                    continue
        return saved

    def _append(self, key: str, reply: Reply) -> None:
        # The line break comes first, so that a torn line cannot swallow the next one.
        self._write(("\n" + json.dumps({"key": key, "reply": asdict(reply)})).encode())

    def _write(self, lines: bytes) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.write(lines)
        except OSError as error:
            raise GlottoscopeError(
                f"Could not save a reply in {self.path}: {error.strerror}. "
                "Check the disk's space and permissions, and run again; the replies saved so far are kept."
            ) from None
