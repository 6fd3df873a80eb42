import dagster as dg

from assets.partitions import Options, Results, make_selected, specs
from glottoscope.answers.analysis import ANSWERS
from glottoscope.planning.project import Project


@dg.multi_asset(specs=specs(ANSWERS), can_subset=True)
def answers(context: dg.AssetExecutionContext, config: Options, project: dg.ResourceParam[Project]) -> Results:
    """Gets a response to each question, names its kind and language, and scores it."""
    yield from make_selected(context, config, project, ANSWERS)
