"""Dagster's web server gets one more page, the report, so that one tunnel reaches both."""

import sys
from pathlib import Path

import dagster as dg
import uvicorn
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import WorkspaceFileTarget
from dagster_webserver import cli
from dagster_webserver.app import create_app_from_workspace_process_context
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from assets.report import ADDRESS

# The report holds models' text. In a sandbox, it cannot reach the UI that shares its address.
_HEADERS = {"Content-Security-Policy": "sandbox allow-scripts allow-downloads", "Cache-Control": "no-cache"}


def main() -> None:
    host, port, locations, report = sys.argv[1:]

    def send_report(_: Request) -> Response:
        if not Path(report).exists():
            return PlainTextResponse("There is no report yet.", status_code=404)
        return FileResponse(report, headers=_HEADERS)

    with dg.DagsterInstance.get() as instance:
        instance.optimize_for_webserver(
            cli.DEFAULT_DB_STATEMENT_TIMEOUT, cli.DEFAULT_POOL_RECYCLE, cli.DEFAULT_POOL_MAX_OVERFLOW
        )
        with WorkspaceProcessContext(instance, WorkspaceFileTarget(paths=[locations]), dg.__version__) as context:
            app = create_app_from_workspace_process_context(context)
            app.router.routes.insert(0, Route(ADDRESS, send_report))
            uvicorn.run(app, host=host, port=int(port), log_level="warning")
