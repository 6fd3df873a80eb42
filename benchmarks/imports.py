"""Imported answers: identifying the Language Confusion responses, and a whole run of the preset `genus-real`."""

import csv
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import yaml

from benchmarks.timing import require, speedup
from glottoscope import read_table
from glottoscope.study import PRESETS


def measure(corpora: Path, rounds: int) -> dict[str, Any]:
    """Each side runs in a new process, so its time includes loading the identifiers, and ours starting the workers."""
    from benchmarks.commands import run_study

    study = yaml.safe_load((PRESETS / "genus-real.yaml").read_text(encoding="utf-8"))
    study["models"] = [model for model in study["models"] if model["name"] != "gpt-3.5"]  # the corpora lack it
    confusion = [model for model in study["models"] if model["answers"][0].startswith("language-confusion")]
    seconds: dict[str, list[float]] = {"bare": [], "ours": []}
    with tempfile.TemporaryDirectory() as name:
        whole = run_study(Path(name), study, corpora)
        n_answers = len(read_table("responses", Path(name, "results")))
        for number in range(3 * rounds):  # a round is short, and its ratio moves by a fifth
            (folder := Path(name, str(number))).mkdir()
            (folder / "study.yaml").write_text(yaml.safe_dump({"models": confusion}), encoding="utf-8")
            timed = {side: _in_new_process(side, folder, corpora) for side in seconds}
            require(timed["bare"]["n_responses"] == timed["ours"]["n_responses"], "the sides read other responses")
            for side in seconds:
                seconds[side].append(timed[side]["seconds"])
    details = {
        "n_responses": timed["ours"]["n_responses"],
        **{f"{side}_seconds": median(own) for side, own in seconds.items()},
        "genus_real": whole | {"n_answers": n_answers},
    }
    return {"ratios": {"import_vs_identifier": speedup(seconds, "ours", "bare")}, "details": details}


def _in_new_process(side: str, folder: Path, corpora: Path) -> dict[str, float]:
    variables = os.environ | {"GLOTTOSCOPE_DATA": str(corpora), "OPENBLAS_NUM_THREADS": "1"}
    return json.loads(subprocess.check_output([sys.executable, "-m", __name__, side, folder], env=variables))


def _bare(_: Path) -> dict[str, float]:
    """Gives each whole response to each identifier once, and does nothing with what they say."""
    responses = []
    for path in Path(os.environ["GLOTTOSCOPE_DATA"], "language-confusion").glob("*.csv"):
        with path.open(encoding="utf-8", newline="") as file:
            responses += [row["completion"] for row in csv.DictReader(file)]
    controls = dict.fromkeys([*range(32), *range(127, 160)], " ")  # on which CLD2 raises
    responses = [text.translate(controls) for text in responses]

    start = perf_counter()
    import py3langid
    import pycld2

    for text in responses:
        pycld2.detect(text, isPlainText=True, bestEffort=True)
        py3langid.classify(text)
    return {"seconds": perf_counter() - start, "n_responses": len(responses)}


def _ours(folder: Path) -> dict[str, float]:
    """Times the step `response_languages` of each model, from Parquet to Parquet."""
    from glottoscope.answers.analysis import GENERATIONS, RESPONSE_LANGUAGES
    from glottoscope.planning.opening import open_project
    from glottoscope.steps.making import make_partition

    project = open_project(folder / "study.yaml", folder / "results")
    models = [project.partitions(model) for model in project.study.models]
    for partitions in models:
        make_partition(partitions, GENERATIONS)
    start = perf_counter()
    stamps = [make_partition(partitions, RESPONSE_LANGUAGES) for partitions in models]
    return {"seconds": perf_counter() - start, "n_responses": sum(stamp.n_rows for stamp in stamps if stamp)}


if __name__ == "__main__":
    print(json.dumps({"bare": _bare, "ours": _ours}[sys.argv[1]](Path(sys.argv[2]))))
