"""The table of all languages. `language_views.py` makes what each of them opens."""

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Cell, Panels, Section, Table
from glottoscope.report.profile_figures import FIGURES, profile_cell
from glottoscope.report.queries import distinct, literal, rows_of, run

_TITLE = "All languages"
_CAPTION = (
    "Fidelity and accuracy are over all of the model's question sets together, so compare only languages that "
    "were asked the same; a language's own view has each set apart. A dash is undefined."
)


def language_section(connection: DuckDBPyConnection) -> Section:
    models = distinct(run(connection, "select model from language_profile"), "model")
    tables = {model: _table(connection, model) for model in models}
    caption = _CAPTION if any(table.caption for table in tables.values()) else ""
    return Section("languages", "Languages", [Panels("language-table", _TITLE, caption, "model", tables, True)])


def _table(connection: DuckDBPyConnection, model: str) -> Table:
    source = run(
        connection,
        "select * replace (array_to_string(datasets, ', ') as datasets)\n"
        f"from language_profile where model = {literal(model)} order by name, language",
    )
    found = rows_of(source)
    shown = [name for name, figure in FIGURES.items() if figure.is_main and any(row[name] is not None for row in found)]
    body = [
        [
            Cell(row["name"] or row["language"], row["language"], language=row["language"]),
            row["genus"] and Cell(row["genus"], row["family"] or ""),
            row["script"],
            *(profile_cell(row, name) for name in shown),
        ]
        for row in found
    ]
    columns = ["Language", "Genus and family", "Script", *(FIGURES[name].heading for name in shown)]
    caption = _CAPTION if any(row["datasets"] for row in found) else ""
    return Table("", _TITLE, caption, source, columns, body, n_text_columns=3)
