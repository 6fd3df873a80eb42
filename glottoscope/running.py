"""The command starts here, from a shell or from `glottoscope.run`. The library only names its entry points."""

import codecs
import json
import os
import pkgutil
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
_OF_LAUNCHERS = (
    *(f"{scope}{name}=" for scope in ("", "LOCAL_", "GROUP_", "ROLE_") for name in ("RANK", "WORLD_SIZE")),
    *("MASTER_ADDR=", "MASTER_PORT=", "TORCHELASTIC_", "ACCELERATE_", "FSDP_", "PARALLELISM_CONFIG_"),
    *("PMI_", "OMPI_COMM_WORLD_", "MV2_COMM_WORLD_", "MPI_LOCAL"),
)


def main() -> None:
    """Runs the `glottoscope` command, even if the user has a module named `orchestration` on the path."""
    child.import_ours("orchestration")
    pkgutil.resolve_name("orchestration.cli:main")()


def run(study: str | Path | Mapping[str, Any] | None = None, workspace: str | Path = "results") -> None:
    """Makes what is missing or stale, builds and tests the warehouse and writes the report, as `glottoscope run` does.

    It works in a process of its own, so the caller's is left as it was.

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
