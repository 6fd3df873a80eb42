"""A toy analysis, added to a copy of the source in just the places that docs/architecture.md lists."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.studies import query, write_answers, write_study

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


@pytest.mark.whole_run
def test_it_gets_its_dry_run_its_tables_and_its_place_in_the_report(tmp_path, tiny_model):
    source = tmp_path / "source"
    for package in ("glottoscope", "assets", "orchestration", "dbt_project"):
        shutil.copytree(ROOT / package, source / package)
    for place, text in NEW.items():
        path = source / (place + "toy_lengths.sql" * place.endswith("/")).replace("NAME", "toy")
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    registry = (
        (source / CHANGED)
        .read_text()
        .replace("ANALYSES = (", "from glottoscope.toy.analysis import TOY\nANALYSES = (TOY, ")
    )
    (source / CHANGED).write_text(registry)

    (tmp_path / "sentences.csv").write_text("en,de\nabc,abcde\nxy,z\n")
    models = [{"name": "a", "hub": tiny_model("bert").location}, {"name": "b", "answers": "answers.csv"}]
    write_answers(tmp_path / "answers.csv")
    write_study(tmp_path, models=models, data={"sentences": "sentences.csv"}, limit={"questions": 1})

    def run(*options):
        command = [sys.executable, "-m", "orchestration.cli", "run", "study.yaml", *options]
        variables = os.environ | {"PYTHONPATH": str(source)}
        return subprocess.run(
            command, cwd=tmp_path, env=variables, stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    assert re.search(r"a +token_counts +missing +4,000", run("--dry-run"))
    run()
    results = tmp_path / "results"
    assert query(results, "from toy_lengths order by all") == [("a", "English", 5), ("a", "German", 6)]
    assert query(results, "select model, n_rows from provenance where asset = 'token_counts'") == [("a", 4)]
    assert "Measuring lengths did not run for b. It needs" in (results / "report.html").read_text()
