import dagster as dg

from assets.partitions import Options, Results, make_selected, specs
from glottoscope.atlas.analysis import ALIGNMENT, MODELING, TOKENIZATION
from glottoscope.planning.project import Project


@dg.multi_asset(specs=specs(TOKENIZATION), can_subset=True)
def tokenization(context: dg.AssetExecutionContext, config: Options, project: dg.ResourceParam[Project]) -> Results:
    """Counts the subwords that each language takes. It needs only the tokenizer."""
    yield from make_selected(context, config, project, TOKENIZATION)


@dg.multi_asset(specs=specs(MODELING), can_subset=True)
def modeling(context: dg.AssetExecutionContext, config: Options, project: dg.ResourceParam[Project]) -> Results:
    """Measures a decoder's loss on each sentence and each held-out text."""
    yield from make_selected(context, config, project, MODELING)


@dg.multi_asset(specs=specs(ALIGNMENT), can_subset=True)
def alignment(context: dg.AssetExecutionContext, config: Options, project: dg.ResourceParam[Project]) -> Results:
    """Pools the first sentences as MEXA does, and compares each language's with the English ones."""
    yield from make_selected(context, config, project, ALIGNMENT)
