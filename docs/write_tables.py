"""Writes tables.md from the dbt project's own descriptions: `make docs`."""

import tempfile
from pathlib import Path
from typing import Any

from glottoscope.workspace.layout import Workspace
from orchestration.dbt import load_manifest

PAGE = Path(__file__).with_name("tables.md")
_INTRODUCTION = """\
# Tables

Generated from the dbt project by `make docs`. All are in the schema `main` of `warehouse.duckdb`, which also holds
these descriptions (`select table_name, column_name, comment from duckdb_columns()`). Shares run from 0 to 1, and
what is undefined is null. [Methods](methods.md) has the definitions.
"""


def table_reference(manifest: dict[str, Any]) -> str:
    tables = [node for node in manifest["nodes"].values() if node["schema"] == "main"]
    sections = [_INTRODUCTION]
    for table in sorted(tables, key=lambda node: node["name"]):
        rows = "".join(f"| `{name}` | {column['description']} |\n" for name, column in table["columns"].items())
        sections.append(f"## {table['name']}\n\n{table['description']}\n\n| column | meaning |\n|---|---|\n{rows}")
    return "\n".join(sections)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        PAGE.write_text(table_reference(load_manifest(Workspace.at(folder).create())), encoding="utf-8")
