"""The cluster's run launcher puts each run on the queue that fits its work. Users' instance files name this module."""

from dagster._core.launcher import LaunchRunContext
from dagster_celery.launcher import CeleryRunLauncher
from dagster_celery.tags import DAGSTER_CELERY_QUEUE_TAG

from orchestration.runs import PARTITION_TAG


class RoutingCeleryRunLauncher(CeleryRunLauncher):
    """A job's tags could not choose the queue, since the UI launches assets through a job of Dagster's own."""

    def launch_run(self, context: LaunchRunContext) -> None:
        run = context.dagster_run
        is_for_model = PARTITION_TAG in run.tags or "dagster/asset_partition_range_start" in run.tags
        queue = {DAGSTER_CELERY_QUEUE_TAG: run.tags.get(DAGSTER_CELERY_QUEUE_TAG, "gpu" if is_for_model else "cpu")}
        self._instance.add_run_tags(run.run_id, queue)
        super().launch_run(context._replace(dagster_run=run.with_tags({**run.tags, **queue})))
