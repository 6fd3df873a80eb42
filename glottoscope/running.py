"""`glottoscope.run`, which runs the command in a process of its own so that the caller's is left as it was."""

import codecs
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from glottoscope import child
from glottoscope.errors import GlottoscopeError

# With a training launcher's variables, transformers would take the child for one of the launcher's ranks.
_OF_LAUNCHERS = ("RANK", "LOCAL_RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE", "ACCELERATE_", "FSDP_", "TORCHELASTIC_")


def run(study: str | Path | Mapping[str, Any] | None = None, workspace: str | Path = "results") -> None:
    """Makes what is missing or stale, builds and tests the warehouse and writes the report, as `glottoscope run` does.

    `study` is the path of a study file, or a dict with the same keys whose paths are relative to the current folder.
    With none, the starter is run. Raises GlottoscopeError where the command would fail. If only some models fail, the
    others are published first.
    """
    with tempfile.TemporaryDirectory(prefix="glottoscope-") as folder:
        written, output, failure = (Path(folder, name) for name in ("study.yaml", "output", "failure"))
        path = _write_study(study, written) if isinstance(study, Mapping) else os.fspath(study or "")
        arguments = "orchestration.cli.commands:run_for_caller", path, os.fspath(workspace), failure
        with (
            output.open("wb") as stdout,
            child.running(*arguments, stdout=stdout, stderr=subprocess.PIPE, without=_OF_LAUNCHERS) as process,
        ):
            assert process.stderr
            # A notebook shows only what goes through its own sys.stderr and sys.stdout.
            chunks = iter(lambda: os.read(process.stderr.fileno(), 65536), b"")  # type: ignore[union-attr]
            for text in codecs.iterdecode(chunks, "utf-8", "replace"):
                print(text, end="", file=sys.stderr, flush=True)
            code = process.wait()
        print(output.read_text(encoding="utf-8", errors="replace"), end="", flush=True)
        if failure.exists():
            message = json.loads(failure.read_bytes())
            raise GlottoscopeError(re.sub(rf"{re.escape(str(written))}(, line \d+)?", "study", message))
        if code:
            raise GlottoscopeError(f"The run ended abruptly, with exit code {code}. Run again; finished work is kept.")


def _write_study(study: Mapping[str, Any], path: Path) -> Path:
    try:
        values = json.loads(json.dumps({"relative_to": Path.cwd(), **study}, default=os.fspath))
    except (TypeError, ValueError) as error:
        raise GlottoscopeError(f"A study can hold only text, paths, numbers, lists and dicts: {error}.") from None
    values["relative_to"] = str(Path(str(values["relative_to"])).expanduser().absolute())
    path.write_text(yaml.safe_dump(values, sort_keys=False), encoding="utf-8")
    return path
