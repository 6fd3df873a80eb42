"""Described columns. A description goes into the Parquet file, dbt's sources, the UI and docs/tables.md."""

from typing import Literal, NamedTuple

import pyarrow as pa

TEXT, INT, FLOAT, BOOL = pa.string(), pa.int32(), pa.float64(), pa.bool_()
Role = Literal["studied", "named"]


class Column(NamedTuple):
    type: pa.DataType
    description: str
    # For language keys. All get a row in `languages`, and the studied ones get typological distances too.
    languages: Role | None = None


def schema(**columns: Column) -> pa.Schema:
    return pa.schema(
        pa.field(name, column.type, metadata={"description": column.description, "languages": column.languages or ""})
        for name, column in columns.items()
    )


def description(field: pa.Field) -> str:
    return field.metadata[b"description"].decode()


def language_fields(columns: pa.Schema, role: Role) -> list[pa.Field]:
    return [field for field in columns if field.metadata[b"languages"] == role.encode()]


def language(description: str = "The language's key.") -> Column:
    return Column(TEXT, description, "studied")


MODEL = Column(TEXT, "The model's name in the study file.")
LAYER = Column(INT, "0 is the embeddings; the highest is the last hidden state.")
PAIR = {
    "language_a": language("One language of the pair. Each pair is there once."),
    "language_b": language("The other, which sorts after it."),
}
ANSWER_KEY = {
    "dataset": Column(TEXT, "The set of questions or facts."),
    "prompt_code": Column(TEXT, "The file's own code for the prompt's language."),
    "question_id": Column(TEXT, "The question's id, the same in every language."),
}
