"""Replies saved as they arrive, so that none is requested twice."""

import hashlib
import json
import logging
import time
import zlib
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from glottoscope.conditions import Prompt, text_of
from glottoscope.errors import GlottoscopeError
from glottoscope.generation.replies import Reply, fail_if_most_are_refused

P = TypeVar("P", bound=Prompt)
Ask = Callable[[list[P]], Iterable[tuple[P, Reply]]]


@dataclass(frozen=True)
class Journal:
    """An append-only file of JSON lines, for one process at a time.

    It needs no locks, so it works on a network file system. A line that is torn or damaged is skipped.
    `identity` stands for the model: replies saved under another are not used. `scope` stands for the conditions under
    which it is asked, so that asking it again under some leaves the replies under others alone.
    """

    path: Path
    identity: str
    others: tuple[Path, ...] = ()  # only read
    scope: str | None = None  # a line without one belongs to every scope
    has_other_ids: Callable[[str], bool] = lambda prompt: False  # such a prompt's reply has a key of its own

    def saved(self, prompts: Iterable[P], settings: Mapping[str, Any], max_reasoning_tokens: int) -> dict[P, Reply]:
        """Returns the newest reply to each prompt that has one, from another scope only if this one has none."""
        return self.saved_in_groups([(prompts, settings)], max_reasoning_tokens)[0]

    def saved_in_groups(
        self, groups: Sequence[tuple[Iterable[P], Mapping[str, Any]]], max_reasoning_tokens: int
    ) -> list[dict[P, Reply]]:
        """Returns what `saved` does for each group of prompts with its settings, and reads the files only once."""
        prompts_by_key = [{self.key(settings, prompt): prompt for prompt in prompts} for prompts, settings in groups]
        # A line for no prompt voids the earlier replies: those with its settings, or all if it has none.
        voids_by_group = [{self.key(settings, None), self.key({}, None)} for _, settings in groups]
        damaged: list[str] = []
        keys = {key for own in (*prompts_by_key, *voids_by_group) for key in own}
        lines = [line for path in (*self.others, self.path) for line in _read(path, damaged, keys)]
        lines.sort(key=lambda line: (self._is_own(line), line.time))
        found = []
        for prompt_of, voids in zip(prompts_by_key, voids_by_group, strict=True):
            since = max((line.time for line in lines if line.key in voids and self._is_own(line)), default=0)
            current = (line for line in lines if line.key in prompt_of and line.time >= since)
            found.append({prompt_of[own.key]: own.reply for own in current if own.reply.suits(max_reasoning_tokens)})
        if damaged and sum(map(len, found)) < sum(map(len, prompts_by_key)):
            logging.getLogger(__name__).warning("%s is damaged, and its reply may be asked for again", damaged[0])
        return found

    def complete(
        self,
        prompts: Iterable[P],
        settings: Mapping[str, Any],
        ask: Ask[P],
        max_reasoning_tokens: int = 0,
        saved: Mapping[P, Reply] | None = None,
    ) -> dict[P, Reply]:
        """Returns a reply for each prompt. `ask` is called once, with the distinct unsaved prompts, if there are any.

        `settings` is everything beside the model, the prompt and the reasoning budget that can change a reply.
        A caller that has already read the saved replies gives them as `saved`.
        """
        distinct = list(dict.fromkeys(prompts))
        replies = self.saved(distinct, settings, max_reasoning_tokens) if saved is None else dict(saved)
        missing = [prompt for prompt in distinct if prompt not in replies]
        for prompt, reply in ask(missing) if missing else ():
            if reply.is_final:
                self._write(self._line(self.key(settings, prompt), reply, time.time_ns()))
            replies[prompt] = reply
        fail_if_most_are_refused(list(replies.values()))
        return replies

    @contextmanager
    def asking_again(self, meanwhile: Path, voids_earlier: bool) -> Iterator["Journal"]:
        """Yields a journal that has only the replies in `meanwhile`. They replace this one's once all are in.

        With `voids_earlier`, the earlier replies of this scope to other prompts no longer count either.
        """
        yield replace(self, path=meanwhile, others=())
        if times := [line.time for line in _read(meanwhile, [])]:
            void = self._line(self.key({}, None), Reply(), min(times)) if voids_earlier else b""
            self._write(void + meanwhile.read_bytes())

    def key(self, settings: Mapping[str, Any], prompt: Prompt | None) -> str:
        marks = ["tokenizer.json"] if prompt is not None and self.has_other_ids(text_of(prompt)) else []
        text = json.dumps([self.identity, settings, prompt, *marks], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()

    def _is_own(self, line: "_Line") -> bool:
        return line.scope in (None, self.scope)

    def _line(self, key: str, reply: Reply, when: int) -> bytes:
        return as_line({"key": key, "reply": asdict(reply), "time": when, "scope": self.scope})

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
    scope: str | None


def as_line(record: dict[str, Any]) -> bytes:
    # The line break comes first, so that a torn line cannot swallow the next one.
    return ("\n" + json.dumps(record | {"crc32": _checksum(record)})).encode()


def read_line(line: bytes) -> dict[str, Any]:
    """Returns the record that `as_line` was given, and raises ValueError if the line is damaged."""
    record = json.loads(line.decode())
    if not isinstance(record, dict) or record.pop("crc32", None) != _checksum(record):
        raise ValueError
    return record


def _read(path: Path, damaged: list[str], keys: Container[str] | None = None) -> Iterator[_Line]:
    if not path.exists():
        return
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                record = read_line(line) if line != b"\n" else None
                if record and (keys is None or record["key"] in keys):
                    yield _Line(record["key"], Reply(**record["reply"]), record["time"], record.get("scope"))
            except (ValueError, KeyError, TypeError):
                damaged.append(f"Line {number} of {path}")


def _checksum(record: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(record).encode())
