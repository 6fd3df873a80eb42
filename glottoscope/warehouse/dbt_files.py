"""The files of a study's dbt project: ours, the sources that the analyses declare, and the user's own."""

import shutil
from functools import cache
from pathlib import Path

import yaml

from glottoscope.columns import description
from glottoscope.planning.build_inputs import PARTS, contents_digest, own_files, written_files
from glottoscope.study import Study
from glottoscope.warehouse.raw import raw_tables

OWN_COPY = "sql"  # holds a copy of the study's whole `sql` folder, where profiles.yml has DuckDB look for files


def dbt_files(study: Study | None) -> dict[str, bytes]:
    """Returns the content of each file that dbt parses, by its path in the project."""
    return written_files(study) | {"models/staging/sources.yml": _sources()}


def dbt_digest(study: Study | None) -> str:
    return contents_digest(dbt_files(study))


def write_dbt_files(study: Study | None, folder: Path) -> None:
    """Writes the project into `folder`, and leaves dbt's own output and the draft as they are."""
    files = {folder / name: content for name, content in dbt_files(study).items()}
    for path in [path for part in PARTS for path in (folder / part).rglob("*") if path.is_file() and path not in files]:
        path.unlink()
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def copy_own_files(study: Study, folder: Path) -> None:
    """Puts the files of the study's `sql` folder where its models can read them by relative paths."""
    shutil.rmtree(folder / OWN_COPY, ignore_errors=True)
    for name, path in own_files(study).items():
        (folder / OWN_COPY / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / OWN_COPY / name)


@cache
def _sources() -> bytes:
    tables = [
        {
            "name": table.name,
            "description": table.description,
            "config": {"meta": {"dagster": {"asset_key": [table.asset]}}},
            "columns": [{"name": field.name, "description": description(field)} for field in table.schema],
        }
        for table in raw_tables()
    ]
    return yaml.safe_dump({"sources": [{"name": "raw", "tables": tables}]}, sort_keys=False).encode()
