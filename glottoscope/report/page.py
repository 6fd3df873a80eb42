import duckdb


def render_report(connection: duckdb.DuckDBPyConnection) -> str:
    return "<!doctype html>"
