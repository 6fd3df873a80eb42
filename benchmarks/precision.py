"""What bfloat16 does to the published numbers: a study on 20 PUD sentences, run in both precisions."""

import os
import tempfile
from pathlib import Path
from typing import Any
from unittest.mock import patch

import yaml

from benchmarks.commands import run_study
from glottoscope import load_study, read_table
from glottoscope.planning.plan import Plan
from glottoscope.planning.project import Project
from glottoscope.steps.making import make_partition
from glottoscope.study import PRESETS
from glottoscope.workspace.layout import Workspace

N_SENTENCES = 20
LANGUAGES = ["ar", "cs", "de", "en", "es", "fi", "fr", "hi", "is", "it", "ja", "ko", "pt", "ru", "tr", "zh"]
# table: its key, then the columns to compare
TABLES = {
    "language_similarity": ("model unit layer language_a language_b", "cosine centered_cosine retrieval"),
    "probe_transfer": ("model layer source_language target_language", "accuracy"),
    "tree_distances": ("model measure layer input_language gold_language", "normalized_distance"),
    "typology_correlations": ("model signal layer feature_set scope language", "r r_partial"),
    "structure_headlines": ("model signal feature_set", "r r_partial"),
}


def measure(corpora: Path, rounds: int) -> dict[str, Any]:
    models = yaml.safe_load((PRESETS / "starter.yaml").read_text(encoding="utf-8"))["models"]
    data = dict.fromkeys(("sentences", "pos", "treebanks"), "pud")
    study = {"models": models, "languages": LANGUAGES, "limit": dict.fromkeys(data, N_SENTENCES)}
    study["data"] = data | {"words": str(corpora / "northeuralex-subset" / "forms.tsv")}
    with tempfile.TemporaryDirectory() as name:
        folders = {dtype: Path(name) / dtype for dtype in ("float32", "bfloat16")}
        for dtype, folder in folders.items():
            _run_passes(folder, study | {"dtype": dtype}, corpora)
            run_study(folder, study | {"dtype": dtype}, corpora)
        return {"ratios": {}, "details": changes(*(folder / "results" for folder in folders.values()))}


def _run_passes(folder: Path, study: dict[str, Any], corpora: Path) -> None:
    folder.mkdir()
    (folder / "study.yaml").write_text(yaml.safe_dump(study), encoding="utf-8")
    with patch.dict(os.environ, GLOTTOSCOPE_DATA=str(corpora)):
        project = Project(load_study(folder / "study.yaml"), Workspace.at(folder / "results").create())
        for name, steps in Plan(project, may_download=True).work.items():
            for step in steps:
                make_partition(project.partitions(project.study.model(name)), step)


def changes(exact: Path, rounded: Path) -> dict[str, Any]:
    """Returns the median and the largest absolute change of each figure between two workspaces."""
    details = {}
    for table, (key, columns) in TABLES.items():
        rows = read_table(table, exact).merge(read_table(table, rounded), on=key.split(), validate="one_to_one")
        rows = rows.query("scope == 'matrix'") if "scope" in key else rows
        for signal, own in rows.groupby("signal") if "signal" in key else [("", rows)]:
            for column in columns.split():
                change = (own[f"{column}_x"] - own[f"{column}_y"]).abs()
                details[f"{table}.{column} {signal}".strip()] = {"median": change.median(), "max": change.max()}
    return details
