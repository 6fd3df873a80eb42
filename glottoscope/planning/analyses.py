"""Every analysis. Each declares itself in its own package."""

from difflib import get_close_matches

from glottoscope.answers.analysis import ANSWERS
from glottoscope.atlas.analysis import ALIGNMENT, MODELING, TOKENIZATION
from glottoscope.errors import GlottoscopeError
from glottoscope.facts.analysis import FACTS
from glottoscope.probes.analysis import PROBES
from glottoscope.ranked.analysis import RANKED
from glottoscope.similarity.analysis import SIMILARITY
from glottoscope.steps.declaration import Analysis
from glottoscope.study import Study
from glottoscope.trees.analysis import TREES

ANALYSES = (SIMILARITY, PROBES, TREES, ANSWERS, FACTS, RANKED, TOKENIZATION, MODELING, ALIGNMENT)
STEPS = {step.name: step for analysis in ANALYSES for step in analysis.steps}


def chosen_analyses(study: Study) -> list[Analysis]:
    """Returns those that the study's `analyses` names, or all. Raises for one that is unknown or has no data."""
    by_name = {analysis.name: analysis for analysis in ANALYSES}
    for name in study.analyses or ():
        if name not in by_name:
            close = get_close_matches(name, by_name, n=1)
            advice = f"Did you mean {close[0]}?" if close else f"The analyses are {', '.join(by_name)}."
            raise GlottoscopeError(f"{study.path}: `analyses` names {name[:40]!r}, which is none. {advice}")
        keys, takes_files = by_name[name].corpora, "imported" in by_name[name].kinds
        if not any(map(study.data.entries, keys)) and not (takes_files and any(own.answers for own in study.models)):
            raise GlottoscopeError(
                f"{study.path}: `analyses` names {name}, which has no data. "
                f"Add {' or '.join(f'`{key}`' for key in keys)} under `data`, or take it off the list."
            )
    return [analysis for analysis in ANALYSES if analysis.is_chosen(study)]
