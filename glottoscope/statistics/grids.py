"""A grid holds answers as dense arrays, shaped (prompt codes, questions)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa


@dataclass(frozen=True)
class Grid:
    codes: np.ndarray  # sorted, as are the questions
    questions: np.ndarray
    languages: np.ndarray  # of each code
    genera: np.ndarray  # of each code; "" if unknown
    outcomes: Mapping[str, np.ndarray]  # int8: 1 for true, 0 for false, -1 for null or absent

    def part(self, codes: np.ndarray, questions: np.ndarray | None = None) -> "Grid":
        """Returns the grid of only these codes and questions, which must be sorted and present."""
        questions = self.questions if questions is None else questions
        if len(codes) == len(self.codes) and len(questions) == len(self.questions):
            return self
        rows, columns = np.searchsorted(self.codes, codes), np.searchsorted(self.questions, questions)
        outcomes = {name: values[rows][:, columns] for name, values in self.outcomes.items()}
        return Grid(codes, questions, self.languages[rows], self.genera[rows], outcomes)


def grids(rows: pd.DataFrame, outcomes: Iterable[str]) -> dict[tuple[str, str], Grid]:
    """Returns one grid per (model, dataset), with an array for each of the boolean columns named."""
    found = {}
    for (model, dataset), own in rows.groupby(["model", "dataset"]):
        row, codes = pd.factorize(own["prompt_code"], sort=True)
        column, questions = pd.factorize(own["question_id"], sort=True)
        per_code = own.iloc[np.unique(row, return_index=True)[1]]
        arrays = {name: np.full((len(codes), len(questions)), -1, np.int8) for name in outcomes}
        for name, array in arrays.items():
            array[row, column] = own[name].astype("Int8").fillna(-1).to_numpy(np.int8)
        labels = (codes, questions, per_code["language"], per_code["genus"].astype("str").fillna(""))
        codes, questions, languages, genera = (np.array(values.tolist(), dtype=str) for values in labels)
        found[str(model), str(dataset)] = Grid(codes, questions, languages, genera, arrays)
    return found


def membership(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the distinct labels, and a (labels, items) matrix that sums the items of each."""
    distinct = np.unique(labels)
    return distinct, (distinct[:, None] == labels).astype(np.float32)


def as_table(rows: Sequence[Mapping[str, Any]] | pd.DataFrame, schema: pa.Schema) -> pa.Table:
    """Returns a table that has its types even with no rows, and null for NaN."""
    frame = pd.DataFrame(rows).reindex(columns=schema.names)
    if frame.empty:
        return schema.empty_table()
    return pa.table([pa.array(frame[field.name], from_pandas=True).cast(field.type) for field in schema], schema=schema)
