import dagster as dg

from assets.partitions import Options, Results, make_selected, specs
from glottoscope.planning.project import Project
from glottoscope.ranked.analysis import RANKED


@dg.multi_asset(specs=specs(RANKED), can_subset=True)
def ranked(context: dg.AssetExecutionContext, config: Options, project: dg.ResourceParam[Project]) -> Results:
    """Ranks each question's choices by the model's probabilities."""
    yield from make_selected(context, config, project, RANKED)
