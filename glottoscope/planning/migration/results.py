"""Upgrades one stored Parquet file.

Before format 3, a file had no checksum and no digests of its items, and only its folder said whose a server's answers
were. Before format 4, a stamp held a server's address, and any credentials among the options.
"""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from glottoscope.corpora.formats import FORMATS
from glottoscope.generation.replies import is_cut_off
from glottoscope.planning.analyses import STEPS
from glottoscope.steps.declaration import Step
from glottoscope.steps.growth_declaration import DIGEST_FIELD
from glottoscope.study.credentials import without_credentials
from glottoscope.workspace.checksums import is_sealed
from glottoscope.workspace.digests import digest, table_digest
from glottoscope.workspace.layout import Workspace, write_bytes
from glottoscope.workspace.results import Result
from glottoscope.workspace.store import Stamp, open_parquet, peek_stamp, read_parquet, read_stamp, write_stamped

_FIRST_SEALED_FORMAT = 3


def stamp_of_any_format(path: Path) -> Stamp | None:
    """Returns None if the file is missing or damaged. One from before checksums only has to be readable."""
    stamp = peek_stamp(path)
    if stamp is None or stamp.format_version >= _FIRST_SEALED_FORMAT or is_sealed(path):
        return read_stamp(path)
    try:
        with pq.ParquetFile(path) as file:
            return stamp if sum(map(len, file.iter_batches(1024))) == file.metadata.num_rows else None
    except Exception:  # Arrow has a different error for each kind of damage
        return None


def upgraded_stamp(old: Stamp, path: Path) -> Stamp:
    """Returns the stamp in today's form, under the id that other stamps' `made_from` and `replaces` know it by."""
    inputs, known = dict(old.inputs), old
    if old.format_version < _FIRST_SEALED_FORMAT and "name" not in inputs and _has_address(inputs.get("model")):
        inputs["name"] = path.parent.name.removeprefix("model=")
        known = replace(old, inputs=inputs, fingerprint=digest(inputs))
    inputs = without_secrets(inputs)
    return old if inputs == old.inputs else replace(old, inputs=inputs, kept_id=known.id)


def without_secrets(inputs: dict[str, Any]) -> dict[str, Any]:
    found = dict(inputs)
    for role in ("model", "judge"):
        if (who := found.get(role)) and _has_address(who):
            found[role] = {"server": digest(who["url"])} | {key: who[key] for key in who if key != "url"}
    if "options" in found:
        found["options"] = without_credentials(found["options"])
    return {key: value for key, value in found.items() if key != "options" or value}


def _has_address(who: Any) -> bool:
    return isinstance(who, dict) and "url" in who


def rewrite(result: Result, workspace: Workspace, scratch: Path, with_vectors: bool) -> None:
    """Writes the same rows again, with a checksum and with the digests by which a growing step finds them."""
    path, stamp = result.path, upgraded_stamp(result.stamp, result.path)
    if is_without_budget(stamp):
        stamp = replace(
            stamp, details=stamp.details | {"n_with_reasoning_budget": _count_cut_off(path)}, kept_id=stamp.id
        )
    step = STEPS.get(path.parent.parent.name)
    with open_parquet(path) as file:
        schema = pa.schema([own for own in file.schema_arrow if with_vectors or own.name != "vector"])
        tables: Iterable[pa.Table] = (file.read_row_group(at, schema.names) for at in range(file.num_row_groups))
        if step and (growth := step.growth) and not is_sealed(path):
            items = growth.digested(lambda key: _corpus_behind(stamp, step, key, workspace))
            schema, tables = schema.append(DIGEST_FIELD), (growth.with_digests(rows, items) for rows in tables)
        write_stamped(path, scratch, schema, tables, lambda _: stamp)


def is_without_budget(stamp: Stamp) -> bool:
    """Format 1 had no budget for reasoning, so its stamps do not say whether a truncated reply would need one."""
    return (
        "model" in stamp.inputs
        and bool(stamp.details.get("n_truncated"))
        and ("n_with_reasoning_budget" not in stamp.details)
    )


def _count_cut_off(path: Path) -> int:
    rows = read_parquet(path)
    return sum(is_cut_off(text, True) for text in rows.filter(rows["is_truncated"])["response"].to_pylist())


def _corpus_behind(stamp: Stamp, step: Step, key: str, workspace: Workspace) -> pa.Table:
    """Returns the stored corpus, with no rows if it is no longer the one that the result was made from."""
    if stamp_of_any_format(workspace.corpus(key)):
        rows = read_parquet(workspace.corpus(key))
        if table_digest(rows.select(step.columns or rows.column_names)) == stamp.inputs.get(key):
            return rows
    return FORMATS[key].schema.empty_table()


def blank_stamp(path: Path) -> None:
    """Overwrites the stamp with spaces, and leaves every other byte where it is."""
    text = pq.read_metadata(path).metadata[b"glottoscope"]
    write_bytes(path, path.read_bytes().replace(text, b" " * len(text)))
