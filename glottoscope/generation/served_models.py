"""One result holds the replies of one model, as far as a server's replies name it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from glottoscope.errors import GlottoscopeError
from glottoscope.generation.journal import Ask, Journal, P
from glottoscope.generation.replies import Reply
from glottoscope.notes import Notes

# A hub id or an alias, such as org/model@main or llama3:8b. A first part with a dot or a colon may be a host.
_PLAIN_NAME = re.compile(r"(@?[\w-]+/)*[^/\\]+")


class ServedModel:
    """Watches the replies that go into one result, and stops at one that names another model than the rest.

    That reply is not saved, so the run can go on once the earlier model is served again. Replies that name no model,
    as those of a local one do, agree with all.
    """

    def __init__(self, notes: Notes, is_judge: bool = False) -> None:
        self._notes, self._is_judge = notes, is_judge
        self._name: str | None = None

    def require_same(self, saved: Iterable[Reply]) -> None:
        """Takes note of saved replies. All that the result will hold must come here before any is asked for."""
        for reply in saved:
            self._check(reply, is_new=False)

    def complete(
        self,
        journal: Journal,
        prompts: Iterable[P],
        settings: Mapping[str, Any],
        ask: Ask[P],
        max_reasoning_tokens: int = 0,
        saved: Mapping[P, Reply] | None = None,
    ) -> dict[P, Reply]:
        """Does what `Journal.complete` does, with each reply checked before it is saved."""

        def checked(missing: list[P]) -> Iterator[tuple[P, Reply]]:
            for prompt, reply in ask(missing):
                self._check(reply, is_new=True)
                yield prompt, reply

        prompts = list(prompts)
        saved = journal.saved(prompts, settings, max_reasoning_tokens) if saved is None else saved
        self.require_same(saved.values())
        return journal.complete(prompts, settings, checked, max_reasoning_tokens, saved)

    def _check(self, reply: Reply, is_new: bool) -> None:
        if reply.model is None or reply.model == self._name:
            return
        if self._name is not None:
            raise self._error(reply.model, is_new)
        self._name = reply.model
        self._notes.details["served_judge" if self._is_judge else "served_model"] = public_name(reply.model)

    def _error(self, other: str, is_new: bool) -> GlottoscopeError:
        whose, entry = ("judge's server", "`judge`") if self._is_judge else ("server", "the model's entry")
        afresh = f"To begin afresh, give {entry} a new `revision`, which can be any text"
        afresh += "." if self._is_judge else ", or run with `--force`."
        if not is_new:
            return GlottoscopeError(
                f"The saved replies of the {whose} come from two models, {self._name!r} and {other!r}, and one result "
                f"must not mix them. {afresh}"
            )
        return GlottoscopeError(
            f"The {whose} now answers as {other!r}, but the earlier replies came from {self._name!r}, and one result "
            f"must not mix them. No reply of the new model was saved. To go on, serve the earlier one and run again. "
            f"{afresh}"
        )


def public_name(name: str) -> str:
    """Returns the name as it may be published: of a path or an address, only the last part."""
    return name if _PLAIN_NAME.fullmatch(name) else re.split(r"[/\\]", name.rstrip("/\\"))[-1]
