"""Upgrades the saved replies.

Before format 3, a line had neither a checksum nor a time, and every journal was kept under its model's name. Before
format 4, a reply's key covered any credentials among the options.
"""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from glottoscope.answers.steps.journals import is_known_by_name
from glottoscope.errors import GlottoscopeError
from glottoscope.generation.journal import Journal, as_line, read_line
from glottoscope.planning.migration.results import without_secrets
from glottoscope.planning.project import Project
from glottoscope.workspace.digests import digest
from glottoscope.workspace.layout import Workspace, write_bytes
from glottoscope.workspace.results import Result
from glottoscope.workspace.store import Stamp, peek_stamp, read_parquet, read_stamp

_CONDITIONS = ("system", "examples", "temperature", "seed", "options")
_TEMPLATE_DATE = "2024-07-26"


def add_checksums(path: Path) -> None:
    def upgraded(line: bytes) -> bytes | None:
        record = json.loads(line.decode())
        is_old = isinstance(record, dict) and record.keys() == {"key", "reply"}
        return as_line(record | {"time": 0}) if is_old else None

    _change_lines(path, upgraded)


def rekey_journals(workspace: Workspace, generations: Iterable[Path]) -> None:
    """Moves the replies in these results to the keys that they have once the user has deleted the credentials."""
    new_keys: dict[str, str] = {}
    for path in generations:
        old = peek_stamp(path)
        if old and old.inputs.get("options") != without_secrets(old.inputs).get("options") and read_stamp(path):
            journal = Journal(path, digest(old.inputs["model"]))
            before, after = _settings(old, old.inputs), _settings(old, without_secrets(old.inputs))
            prompts = [None, *read_parquet(path)["prompt"].to_pylist()]
            new_keys |= {journal.key(before, prompt): journal.key(after, prompt) for prompt in prompts}

    def rekeyed(line: bytes) -> bytes | None:
        record = read_line(line)
        return as_line(record | {"key": new_keys[record["key"]]}) if record["key"] in new_keys else None

    for path in workspace.root.glob("journals/*/generations.*") if new_keys else ():
        _change_lines(path, rekeyed)


def _settings(stamp: Stamp, inputs: dict[str, Any]) -> dict[str, Any]:
    """Returns the settings in the keys of format 3's replies."""
    is_served = "url" in stamp.inputs["model"]
    own: dict[str, Any]
    own = {"temperature": 0} if is_served else {"dtype": stamp.details["dtype"], "template_date": _TEMPLATE_DATE}
    return own | {name: inputs[name] for name in ("max_new_tokens", *_CONDITIONS) if name in inputs}


def _change_lines(path: Path, change: Callable[[bytes], bytes | None]) -> None:
    """A line stays as it is if `change` returns None or finds it damaged."""

    def changed(line: bytes) -> bytes:
        with suppress(ValueError):
            return (change(line) or line).removeprefix(b"\n")
        return line

    before = path.read_bytes()
    if (after := b"\n".join(map(changed, before.split(b"\n")))) != before:
        write_bytes(path, after)


def share_journal(result: Result, workspace: Workspace) -> None:
    """Files the replies behind a result under its local weights or its judge, so that they serve every name."""
    asset, name = result.path.parent.parent.name, result.path.parent.name.removeprefix("model=")
    model, judge = result.stamp.inputs.get("model"), result.stamp.inputs.get("judge")
    if identity := judge or (model if isinstance(model, dict) and "hub" in model else None):
        _share(workspace, asset, name, digest(identity))


def claim_journals(project: Project) -> None:
    """Files the replies that are kept by name under the weights and the judge that the study now names.

    An old journal does not say whose replies it holds, and it can have some that are behind no stored result: those
    of an interrupted run, or of a judge that the study returns to later. So this is done whenever a project is opened.
    """
    for model in project.as_written.models:
        for asset in ("generations", "verdicts"):
            if not model.is_series and project.workspace.named_journal(asset, model.name).exists():
                of = project.inputs(model) if asset == "generations" else project.judge
                if of is not None and (of.entry.hub or of.entry.endpoint) and not is_known_by_name(of.entry):
                    with suppress(GlottoscopeError):  # the plan reports a model that cannot be found
                        _share(project.workspace, asset, model.name, of.replier)


def _share(workspace: Workspace, asset: str, name: str, identity: str) -> None:
    """The copy is only read. No model's name ends in a tilde, so it takes no journal's place."""
    named, shared = workspace.named_journal(asset, name), workspace.shared_journal(asset, f"{name}~", identity)
    if named.exists() and not shared.exists():
        write_bytes(shared, named.read_bytes())
