import dagster as dg

from assets.partitions import Options, Results, make_selected, specs
from glottoscope.planning.project import Project
from glottoscope.similarity.analysis import SIMILARITY


@dg.multi_asset(specs=specs(SIMILARITY), can_subset=True)
def similarity(context: dg.AssetExecutionContext, config: Options, project: dg.ResourceParam[Project]) -> Results:
    """Embeds words and sentences, and compares each pair of languages."""
    yield from make_selected(context, config, project, SIMILARITY)
