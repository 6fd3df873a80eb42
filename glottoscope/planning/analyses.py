"""Every analysis. Each declares itself in its own package."""

from glottoscope.answers.analysis import ANSWERS
from glottoscope.atlas.analysis import ALIGNMENT, MODELING, TOKENIZATION
from glottoscope.facts.analysis import FACTS
from glottoscope.probes.analysis import PROBES
from glottoscope.ranked.analysis import RANKED
from glottoscope.similarity.analysis import SIMILARITY
from glottoscope.trees.analysis import TREES

ANALYSES = (SIMILARITY, PROBES, TREES, ANSWERS, FACTS, RANKED, TOKENIZATION, MODELING, ALIGNMENT)
STEPS = {step.name: step for analysis in ANALYSES for step in analysis.steps}
