"""Build the warehouse in a draft file, test it, and only then put it in place."""

import json
from dataclasses import dataclass
from pathlib import Path

import duckdb

from assets.warehouse import Build
from glottoscope.errors import GlottoscopeError
from glottoscope.study import load_study
from glottoscope.warehouse.publication import plan_publication
from glottoscope.warehouse.sources import write_sources
from glottoscope.workspace.layout import Workspace, move_into_place
from glottoscope.workspace.project import Project
from orchestration.dbt import DRAFT, dbt_log, run_dbt, sql_digest

_KEPT = "The last good warehouse was left as it was."


@dataclass(frozen=True)
class WarehouseBuilder:
    study: Path
    workspace: Workspace

    def build(self) -> Build:
        with self.workspace.working_on("warehouse") as scratch:
            # Read under the lock: a build that had to wait must not publish an older view of the study.
            project = Project(load_study(self.study), self.workspace)
            publication = plan_publication(project, sql_digest())
            if publication.is_empty:
                raise GlottoscopeError(f"No model has current results. {publication.lagging[0].note} {_KEPT}")
            try:
                write_sources(publication, scratch / DRAFT)
                # Unit tests check the SQL, not the data: they belong to the project's own test suite.
                passed = run_dbt(["build", "--exclude-resource-type", "unit_test"], scratch, self.workspace)
                results = _results(scratch)
                if not passed:
                    return Build(results, publication.fingerprint, self._explain(results))
                if not publication.partitions.items() <= plan_publication(project, sql_digest()).partitions.items():
                    raise GlottoscopeError(f"Another run replaced a partition during the build. Run again. {_KEPT}")
                _publish(scratch, self.workspace.warehouse)
            except duckdb.OperationalError as error:
                raise GlottoscopeError(f"{error}. Check free space and run again. {_KEPT}") from error
            return Build(results, publication.fingerprint, None)

    def _explain(self, results: dict[str, dict]) -> str:
        faults = [
            f"{name.split('.')[2]}: {' '.join(result['message'].split())[:200]}"
            for name, result in results.items()
            if result["status"] in ("error", "fail")
        ]
        cause = f" ({'; '.join(faults[:3])})" if faults else " (dbt stopped early: check free space and memory)"
        return f"The new warehouse failed its build or tests{cause}. See {dbt_log(self.workspace)}. {_KEPT}"


def _results(scratch: Path) -> dict[str, dict]:
    try:
        report = json.loads((scratch / "target" / "run_results.json").read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return {result["unique_id"]: result for result in report["results"]}


def _publish(scratch: Path, target: Path) -> None:
    """Copies the schema `main` to a compact file that DuckDB 1.4 and later can open."""
    finished = scratch / "finished.duckdb"
    with duckdb.connect(scratch / DRAFT) as draft:
        draft.execute("drop schema main_work cascade; drop schema raw cascade")
        quoted = str(finished).replace("'", "''")
        draft.execute(f"attach '{quoted}' as finished (storage_version 'v1.4.0')")
        draft.execute("copy from database draft to finished; checkpoint finished")
    # Read-only, so that a client cannot leave a write-ahead log, which would not fit the next file.
    finished.chmod(0o444)
    target.with_name(f"{target.name}.wal").unlink(missing_ok=True)
    move_into_place(finished, target)
