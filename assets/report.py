import dagster as dg
from dagster_duckdb import DuckDBResource

from assets.reporting import clear_failures
from glottoscope.planning.project import Project
from glottoscope.report.report_file import write_report

# `glottoscope ui` serves the report here. Without a host, the link works through any tunnel.
ADDRESS = "/report.html"


def report_asset(tables: list[str]) -> dg.AssetsDefinition:
    @dg.asset(deps=tables, group_name="report", kinds={"html"})
    def report(project: dg.ResourceParam[Project], duckdb: DuckDBResource) -> dg.MaterializeResult:
        """Every table and figure of both papers, in one file that opens offline. Made from the warehouse alone."""
        with clear_failures():
            fingerprint = write_report(project.workspace, duckdb.get_connection)
        path = project.workspace.report
        metadata = {
            "open": dg.MetadataValue.url(ADDRESS),
            "path": dg.MetadataValue.path(path),
            "bytes": dg.MetadataValue.int(path.stat().st_size),
        }
        return dg.MaterializeResult(metadata=metadata, data_version=dg.DataVersion(fingerprint))

    return report
