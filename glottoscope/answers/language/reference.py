"""How the default identifier labels text of known language. `write_reference` makes the file."""

import csv
from pathlib import Path

import pyarrow as pa

PATH = Path(__file__).with_suffix(".csv")
REFERENCE = pa.schema(
    {
        "language": pa.string(),
        "script": pa.string(),  # in the form of `prompt_script`
        "is_answer": pa.bool_(),  # counted, rather than unclear
        "candidates": pa.list_(pa.string()),  # the one label of an answer; empty if the text could be in any language
        "n_sentences": pa.int32(),
    }
)


def read_reference() -> pa.Table:
    with PATH.open(encoding="utf-8", newline="") as file:
        rows = [
            row
            | {
                "is_answer": row["is_answer"] == "true",
                "candidates": row["candidates"].split(),
                "n_sentences": int(row["n_sentences"]),
            }
            for row in csv.DictReader(file)
        ]
    return pa.Table.from_pylist(rows, REFERENCE)
