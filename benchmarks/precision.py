"""What bfloat16 does to the published numbers: a part of the starter study, run in both precisions."""

import tempfile
from pathlib import Path
from typing import Any

import yaml

from benchmarks.commands import run_study
from glottoscope import read_table
from glottoscope.study import PRESETS

LIMIT = {"words": 40, "sentences": 12, "pos": 10, "treebanks": 8, "questions": 2, "facts": 8}
# table: its key, then the columns to compare
TABLES = {
    "language_similarity": ("model unit layer language_a language_b", "cosine centered_cosine retrieval"),
    "probe_transfer": ("model layer source_language target_language", "accuracy"),
    "tree_distances": ("model measure layer input_language gold_language", "normalized_distance"),
    "typology_correlations": ("model signal layer feature_set scope language", "r"),
    "fact_consistency": ("model language_a language_b", "rankc"),
    "fact_accuracy": ("model language", "accuracy"),
    "fidelity_by_model": ("model", "genus_fidelity language_fidelity"),
}


def measure(corpora: Path, rounds: int) -> dict[str, Any]:
    study = yaml.safe_load((PRESETS / "starter.yaml").read_text(encoding="utf-8")) | {
        "limit": LIMIT,
        "max_new_tokens": 32,
    }
    with tempfile.TemporaryDirectory() as name:
        folders = {dtype: Path(name) / dtype for dtype in ("float32", "bfloat16")}
        details: dict[str, Any] = {
            dtype: run_study(folder, study | {"dtype": dtype}, corpora) for dtype, folder in folders.items()
        }

        def both(table: str, key: str) -> Any:
            exact, rounded = (read_table(table, folder / "results") for folder in folders.values())
            return exact.merge(rounded, on=key.split(), validate="one_to_one")

        for table, (key, columns) in TABLES.items():
            rows = both(table, key)
            groups = (
                rows.query("scope == 'matrix' and feature_set == 'syntax'").groupby("signal")
                if "signal" in key
                else [("", rows)]
            )
            for signal, own in groups:
                for column in columns.split():
                    change = (own[f"{column}_x"] - own[f"{column}_y"]).abs()
                    details[f"{table}.{column} {signal}".strip()] = {
                        "median": change.median(),
                        "max": change.max(),
                    }
        answers = both("responses", "model prompt_code question_id")
        details["responses"] = {"n": len(answers)} | {
            f"same_{column}": (answers[f"{column}_x"].fillna("") == answers[f"{column}_y"].fillna("")).mean()
            for column in ("response", "response_language")
        }
    return {"ratios": {}, "details": details}
