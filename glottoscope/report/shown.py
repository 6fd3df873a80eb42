"""Which models the page's charts and menu have. A chart of a hundred models could not be read, and would be slow."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain

from duckdb import DuckDBPyConnection

from glottoscope.warehouse.rows import grouped, literal, natural_order, rows

MOST_MODELS = 10
_MOST_OF_A_SERIES = 5
_SHOWN: ContextVar[list[str] | None] = ContextVar("shown", default=None)


def models_to_show(connection: DuckDBPyConnection, wanted: Sequence[str]) -> list[str] | None:
    """Returns the models to show, or None for all. The `wanted` ones come first, then the last checkpoints."""
    models = [row["model"] for row in rows(connection, "select distinct model from analyses")]
    if len(models) <= MOST_MODELS:
        return None
    measured = "semi join (from analyses where status = 'published') using (model)"
    found = sorted(rows(connection, f"from checkpoints {measured}"), key=lambda row: row["step"])
    series = [[row["model"] for row in own] for _, own in sorted(grouped(found, "series").items())]
    query = "select baseline from language_differences group by baseline order by count(*) desc, baseline limit 3"
    ranked = chain(
        wanted,
        (own[-1] for own in series),
        (row["baseline"] for row in rows(connection, query)),
        (row["model"] for row in rows(connection, f"from models {measured} anti join checkpoints using (model)")),
        (own[0] for own in series),
        (own[len(own) * at // (_MOST_OF_A_SERIES - 1)] for at in range(1, _MOST_OF_A_SERIES - 1) for own in series),
    )
    return sorted(list(dict.fromkeys(ranked))[:MOST_MODELS], key=natural_order) or None


@contextmanager
def showing(models: list[str] | None) -> Iterator[None]:
    """Makes `of_shown` and `is_shown` keep to these models. Outside it, as in the export, they keep all."""
    token = _SHOWN.set(models)
    try:
        yield
    finally:
        _SHOWN.reset(token)


def is_shown(model: str) -> bool:
    models = _SHOWN.get()
    return models is None or model in models


def of_shown(query: str, columns: Sequence[str] = ("model",)) -> str:
    """Returns the query, narrowed to the rows whose `columns` name models that are shown."""
    if (models := _SHOWN.get()) is None:
        return query
    rules = [f"{column} in ({', '.join(map(literal, models))})" for column in columns]
    return f"from ({query}\n) where {' and '.join(rules)}"
