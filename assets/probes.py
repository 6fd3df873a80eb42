import dagster as dg

from assets.partitions import Options, Results, make_selected, specs
from glottoscope.planning.project import Project
from glottoscope.probes.analysis import PROBES


@dg.multi_asset(specs=specs(PROBES), can_subset=True)
def probes(context: dg.AssetExecutionContext, config: Options, project: dg.ResourceParam[Project]) -> Results:
    """Trains a part-of-speech probe on each language and layer, and tests it on all."""
    yield from make_selected(context, config, project, PROBES)
