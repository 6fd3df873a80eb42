"""Replies saved as they arrive, so that none is requested twice."""

import hashlib
import json
import logging
import time
import zlib
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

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
    others: tuple[Path, ...] = ()  # only read
    voids_earlier: bool = False  # once its lines are in a journal, no earlier reply with the same settings counts

    def saved(self, prompts: Iterable[str], settings: Mapping[str, Any], max_reasoning_tokens: int) -> dict[str, Reply]:
        """The newest reply to each prompt that has one."""
        prompt_of, void = {self._key(settings, prompt): prompt for prompt in prompts}, self._key(settings, None)
        damaged: list[str] = []
        lines = [line for path in (*self.others, self.path) for line in _read(path, {*prompt_of, void}, damaged)]
        replies: dict[str, Reply] = {}
        for line in sorted(lines, key=lambda line: line.time):
            if line.key == void:
                replies.clear()
            elif line.reply.suits(max_reasoning_tokens):
                replies[prompt_of[line.key]] = line.reply
        if damaged and len(replies) < len(prompt_of):
            logging.getLogger(__name__).warning("%s is damaged, and its reply may be asked for again", damaged[0])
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
        if self.voids_earlier and not replies:
            self._append(self._key(settings, None), Reply())
        for prompt, reply in ask(missing) if missing else ():
            if reply.is_final:
                self._append(self._key(settings, prompt), reply)
            replies[prompt] = reply
        fail_if_most_are_refused(list(replies.values()))
        return replies

    @contextmanager
    def asking_again(self, meanwhile: Path, voids_earlier: bool) -> Iterator["Journal"]:
        """A journal without these replies. Its own replace them only once all are in."""
        fresh = Journal(meanwhile, self.identity, voids_earlier=voids_earlier)
        yield fresh
        if fresh.path.exists():
            self._write(fresh.path.read_bytes())
            fresh.path.unlink()

    def _key(self, settings: Mapping[str, Any], prompt: str | None) -> str:
        text = json.dumps([self.identity, settings, prompt], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()

    def _append(self, key: str, reply: Reply) -> None:
        # The line break comes first, so that a torn line cannot swallow the next one.
        record = {"key": key, "reply": asdict(reply), "time": time.time_ns()}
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


class _Line(NamedTuple):
    key: str
    reply: Reply
    time: int


def _read(path: Path, keys: Container[str], damaged: list[str]) -> Iterator[_Line]:
    """Until format 3, a line had neither a checksum nor a time."""
    if not path.exists():
        return
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                record = json.loads(line.decode()) if line != b"\n" else {"key": ""}
                if record.pop("crc32", None) not in (None, _checksum(record)):
                    raise ValueError
                if record["key"] in keys:
                    yield _Line(record["key"], Reply(**record["reply"]), int(record.get("time", 0)))
            except (ValueError, KeyError, TypeError, AttributeError):
                damaged.append(f"Line {number} of {path}")


def _checksum(record: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(record).encode())
