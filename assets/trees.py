import dagster as dg

from assets.partitions import Options, Results, make_selected, specs
from glottoscope.planning.project import Project
from glottoscope.trees.analysis import TREES


@dg.multi_asset(specs=specs(TREES), can_subset=True)
def trees(context: dg.AssetExecutionContext, config: Options, project: dg.ResourceParam[Project]) -> Results:
    """Induces a tree from each layer, and compares it with every language's gold tree."""
    yield from make_selected(context, config, project, TREES)
