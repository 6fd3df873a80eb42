"""A series of checkpoints: each language's scores over the steps, and what clearly changed."""

from collections.abc import Callable, Iterator

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Block, Cell, Chart, Figure, Prose, Result, Section, Table
from glottoscope.report.charts.steps import TRENDS, lines_with_bands, thin_lines
from glottoscope.report.language_scores import heading
from glottoscope.report.queries import distinct, run
from glottoscope.report.training_finding import MOST_SERIES
from glottoscope.warehouse.rows import Row, literal, rows
from glottoscope.warehouse.training import CHANGES, step_text, trainings
from glottoscope.warehouse.wording import (
    METRICS,
    NAMES,
    SHARES,
    counted,
    difference_text,
    few,
    q_text,
    score_text,
)

_MOST_LINES = 6
_MOST_CHANGES = 100
_SAME, _BETTER, _FALLEN, _WORSE = map(literal, TRENDS)
_HEADINGS = " ".join(f"when '{metric}' then '{heading(metric)}'" for metric in METRICS)
# The languages that moved most are taken in turn from those that got worse, fell from their best, and got better.
_CURVES = f"""
    with trends as (
        select series, dataset, metric, language, max(abs(difference)) as distance,
            case
                when bool_or(since = 'baseline' and outcome = 'worse') then {_WORSE}
                when bool_or(outcome = 'worse') then {_FALLEN}
                when bool_or(outcome = 'better') then {_BETTER}
            end as trend,
            min(best_step) filter (outcome = 'worse') as fell_from,
            min(baseline) filter (since = 'baseline') as baseline
        from {CHANGES} group by all
    ), turns as (
        select series, dataset, metric, language, trends.* exclude (series, dataset, metric, language),
            row_number() over (partition by series, dataset, metric, trend order by distance desc, language) as turn
        from (select distinct series, dataset, metric, language from language_scores join checkpoints using (model))
        left join trends using (series, dataset, metric, language)
    ), curves as (
        select *, row_number() over (partition by series, dataset, metric order by trend is null, turn, trend desc)
            <= {_MOST_LINES} as moved_most
        from turns
    ), starts as (
        select series, dataset, metric, language, baseline, value as baseline_value
        from curves join (select * exclude (model), model as baseline from language_scores)
        using (baseline, dataset, metric, language)
        anti join (select series, model as baseline from checkpoints) using (series, baseline)
    )
    select series, case metric {_HEADINGS} else metric end || ' on ' || dataset as score,
        coalesce(name, language) as language_name, language, step, model,
        unit * value as value, unit * value_low as low, unit * value_high as high, n,
        coalesce(trend, {_SAME}) as trend, moved_most, coalesce(step = fell_from, false) as is_left_behind,
        starts.baseline, unit * baseline_value as baseline_value
    from (select *, if(metric in {tuple(SHARES)}, 100, 1) as unit from language_scores)
    join checkpoints using (model) join curves using (series, dataset, metric, language)
    left join starts using (series, dataset, metric, language) left join {NAMES} using (language)
    order by series, score, language_name, language, step
"""
_UNEQUAL = """
    select distinct dataset from language_scores join checkpoints using (model) where unfinished_share is null
    group by series, dataset, metric, language having min(n_items) < max(n_items)
    union
    select dataset from answer_headlines join checkpoints using (model)
    group by series, dataset having min(n_questions) < max(n_questions) order by dataset
"""
_UNORDERED = """
    select model from models anti join checkpoints using (model)
    where json_type(tags, '$.step') in ('UBIGINT', 'BIGINT', 'DOUBLE')
"""
_SPREAD = """
    select 1 from checkpoints where step > 0 group by series having median(step) < max(step) / 5 and count(*) > 3
"""


def training_section(connection: DuckDBPyConnection) -> Section:
    blocks: list[Block] = [*_notes(connection)]
    if found := trainings(connection):
        caption = (
            "A claim allows for the number of languages and comparisons. A fall since the best step also allows for "
            "that step being the best of many, and is over twice as large as the score's usual swings."
        )
        words = {own.series: [own.text] for own in found} if len(found) > MOST_SERIES else {}
        source, scales = run(connection, _CURVES), _scales(connection)
        blocks += [
            *(_curves(source, scales), _one_language(source, scales)),
            *(Prose("training-in-words", "Each series in words", caption, words), _changes(connection)),
        ]
    return Section("training", "Training", blocks)


def _notes(connection: DuckDBPyConnection) -> Iterator[str]:
    if models := [row["model"] for row in rows(connection, _UNORDERED)]:
        yield (
            f"{few(models)} lie on no curve, since their series has two models at one step. "
            "Give each run its own tag `series`."
        )
    if datasets := [row["dataset"] for row in rows(connection, _UNEQUAL)]:
        yield (
            f"On {few(datasets)}, some checkpoints were measured on more items than others, which alone can move a "
            "curve. The tests use only the items that both checkpoints have."
        )


def _scales(connection: DuckDBPyConnection) -> dict[str, bool]:
    """Returns whether each scale on offer is logarithmic, by its name."""
    return {"linear steps": False, "logarithmic steps": True} if rows(connection, _SPREAD) else {"": False}


def _on_scales(charts: dict[str, Callable[[bool], Chart]], scales: dict[str, bool]) -> dict[str, Chart]:
    return {
        ", ".join(filter(None, [name, scale])).capitalize(): draw(is_log)
        for scale, is_log in scales.items()
        for name, draw in charts.items()
    }


def _curves(source: Result, scales: dict[str, bool]) -> Figure:
    n_languages = len(source.table["language"].unique())
    charts: dict[str, Callable[[bool], Chart]] = {
        "Those that moved most" if n_languages > _MOST_LINES else "": (
            lambda is_log: lines_with_bands("language_name", "datum.moved_most", is_log)
        )
    }
    caption = "Judge a change by its test, and not by the bands: the same items are behind every step."
    if any(score.startswith(heading("bits_per_byte")) for score in distinct(source, "score")):
        caption += " Fewer bits per byte are better."
    if n_languages > _MOST_LINES:
        charts["All languages"] = thin_lines
        caption += f" Of the {counted(n_languages, 'language')}, {_MOST_LINES} are named, the clear changes first."
    return Figure(
        "training-curves",
        "Each language over the steps",
        caption,
        source,
        ["series", "score"],
        lambda: _on_scales(charts, scales),
        dict.fromkeys(("value", "low", "high", "baseline_value"), 4),
        exported_by=("series", "score"),
        n_exported_charts=len(charts),
    )


def _one_language(source: Result, scales: dict[str, bool]) -> Figure:
    n_lines = len(source.table["language"].unique()) * len(source.table["series"].unique())
    return Figure(
        "language-curve",
        "One language over the steps",
        "Choose any language. Each series has its own line.",
        source if n_lines > 1 else source._replace(table=source.table[:0]),
        ["score", "language_name"],
        lambda: _on_scales({"": lambda is_log: lines_with_bands("series", "true", is_log)}, scales),
        dict.fromkeys(("value", "low", "high", "baseline_value"), 4),
    )


def _changes(connection: DuckDBPyConnection) -> Table:
    query = f"""
        from {CHANGES} where outcome in ('better', 'worse')
        qualify row_number() over (
            partition by series, dataset, metric, since, outcome order by abs(difference) desc, language
        ) <= {_MOST_CHANGES}
        order by series, dataset, metric, outcome desc, since, abs(difference) desc, language
    """
    source = run(connection, query)
    return Table(
        "training-table",
        "What clearly changed by the last checkpoint",
        "Each change is on the items that both models have, and has q < 0.05, which allows for the number of "
        "languages. Since a best step, q also allows for that step being the best of many, and the fall is over twice "
        f"the score's usual swing. Shares are in per cent. Up to {_MOST_CHANGES} of each kind are listed: "
        "`language_differences` and `best_steps` have all.",
        source,
        ["Checkpoint", "Score", "Language", "Outcome", "Since", "From", "To", "Change", "q"],
        [_change(row) for row in source.table.to_pylist()],
        n_text_columns=5,
    )


def _change(row: Row) -> list[Cell | str]:
    is_best = row["best_step"] is not None
    return [
        row["model"],
        Cell(heading(row["metric"]), row["dataset"]),
        row["name"],
        f"clearly {row['outcome']}",
        Cell(f"its best step, {step_text(row['best_step'])}" if is_best else "its baseline", row["baseline"]),
        *(score_text(row[name], row["metric"]) for name in ("baseline_value", "value")),
        difference_text(row["difference"], row["metric"]),
        q_text(row["q"]),
    ]
