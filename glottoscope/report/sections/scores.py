"""Each language's scores, whether it was asked in text or by ranking, and what the study requires of them."""

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Block, Cell, Figure, Panels, Result, Section, Table
from glottoscope.report.charts import bars
from glottoscope.report.charts.dots import Quantity
from glottoscope.report.charts.heatmaps import MODELS, Side, heatmap, share
from glottoscope.report.charts.look import interval_tips, tip
from glottoscope.report.language_scores import FIXED_CHOICES, POOLED_KEYS, heading, score_cell
from glottoscope.report.queries import distinct, rows_of, run, run_shown
from glottoscope.report.score_findings import AGAINST_GUESSING
from glottoscope.report.shown import of_shown
from glottoscope.report.wording import UNKNOWN_GENUS, cell
from glottoscope.warehouse.guessing import guessers
from glottoscope.warehouse.requirements import limits_in_words
from glottoscope.warehouse.rows import literal, rows
from glottoscope.warehouse.wording import METRICS, NAMES, SHARES, count, percent

_OTHER_SHARES = ",\n".join(
    f"        ({name}, {name}_low, {name}_high, n_{name}) as {name}" for name in SHARES if name not in METRICS
)
_SHARES = f"""(
    select model, dataset, metric, language, value as share, value_low as share_low, value_high as share_high, n, guess
    from language_scores where metric in {tuple(name for name in METRICS if name in SHARES)}
    union all
    select model, dataset, metric, coalesce(key, language), share, share_low, share_high, n, null
    from (from fidelity_by_language left join {POOLED_KEYS} using (model, dataset, language))
    unpivot include nulls ((share, share_low, share_high, n) for metric in (
{_OTHER_SHARES}
    ))
)"""
_MOST_REQUIRED = 1000
_TIPS = [tip("n", "Items counted", ",")]


def score_section(connection: DuckDBPyConnection) -> Section:
    blocks: list[Block] = [
        _requirements(connection),
        _against_guessing(connection),
        _ranking(connection),
        _within_genus(connection),
        _choices(connection),
    ]
    return Section("scores", "Scores", blocks, ("ranked",))


def _requirements(connection: DuckDBPyConnection) -> Table:
    query = f"""
        select requirements.*, name from requirements left join {NAMES} using (language)
        order by status = 'pass', requirement, model, dataset, name limit {_MOST_REQUIRED}
    """
    source = run(connection, query)
    body = [
        [
            Cell(row["status"].capitalize(), row["reason"] or ""),
            Cell(f"{row['requirement']}. {heading(row['metric'])}", limits_in_words(row)),
            *(row["model"], row["dataset"], row["language"] and Cell(row["name"] or row["language"], row["language"])),
            score_cell(row),
        ]
        for row in source.table.to_pylist()
    ]
    return Table(
        "requirements-table",
        "Requirements",
        "A score passes if its whole 95% interval is on the right side, and fails if it is all on the wrong side. "
        "Otherwise it is undecided, and needs more items. Those that did not pass come first."
        + f" These are the first {count(_MOST_REQUIRED)}: `requirements` has all."
        * (len(body) == _MOST_REQUIRED),
        source,
        ["Status", "Requirement", "Model", "Data set", "Language", "Score"],
        body,
        n_text_columns=5,
    )


def _against_guessing(connection: DuckDBPyConnection) -> Table:
    source, guessing = run(connection, AGAINST_GUESSING), guessers(connection)
    body = [
        [
            *(row["model"], row["dataset"], cell(row["accuracy"], percent), cell(row["guess"], percent)),
            f"{count(row['n_above'])} of {count(row['n_languages'])}",
            "No clear evidence" if (row["model"], row["dataset"]) in guessing else "Evidence",
        ]
        for row in rows_of(source)
    ]
    return Table(
        "guessing-table",
        "Questions with choices, against guessing",
        "A language is above guessing if its whole 95% interval is. Among many, a few are so by luck: the last "
        "column allows for that, and never counts a model with random weights.",
        source,
        ["Model", "Data set", "Accuracy (%)", "Guessing (%)", "Languages above guessing", "Better than guessing?"],
        body,
        n_text_columns=2,
    )


def _defined(connection: DuckDBPyConnection, source: str, within: str) -> Result:
    """Returns the shares that are defined somewhere `within` the selectors, so that they offer no other."""
    return run_shown(
        connection, f"from {source}\nqualify count(share) over (partition by {within}, metric) > 0 order by all"
    )


def _ranking(connection: DuckDBPyConnection) -> Figure:
    value = Quantity("share", "Share of the items", ".1%")
    return Figure(
        "language-ranking",
        "Fidelity and accuracy by language",
        "Every language, from the highest to the lowest. Lines are 95% intervals. Where the questions have choices, "
        "a red mark shows what guessing gets, and a bar is grey unless its whole interval is above that.",
        _defined(connection, _SHARES, "model, dataset"),
        ["model", "dataset", "metric"],
        lambda: {"": bars.ranked(value, None, _TIPS, has_interval=True, has_guess=True)},
        exported_by=(),
    )


def _within_genus(connection: DuckDBPyConnection) -> Figure:
    source = f"""(
        select shares.*, coalesce(genus, '{UNKNOWN_GENUS}') as genus
        from {_SHARES} as shares left join {NAMES} as names on replace(shares.language, '-all', '') = names.language
    )"""
    found = _defined(connection, source, "dataset")
    side = Side("language", "languages", "Language asked for", False)
    tips = [*interval_tips("share_low", "share_high", ".1%"), *_TIPS]
    return Figure(
        "fidelity-by-language",
        "Fidelity and accuracy within a genus",
        "A genus's figure can hide large differences between its languages.",
        found,
        ["dataset", "metric", "genus"],
        lambda: {"": heatmap(side, MODELS, share("share", "Share of the items"), len(distinct(found, "model")), tips)},
    )


def _choices(connection: DuckDBPyConnection) -> Panels:
    title = "The choices of ranked questions (%)"
    caption = (
        "Over all languages, for the data sets whose questions share their choices. A model that cannot read a "
        "language may favour one choice whatever the question, and can then score below guessing."
    )
    tables = {}
    asked = f"select distinct model, dataset from ranked_answers where dataset in ({FIXED_CHOICES}) order by all"
    for own in rows(connection, of_shown(asked)):
        query = f"""
            select model, dataset, offer as choice, count(*) filter (offered.choice = offer) / count(*) as chosen_share,
                count(*) filter (gold = offer) / count(*) as gold_share
            from (select *, unnest(choices) as offer from ranked_answers) as offered
            where model = {literal(own["model"])} and dataset = {literal(own["dataset"])}
            group by model, dataset, offer order by chosen_share desc, offer
        """
        source = run(connection, query)
        body = [[row["choice"], percent(row["chosen_share"]), percent(row["gold_share"])] for row in rows_of(source)]
        columns = ["Choice", "Chosen", "The right answer"]
        tables[own["model"], own["dataset"]] = Table("", title, caption, source, columns, body)
    return Panels("choices-table", title, caption, ("model", "dataset"), tables)
