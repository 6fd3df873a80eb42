"""A toy analysis, in just the places that docs/architecture.md lists. tests/test_wheel.py runs it."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
NEW = {
    "glottoscope/NAME/analysis.py": """
import pyarrow as pa

from glottoscope.columns import INT, Column, language, schema
from glottoscope.steps.declaration import Analysis, Estimate, Step
from glottoscope.steps.estimates import size_of
from glottoscope.steps.inputs import Inputs


def count(task):
    rows = task.rows("sentences")
    counts = [len(text.own) for text in task.encoder()(rows["text"].to_pylist())]
    yield pa.table({"language": rows["language"], "n_tokens": counts})


COUNTS = Step(
    "token_counts",
    "The length of each sentence.",
    schema(language=language(), n_tokens=Column(INT, "Its subwords.")),
    count,
    settings=Inputs.weights,
    corpora=("sentences",),
    estimate=lambda inputs: Estimate(1000 * size_of(inputs, "sentences").items),
)
TOY = Analysis("toy", "Measuring lengths", (COUNTS,))
""",
    "assets/NAME.py": (ROOT / "assets" / "probes.py").read_text().replace("probes", "toy").replace("PROBES", "TOY"),
    "dbt_project/models/marts/": """
select model, name, sum(n_tokens)::int as n_tokens
from {{ source('raw', 'token_counts') }} join {{ ref('languages') }} using (language) group by all
""",
}
CHANGED = "glottoscope/planning/analyses.py"


def add_toy_analysis(source):
    """Adds it to a copy of the repository."""
    for place, text in NEW.items():
        path = source / (place + "toy_lengths.sql" * place.endswith("/")).replace("NAME", "toy")
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    listed = "from glottoscope.toy.analysis import TOY\nANALYSES = (TOY, "
    (source / CHANGED).write_text((source / CHANGED).read_text().replace("ANALYSES = (", listed))
