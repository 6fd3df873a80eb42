"""Where the verdicts came from, and the responses on which an imported verdict and ours disagree."""

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Block, Cell, Table
from glottoscope.report.queries import rows_of, run, run_shown
from glottoscope.report.wording import cell
from glottoscope.warehouse.rows import rows
from glottoscope.warehouse.wording import count, percent, some_models

_MOST_SHOWN = 30
_LAST_CHARACTERS = 600
_SOURCES = {
    "imported": "Verdicts for {} were imported.",
    "gold": "Verdicts for {} come from gold answers. A number or a choice is right if it is the answer that the "
    "response states, whatever else it mentions. Words are right wherever they stand, also in an inflected form or "
    "another spelling. A long copy of a passage is no answer, and truncated working that states none is wrong.",
    "judge": "Verdicts for {} come from the judge, which is shown the gold answers where there are some.",
}


def verdict_blocks(connection: DuckDBPyConnection) -> list[Block]:
    return [*_sources(connection), *_uninflected(connection), _agreement(connection), _disputed(connection)]


def _sources(connection: DuckDBPyConnection) -> list[str]:
    return [
        line.format(some_models([row["model"] for row in found]))
        for source, line in _SOURCES.items()
        if (found := rows(connection, f"select distinct model from responses where verdict_source = '{source}'"))
    ]


def _uninflected(connection: DuckDBPyConnection) -> list[str]:
    query = """
        select distinct unnest(cast(details -> 'matched_without_inflection' as varchar[])) as code
        from provenance order by code
    """
    codes = ", ".join(row["code"] for row in rows(connection, query))
    return [f"No inflected forms are known in {codes}, so words match there only as they are listed."] if codes else []


def _agreement(connection: DuckDBPyConnection) -> Table:
    query = """
        select verdict_agreement.*, name from verdict_agreement join languages using (language)
        where is_disputed order by model, dataset, abs(imported_accuracy - own_accuracy) desc, language
    """
    source = run_shown(connection, query)
    return Table(
        "agreement-table",
        "Imported verdicts beside Glottoscope's own",
        "In these languages the two accuracies differ by over 2 points. Both are of the same responses: those with "
        "an imported verdict and a gold answer. The other figures use the imported verdicts, unless the source has "
        "`rescore: true`.",
        source,
        [
            *("Model", "Data set", "Language", "Imported accuracy (%)", "Own accuracy (%)"),
            *("Responses", "Right only as imported", "Right only by the gold answers"),
        ],
        [
            [
                *(row["model"], row["dataset"], row["name"]),
                *(cell(row[name], percent) for name in ("imported_accuracy", "own_accuracy")),
                *(cell(row[name], count) for name in ("n_compared", "n_only_imported_right", "n_only_own_right")),
            ]
            for row in rows_of(source)
        ],
        n_text_columns=3,
    )


def _disputed(connection: DuckDBPyConnection) -> Table:
    query = f"""
        select model, dataset, name, question_id, is_correct, own_verdict, stated_answer,
            if(length(response) > {_LAST_CHARACTERS}, '… ', '') || response[-{_LAST_CHARACTERS}:] as ending
        from responses join verdict_agreement using (model, dataset, language) join languages using (language)
        where is_disputed and verdict_source = 'imported' and is_correct != own_verdict
        order by
            row_number() over (
                partition by model, dataset, language order by md5(prompt_code || question_id), question_id
            ),
            abs(imported_accuracy - own_accuracy) desc, model, dataset, language
        limit {_MOST_SHOWN}
    """
    source = run(connection, query)
    return Table(
        "disputed-table",
        "Responses on which the two verdicts differ",
        f"Up to {_MOST_SHOWN}, drawn by lot from those languages in turn. A long response is shown by its end. "
        "Open a language in the table of languages to read whole ones, or query `responses` for "
        "`is_correct != own_verdict`.",
        source,
        ["Model", "Question", "Imported", "Own", "Stated answer", "Response"],
        [
            [
                *(Cell(row["model"], row["dataset"]), Cell(row["question_id"], row["name"])),
                *("right" if row[name] else "wrong" for name in ("is_correct", "own_verdict")),
                *(row["stated_answer"], row["ending"]),
            ]
            for row in sorted(rows_of(source), key=lambda row: (row["dataset"], row["name"]))
        ],
        n_text_columns=6,
    )
