"""Replies saved as they arrive, so that none is requested twice."""

import hashlib
import json
import logging
import zlib
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from glottoscope.answers.replies import Reply, fail_if_most_are_refused
from glottoscope.errors import GlottoscopeError

Ask = Callable[[list[str]], Iterable[tuple[str, Reply]]]


@dataclass(frozen=True)
class Journal:
    """An append-only file of JSON lines, for one process at a time.

    It needs no locks, so it works on a network file system. A line that is torn or damaged is skipped.
    `identity` stands for the model: replies saved under another are not used.
    """

    path: Path
    identity: str
    others: tuple[Path, ...] = ()  # only read; a later file's reply wins, and `path` is the last

    def saved(self, prompts: Iterable[str], settings: Mapping[str, Any], max_reasoning_tokens: int) -> dict[str, Reply]:
        prompt_of = {self._key(settings, prompt): prompt for prompt in prompts}
        replies: dict[str, Reply] = {}
        for path in (*self.others, self.path):
            replies |= {prompt_of[key]: own for key, own in _read(path, prompt_of) if own.suits(max_reasoning_tokens)}
        return replies

    def complete(
        self, prompts: Iterable[str], settings: Mapping[str, Any], ask: Ask, max_reasoning_tokens: int = 0
    ) -> dict[str, Reply]:
        """A reply for each prompt. `ask` is called once, with the distinct unsaved prompts, if there are any.

        `settings` is everything beside the model, the prompt and the reasoning budget that can change a reply.
        """
        distinct = list(dict.fromkeys(prompts))
        replies = self.saved(distinct, settings, max_reasoning_tokens)
        missing = [prompt for prompt in distinct if prompt not in replies]
        for prompt, reply in ask(missing) if missing else ():
            if reply.is_final:
                self._append(self._key(settings, prompt), reply)
            replies[prompt] = reply
        fail_if_most_are_refused(list(replies.values()))
        return replies

    @contextmanager
    def asking_again(self, meanwhile: Path) -> Iterator["Journal"]:
        """A journal without these replies. Its own replace them only once all are in, so old and new never mix."""
        fresh = Journal(meanwhile, self.identity)
        yield fresh
        if fresh.path.exists():
            self._write(fresh.path.read_bytes())
            fresh.path.unlink()

    def _key(self, settings: Mapping[str, Any], prompt: str) -> str:
        text = json.dumps([self.identity, settings, prompt], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()

    def _append(self, key: str, reply: Reply) -> None:
        # The line break comes first, so that a torn line cannot swallow the next one.
        record = {"key": key, "reply": asdict(reply)}
        self._write(("\n" + json.dumps(record | {"crc32": _checksum(record)})).encode())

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


def _read(path: Path, keys: Container[str]) -> Iterator[tuple[str, Reply]]:
    if not path.exists():
        return
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                record = json.loads(line.decode())
                key, written = record["key"], record.pop("crc32", None)  # until format 3 there was none
                if key not in keys:
                    continue
                if written is not None and written != _checksum(record):
                    logging.getLogger(__name__).warning("Line %d of %s is damaged, and is not used", number, path)
                    continue
                yield key, Reply(**record["reply"])
            except (ValueError, KeyError, TypeError, AttributeError):
                continue


def _checksum(record: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(record).encode())
