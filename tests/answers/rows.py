"""Small tables for tests. Columns that a row does not give are null."""

import pyarrow as pa

from glottoscope.answers.schemas import GENERATIONS
from glottoscope.corpora.schemas import QUESTIONS


def _table(rows, schema):
    common = {"dataset": "quiz", "prompt_code": "de", "language": "de", "gold_answers": []}
    return pa.Table.from_pylist(
        [{**common, "question_id": f"q{index}", **row} for index, row in enumerate(rows)], schema
    )


def questions(*rows):
    return _table([{"prompt": row} if isinstance(row, str) else row for row in rows], QUESTIONS)


def generations(*rows):
    return _table(rows, GENERATIONS)
