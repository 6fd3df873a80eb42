import dagster as dg

from assets.partitions import Options, Results, make_selected, specs
from glottoscope.facts.analysis import FACTS
from glottoscope.planning.project import Project


@dg.multi_asset(specs=specs(FACTS), can_subset=True)
def facts(context: dg.AssetExecutionContext, config: Options, project: dg.ResourceParam[Project]) -> Results:
    """Ranks each fact's candidate answers by the model's probabilities."""
    yield from make_selected(context, config, project, FACTS)
