"""One model under several conditions, steering among them, and curves over the study's numeric tags."""

from functools import partial

import pyarrow as pa
from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Block, Cell, Figure, Result, Section, Table
from glottoscope.report.charts.dots import shares_by_model
from glottoscope.report.charts.lines import tag_lines
from glottoscope.report.queries import rows_of, run, run_shown
from glottoscope.report.sections.steering import steering_blocks
from glottoscope.report.tags import conditions_in_words, places_on_curves, tags_of
from glottoscope.report.wording import CURVES, counted_cell
from glottoscope.warehouse.notices import comparison_notes
from glottoscope.warehouse.rows import Row, grouped, rows
from glottoscope.warehouse.steering import STEERED, UNSTEERED
from glottoscope.warehouse.wording import (
    MIN_QUESTIONS,
    NAMES,
    SHARES,
    difference_text,
    interval,
    is_clear,
    listed,
    percent,
    points,
    q_text,
    score_text,
)

_MOST_CHANGES = 200
_MOST_NAMED = 3
_COMPARED = ("language_fidelity", "accuracy")
# Variants are models of one source and revision, asked in different ways. The first has the fewest conditions.
_VARIANTS = f"""
    with variants as (
        select model, source, conditions,
            first(model) over (alike order by len(json_keys(conditions)), model) as first_model
        from models where model not in {STEERED} window alike as (partition by source, revision, is_untrained, seed)
        qualify count(distinct conditions::varchar) over alike > 1
    )
"""
# The clear differences from a baseline that the study names, or that is the same model asked in another way.
# The section Training has those between checkpoints.
_CLEAR = f"""
    select d.*, coalesce(name, language) as name
    from {UNSTEERED} as d join models as own using (model) join models as other on d.baseline = other.model
    left join {NAMES} using (language)
    where outcome in ('better', 'worse') and (own.baseline is not null or own.source = other.source)
        and (d.model not in (select model from checkpoints) or own.revision = other.revision)
"""
_ORDER = "order by model, dataset, metric, abs(difference) desc, language"
_FIGURES = """
    select model, dataset, metric, value, low, high from answer_headlines unpivot ((value, low, high) for metric in (
        (language_fidelity, language_fidelity_low, language_fidelity_high) as language_fidelity,
        (genus_fidelity, genus_fidelity_low, genus_fidelity_high) as genus_fidelity,
        (accuracy, accuracy_low, accuracy_high) as accuracy
    ))
    union all by name
    select model, signal as metric, r_partial as value from structure_headlines where feature_set = 'syntax'
    union all by name
    select model, metric, median(value) as value
    from language_profile unpivot (value for metric in (premium, mexa_max))
    where language != 'en' group by all
    union all by name
    select model, dataset, metric, median(value) as value from language_scores
    where metric = 'bits_per_byte' group by all
"""
_METRICS = SHARES | CURVES
# A tag's value travels as text, since a learning rate of 1e-7 would not survive the rounding of numbers.
_CURVES = pa.schema(
    dict.fromkeys(("tag", "metric", "dataset", "figure", "model", "series", "tag_value"), pa.string())
    | dict.fromkeys(("value", "low", "high"), pa.float64())
)


def conditions_section(connection: DuckDBPyConnection) -> Section:
    table, curves = _table(connection), _curves(connection)
    notes = comparison_notes(connection) if table.rows or len(curves.source.table) else []
    blocks: list[Block] = [
        *steering_blocks(connection),
        table,
        _language_changes(connection),
        _dots(connection),
        curves,
        *notes,
    ]
    return Section("conditions", "Conditions", blocks)


def _table(connection: DuckDBPyConnection) -> Table:
    changes = ",\n".join(
        f"        any_value({column}) filter (metric = '{name}') as {name}_{column}"
        for name in _COMPARED
        for column in ("difference", "difference_low", "difference_high", "n_questions", "value_a", "value_b")
    )
    query = f"""{_VARIANTS}, changes as (
        select model_a as model, model_b as first_model, dataset,\n{changes}
        from model_differences group by all
    )
    from variants join answer_headlines using (model) left join changes using (model, first_model, dataset)
    where answer_headlines.kind = 'answered' order by source, dataset, model != first_model, model
    """
    source = run(connection, query)
    found = source.table.to_pylist()
    n_changes = sum(row[f"{name}_difference"] is not None for row in found for name in _COMPARED)
    clear = grouped(rows(connection, f"from ({_CLEAR}) {_ORDER}"), "model", "baseline", "dataset", "metric")

    def change(row: Row, name: str) -> Cell | None:
        return _change(row, name, n_changes, clear.get((row["model"], row["first_model"], row["dataset"], name), []))

    body = [
        [
            *(Cell(row["model"], row["source"]), conditions_in_words(row) or "None", row["dataset"]),
            *(cell for name in _COMPARED for cell in (counted_cell(row, name), change(row, name))),
        ]
        for row in found
    ]
    return Table(
        "conditions-table",
        "Conditions side by side",
        "One model, asked in different ways. A change is in percentage points from the first of them, on the "
        "prompts that count for both, so it can differ from the gap between their own figures. It is clear only if "
        "its 95% interval is from "
        f"{MIN_QUESTIONS} or more questions and, widened for the number of changes in this table, does not hold 0.",
        source,
        [
            "Model",
            "Conditions",
            "Data set",
            *(title for name in _COMPARED for title in (f"{SHARES[name]} (%)", "Change")),
        ],
        body,
        n_text_columns=3,
    )


def _change(row: Row, name: str, n_changes: int, clear: list[Row]) -> Cell | None:
    column = f"{name}_difference"
    if row[column] is None:
        return None
    paired = f"from {percent(row[f'{name}_value_b'])} to {percent(row[f'{name}_value_a'])}"
    if not interval(row, column):
        return Cell(points(row[column]), f"{paired}\nno interval")
    low, high = row[f"{column}_low"], row[f"{column}_high"]
    verdict = "clear" if is_clear(row, column, row[f"{name}_n_questions"], n_changes) else "not clear"
    if row[f"{name}_n_questions"] < MIN_QUESTIONS:
        verdict = "too few questions"
    lines = [paired, f"interval {points(low)} to {points(high)}", f"{verdict} over all languages" if clear else verdict]
    for outcome, found in grouped(clear, "outcome").items():
        names = listed([own["name"] for own in found]) if len(found) <= _MOST_NAMED else f"{len(found)} languages"
        lines.append(f"clearly {outcome} in {names}")
    return Cell(points(row[column]), "\n".join(lines))


def _language_changes(connection: DuckDBPyConnection) -> Table:
    clearest = f"{_CLEAR}    order by q, d.model, dataset, metric, language limit {_MOST_CHANGES}"
    source = run(connection, f"from ({clearest}\n) {_ORDER}")
    ((n,),) = connection.sql(_CLEAR).count("*").fetchall()
    rest = f" These are the {_MOST_CHANGES} clearest of {n:,}: `language_differences` has all." * (n > _MOST_CHANGES)
    return Table(
        "language-changes",
        "Languages that changed",
        "Each language in which a model is clearly better or worse than its baseline, on the items that both have. "
        "Clear means q < 0.05, which allows for the number of languages. Shares are in per cent, and their changes in "
        f"percentage points. Fewer bits per byte are better.{rest}",
        source,
        ["Model", "Data set", "Language", "Figure", "Outcome", "Change", "q"],
        [_language_change(row) for row in rows_of(source)],
        n_text_columns=5,
    )


def _language_change(row: Row) -> list[Cell | str]:
    value, change = (partial(style, metric=row["metric"]) for style in (score_text, difference_text))
    details = (
        f"from {value(row['baseline_value'])} to {value(row['value'])}, in {row['n']:,} items\n"
        f"interval {change(row['difference_low'])} to {change(row['difference_high'])}"
    )
    return [
        Cell(row["model"], f"against {row['baseline']}"),
        row["dataset"],
        Cell(row["name"], language=row["language"]),
        row["metric"].replace("_", " ").capitalize(),
        f"clearly {row['outcome']}",
        Cell(change(row["difference"]), details, row["difference"]),
        Cell(q_text(row["q"]), value=row["q"]),
    ]


def _dots(connection: DuckDBPyConnection) -> Figure:
    query = f"""{_VARIANTS}
    select source, fidelity_by_model.* from variants join fidelity_by_model using (model) order by all
    """
    names = {name: SHARES[name] for name in ("language_fidelity", "genus_fidelity", "accuracy")}
    return Figure(
        "by-condition",
        "Fidelity and accuracy by condition",
        "Lines are 95% intervals. Judge a change by its own interval, in the table above.",
        run_shown(connection, query),
        ["source", "dataset"],
        lambda: {"": shares_by_model(names, "Share of responses")},
        exported_by=("source",),
    )


def _curves(connection: DuckDBPyConnection) -> Figure:
    source = run(
        connection, f"select figures.*, tags from ({_FIGURES}) as figures join models using (model) order by all"
    )
    tags = {row["model"]: tags_of(row) for row in rows(connection, f"from models where model not in {STEERED}")}
    places = grouped(places_on_curves(tags), "model")
    found = [
        place | row | {"figure": _METRICS[row["metric"]]}
        for row in rows_of(source)
        if row["value"] is not None and row["metric"] in _METRICS
        for place in places.get(row["model"], [])
    ]
    curves = grouped(found, "tag", "metric", "dataset").values()
    drawn = [row for curve in curves if len({row["tag_value"] for row in curve}) > 1 for row in curve]
    return Figure(
        "tag-curves",
        "A figure over a numeric tag",
        "A point for each model with the tag, such as a training step. Models are joined if they have one `series`, "
        "or else if their other tags agree. A figure over all languages can hide one that got worse. "
        "Shares run from 0 to 1, and upright lines are 95% intervals. A partial r is the median over layers. "
        "A logarithmic scale has no place for "
        "a tag of 0 or less.",
        Result(source.query, pa.Table.from_pylist(drawn, _CURVES)),
        ["tag", "metric", "dataset"],
        lambda: {"Linear scale": tag_lines(False), "Logarithmic scale": tag_lines(True)},
        exported_by=("tag", "metric"),
    )
