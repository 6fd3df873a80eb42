"""The table of all languages. `language_views.py` and `side_by_side.py` make what each of them opens."""

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Cell, Panels, Section, Table
from glottoscope.report.files import file_name
from glottoscope.report.language_scores import PROFILES, heading, score_cell
from glottoscope.report.profile_figures import FIGURES, profile_cell
from glottoscope.report.queries import distinct, rows_of, run, run_shown
from glottoscope.report.sentences import DATASETS
from glottoscope.report.wording import cell, script_title
from glottoscope.warehouse.rows import Row, grouped, literal, rows
from glottoscope.warehouse.wording import percent

_ID = "language-table"
_TITLE = "All languages"
_CAPTION = (
    "Scores are those of the chosen data set, above their 95% intervals. A language in two scripts has a row for "
    "each. A dash is undefined."
)
_METRICS = ("language_fidelity", "accuracy", "faithful_accuracy")
# language_profile pools these over a model's data sets, so the table takes its scores from language_scores.
POOLED = ("language_fidelity", "genus_fidelity", "accuracy", "fact_accuracy")


def language_section(connection: DuckDBPyConnection) -> Section:
    datasets = grouped(rows(connection, DATASETS), "model")
    tables = {}
    bare = "select model from language_scores anti join language_profile using (model, language)"
    with_bare = {row["model"] for row in rows(connection, f"select distinct model from ({bare})")}
    for model in distinct(run_shown(connection, f"select distinct model from {PROFILES}"), "model"):
        for at, dataset in enumerate([row["dataset"] for row in datasets.get(model, [])] or [None]):
            # The files of a model's first data set are named by the model alone.
            name = file_name(_ID, [("model", model), ("dataset", dataset if at else None)])
            tables[model, dataset] = _table(connection, name, model, dataset, model in with_bare)
    return Section(
        "languages", "Languages", [Panels(_ID, _TITLE, _CAPTION * bool(datasets), ("model", "dataset"), tables, True)]
    )


def _table(connection: DuckDBPyConnection, name: str, model: str, dataset: str | None, has_bare: bool) -> Table:
    source = run(connection, _query(model, dataset, PROFILES if has_bare else "language_profile"))
    found = rows_of(source)
    cells = [_cells(row) for row in found]
    shown = [column for column in cells[0] if any(own[column] for own in cells)]
    body = [
        [
            Cell(row["name"] or row["language"], row["language"], language=row["language"]),
            row["genus"] and Cell(row["genus"], row["family"] or ""),
            row["script"] and Cell(script_title(row["script"]), row["script"]),
            *(own[column] for column in shown),
        ]
        for row, own in zip(found, cells, strict=True)
    ]
    title = f"{_TITLE}: {model}" + (f" on {dataset}" if dataset else "")
    columns = ["Language", "Genus and family", "Script", *shown]
    return Table(name, title, _CAPTION * bool(dataset), source, columns, body, n_text_columns=3)


def _query(model: str, dataset: str | None, profiles: str) -> str:
    figures = ", ".join(name for name in FIGURES if name not in POOLED)
    scores = "".join(
        f",\n        min({column}) filter (metric = '{metric}') as {name}"
        for metric in _metrics(dataset)
        for column, name in _columns(metric).items()
    )
    chosen = "null::varchar" if dataset is None else literal(dataset)
    return (
        f"select model, {chosen} as dataset, language, name, genus, family, script,\n"
        f"    scores.* exclude (model, language), {figures}\n"
        f"from {profiles} left join (\n"
        f"    select model, language{scores},\n        min(guess) filter (metric = 'accuracy') as guess\n"
        f"    from language_scores where dataset = {chosen} group by all\n"
        f") as scores using (model, language)\nwhere model = {literal(model)} order by name, language"
    )


def _metrics(dataset: str | None) -> tuple[str, ...]:
    return (*_METRICS, "bits_per_byte") if dataset == "texts" else _METRICS


def _columns(metric: str) -> dict[str, str]:
    """Returns the name that each column of language_scores takes for one metric."""
    name = "texts_bits_per_byte" if metric == "bits_per_byte" else metric  # the profile has those of the sentences
    return {"value": name, "value_low": f"{name}_low", "value_high": f"{name}_high", "n": f"n_{name}"}


def _cells(row: Row) -> dict[str, Cell | None]:
    scores = {
        heading(metric): score_cell({"metric": metric} | {own: row[name] for own, name in _columns(metric).items()})
        for metric in _metrics(row["dataset"])
    }
    others = [name for name, figure in FIGURES.items() if figure.is_main and name not in POOLED]
    guess = {"Guessing (%)": cell(row["guess"], percent)}
    return scores | guess | {FIGURES[name].heading: profile_cell(row, name) for name in others}
