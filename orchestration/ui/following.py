"""The UI follows changes to the study's `schedule` and `sql`, which alone are part of the definitions.

Each run loads the definitions anew. They are made from the dbt manifest that the UI shows, so that SQL which is being
edited can neither keep a run from loading nor change the graph under a backfill.
"""

from pathlib import Path

import click
import dagster as dg

from glottoscope.errors import GlottoscopeError
from glottoscope.planning.project import Project
from glottoscope.study import Study, load_study
from glottoscope.warehouse.dbt_files import dbt_digest
from glottoscope.workspace.layout import Workspace, write_bytes, write_text
from orchestration.build.dbt import parse_project
from orchestration.runs import is_backfilling, runs_in_flight
from orchestration.ui.pacing import cron_of

MANIFEST = "GLOTTOSCOPE_UI_MANIFEST"


def shown_manifest(workspace: Workspace) -> Path:
    return workspace.root / "dagster" / "manifest.json"


def mistake_in_sql(project: Project) -> str | None:
    """Returns dbt's complaint about the study's SQL as it is now, if the UI has met one."""
    path = _complaint(project.study, project.workspace)
    return path.read_text(encoding="utf-8") if path.exists() else None


def _complaint(study: Study, workspace: Workspace) -> Path:
    return workspace.root / "dagster" / f"mistake-{dbt_digest(study)[:16]}.txt"


class Follower:
    """A follower watches the study file, and keeps the manifest that the UI shows."""

    def __init__(self, project: Project, instance: dg.DagsterInstance) -> None:
        self._path, self._workspace, self._instance = project.study.path, project.workspace, instance
        self._show(project.as_written)

    def needs_reload(self) -> bool:
        """Says whether the definitions have changed. That waits until they are sound, and no run is under way."""
        try:
            study = load_study(self._path)
            is_shown = self._shown == (cron_of(study), dbt_digest(study))
            if is_shown or (complaint := _complaint(study, self._workspace)).exists():
                return False
        except (GlottoscopeError, OSError):
            return False  # the check `is_current` shows the mistake
        try:
            parse_project(study, self._workspace)
            if is_backfilling(self._instance) or runs_in_flight(self._instance):
                return False
            self._show(study)
        except GlottoscopeError as error:
            click.echo(f"Error: {error}", err=True)
            write_text(complaint, str(error))
            return False
        except FileNotFoundError:
            return False  # a file was moved or parsed again meanwhile, so the next look tries again
        return True

    def _show(self, study: Study) -> None:
        state = cron_of(study), dbt_digest(study)
        write_bytes(shown_manifest(self._workspace), parse_project(study, self._workspace).read_bytes())
        self._shown = state
        for old in shown_manifest(self._workspace).parent.glob("mistake-*.txt"):
            old.unlink()
