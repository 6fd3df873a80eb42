"""A pattern under `hub`, such as out/checkpoint-*, and the step that each folder's name gives."""

import re
from fnmatch import fnmatchcase
from pathlib import PurePath
from typing import NamedTuple

_STEP = re.compile(r"(?:step|iter|checkpoint|ckpt)[a-z]*[-_=]?(\d+)", re.I)


def is_pattern(path: str) -> bool:
    return "*" in path or "?" in path


class Pattern(NamedTuple):
    """A path in three parts, of which only the middle one varies."""

    parent: PurePath
    name: str
    inside: tuple[str, ...]

    @classmethod
    def of(cls, path: str) -> "Pattern":
        parts = PurePath(path).parts
        at, *others = [at for at, part in enumerate(parts) if is_pattern(part)]
        if others:
            raise ValueError(
                "a pattern is one training run, so only one folder of its path can have * or ?. List each run apart"
            )
        return cls(PurePath(*parts[:at]), parts[at], parts[at + 1 :])

    def matches(self, name: str) -> bool:
        return fnmatchcase(name, self.name) and not name.startswith(".")

    def path(self, name: str) -> str:
        """Returns the path of the checkpoint that has this name in place of the pattern's."""
        path = self.parent.joinpath(name, *self.inside)
        return str(path) if path.is_absolute() or str(path).startswith((".", "~")) else f"./{path}"

    def name_in(self, path: str) -> str:
        """Returns the part of a checkpoint's path that stands where the pattern varies."""
        return ["", *PurePath(path).parts][-min(len(self.inside), len(PurePath(path).parts)) - 1]

    def step(self, name: str) -> int | None:
        """Returns the number that stands where the pattern varies. Of several, it is the one that is called a step."""
        start, *_, end = re.split(r"[*?\[\]]", self.name)
        found = [
            own for own in re.finditer(r"\d+", name) if own.end() > len(start) and own.start() < len(name) - len(end)
        ]
        called = {own.start(1) for own in _STEP.finditer(name)}
        found = found if len(found) == 1 else [own for own in found if own.start() in called]
        return int(found[0][0]) if len(found) == 1 else None
