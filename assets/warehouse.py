"""The dbt project as assets, and its tests as their checks."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Protocol

import dagster as dg
from dagster_duckdb import DuckDBResource
from pydantic import Field

from assets.reporting import PREVIEW_ROWS, clear_failures, code_block, preview
from glottoscope.errors import GlottoscopeError

Manifest = Mapping[str, Any]


@dataclass(frozen=True)
class Build:
    results: Mapping[str, Mapping[str, Any]]  # dbt's result for each node, in the order that it ran them
    fingerprint: str
    failure: str | None  # why nothing was published
    advice: Mapping[str, str]  # for each failed test, how to see its rows
    left_out: list[str]  # the models' analyses that are not current


class Builder(Protocol):
    def build(self, may_leave: Collection[str] | None) -> Build: ...


class Publishing(dg.Config):
    leave_out_stale: bool = Field(
        default=False, description="Build even if results that the warehouse has now are stale, and would leave it."
    )
    leave_out: list[str] = Field(default=[], description="Allow that for these models only.")


def leaving_out(models: Collection[str]) -> dict[str, Any]:
    """Returns the run configuration of a build that may lose these models' stale results."""
    return {"ops": {"warehouse": {"config": {"leave_out": sorted(models)}}}}


def _asset_specs(manifest: Manifest) -> list[dg.AssetSpec]:
    # dagster_dbt imports all of dbt, which a run of a model does not need.
    from dagster_dbt import DagsterDbtTranslator, DagsterDbtTranslatorSettings, build_dbt_asset_specs

    class Translator(DagsterDbtTranslator):
        def get_asset_key(self, dbt_resource_props: Mapping[str, Any]) -> dg.AssetKey:
            if dbt_resource_props["resource_type"] == "source":
                return super().get_asset_key(dbt_resource_props)
            return dg.AssetKey(dbt_resource_props["name"])

        def get_group_name(self, dbt_resource_props: Mapping[str, Any]) -> str:
            """A model's group is its folder, such as marts_answers, unless the user has given it one."""
            folders = PurePath(dbt_resource_props["original_file_path"]).parent.parts
            name = "_".join(folders[1:] if folders[0] == "models" else folders) or "models"
            return super().get_group_name(dbt_resource_props) or re.sub(r"\W", "_", name, flags=re.ASCII)

        def get_metadata(self, dbt_resource_props: Mapping[str, Any]) -> Mapping[str, Any]:
            # dbt knows its tables by the name of the draft file.
            metadata = super().get_metadata(dbt_resource_props)
            return {key: value for key, value in metadata.items() if key != "dagster/table_name"}

    translator = Translator(DagsterDbtTranslatorSettings(enable_duplicate_source_asset_keys=True))
    specs = build_dbt_asset_specs(manifest=dict(manifest), dagster_dbt_translator=translator)
    return [spec.replace_attributes(skippable=False) for spec in specs]


def published_tables(manifest: Manifest) -> list[str]:
    return [node["name"] for node in _tables(manifest).values() if node["schema"] != "main_work"]


def _tables(manifest: Manifest) -> dict[str, Any]:
    nodes = {name: node for name, node in manifest["nodes"].items() if node["resource_type"] in ("model", "seed")}
    return {name: node for name, node in nodes.items() if node["config"]["materialized"] != "ephemeral"}


def warehouse_assets(manifest: Manifest) -> dg.AssetsDefinition:
    """Returns all tables as one op that cannot be subset, since only a whole build is ever published."""
    tables, published = _tables(manifest), published_tables(manifest)
    tests = {name: node for name, node in manifest["nodes"].items() if node["resource_type"] == "test"}
    checks = {name: _check_spec(test, tables) for name, test in tests.items() if test["config"]["enabled"]}
    # dbt lets two tests have one name.
    n_named = Counter(check.key for check in checks.values())
    for number, (name, check) in enumerate(sorted(checks.items())):
        if n_named[check.key] > 1:
            checks[name] = check._replace(name=f"{check.name}_{number}")

    @dg.multi_asset(specs=_asset_specs(manifest), check_specs=list(checks.values()))
    def warehouse(
        context: dg.AssetExecutionContext,
        config: Publishing,
        builder: dg.ResourceParam[Builder],
        duckdb: DuckDBResource,
    ) -> Iterator[dg.MaterializeResult | dg.AssetCheckResult]:
        with clear_failures():
            build = builder.build(None if config.leave_out_stale else config.leave_out)
            if build.left_out:
                context.log.warning(f"Left out, because failed, stale or not yet run: {', '.join(build.left_out)}.")
            if not build.failure:
                with duckdb.get_connection() as connection:
                    for node in (tables[name] for name in build.results if name in tables):
                        metadata = _describe(connection, node) if node["name"] in published else {}
                        version = dg.DataVersion(build.fingerprint)
                        yield dg.MaterializeResult(asset_key=node["name"], metadata=metadata, data_version=version)
            for name, result in build.results.items():
                if name in checks and result["status"] != "skipped":
                    yield _check_result(checks[name], result, build.advice.get(name))
            if build.failure:
                raise GlottoscopeError(build.failure)

    return warehouse


def _check_spec(test: Mapping[str, Any], tables: Manifest) -> dg.AssetCheckSpec:
    """A test that reads several tables belongs to the one that its name starts with, or else to the first."""
    read = [
        tables[name]["name"] for name in (test.get("attached_node"), *test["depends_on"]["nodes"]) if name in tables
    ]
    table = max((name for name in read if test["name"].startswith(name)), key=len, default=[*read, "build"][0])
    description = test["description"] or test["name"].removeprefix(f"{table}_").replace("_", " ").capitalize()
    is_blocking = test["config"]["severity"].lower() == "error"
    return dg.AssetCheckSpec(
        re.sub(r"\W", "_", test["name"], flags=re.ASCII), asset=table, description=description, blocking=is_blocking
    )


def _check_result(check: dg.AssetCheckSpec, result: Mapping[str, Any], advice: str | None) -> dg.AssetCheckResult:
    """A test that has not passed shows dbt's message, its SQL and the way to its failing rows."""
    has_passed = result["status"] == "pass"
    metadata = {"failing_rows": result["failures"]}
    if not has_passed:
        texts = {"query": result["compiled_code"], "to_see_the_rows": advice}
        metadata |= {"message": result["message"]} | {name: code_block(text) for name, text in texts.items() if text}
    return dg.AssetCheckResult(
        asset_key=check.asset_key,
        check_name=check.name,
        passed=has_passed,
        severity=dg.AssetCheckSeverity["WARN" if result["status"] == "warn" else "ERROR"],
        description=None if has_passed else f"{check.description} ({result['message']})",
        metadata=metadata,
    )


def _describe(connection: Any, node: Mapping[str, Any]) -> dict[str, Any]:
    place = [node["schema"], node["alias"]]
    table = connection.sql("from " + ".".join('"' + name.replace('"', '""') + '"' for name in place))
    columns = connection.execute(
        "select column_name, data_type, comment from duckdb_columns() where schema_name = ? and table_name = ?", place
    ).fetchall()
    return {
        "dagster/row_count": table.count("*").fetchall()[0][0],
        "dagster/column_schema": dg.TableSchema([dg.TableColumn(*column) for column in columns]),
        "preview": preview(table.limit(PREVIEW_ROWS).to_arrow_table().to_pylist()),
    }
