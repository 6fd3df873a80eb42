"""These sections say how far the figures can be trusted, where they came from, and whom to credit."""

import json
from typing import Any

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Block, Cell, Panels, Prose, Section, Table
from glottoscope.report.queries import distinct, rows_of, run, run_shown
from glottoscope.report.references import used_references
from glottoscope.report.sections.verdicts import verdict_blocks
from glottoscope.report.tags import conditions_in_words, tags_of
from glottoscope.report.wording import cell
from glottoscope.warehouse.rows import Row, literal, rows
from glottoscope.warehouse.series import pairs_in_words
from glottoscope.warehouse.wording import count, percent, some_models


def checks_section(connection: DuckDBPyConnection) -> Section:
    blocks: list[Block] = [
        _identifier(connection),
        *_imported_labels(connection),
        *verdict_blocks(connection),
        _judge(connection),
        _left_out(connection),
        *_genus_inference(connection),
    ]
    return Section("checks", "Checks", blocks)


def _identifier(connection: DuckDBPyConnection) -> Table:
    query = """
        select
            model, dataset, identifier, count(*) as n_languages,
            avg(language_recall order by name) as language_recall, avg(genus_recall order by name) as genus_recall,
            string_agg(name, ', ' order by name) filter (not is_language_recognised) as missed_languages,
            string_agg(name, ', ' order by name) filter (not is_genus_recognised) as missed_genera
        from (
            select
                recalls.*,
                count(*) over (partition by model, dataset, identifier, language) as n_scripts,
                if(n_scripts > 1, concat(name, ' in ', script), name) as name
            from identifier_recall_by_script as recalls join languages using (language)
            semi join (from fidelity_by_model where n_genus_fidelity_all > 0) using (model, dataset)
        )
        group by all order by dataset, identifier, model
    """
    source = run(connection, query)
    # Models that were asked the same prompts share a row.
    body = [
        [
            some_models([row["model"] for row in own]),
            *(own[0][name] for name in ("dataset", "identifier")),
            *(own[0][name] or "None" for name in ("missed_languages", "missed_genera")),
            count(own[0]["n_languages"]),
            *(cell(own[0][name], percent) for name in ("language_recall", "genus_recall")),
        ]
        for own in _alike(rows_of(source))
    ]
    return Table(
        "identifier-table",
        "The language identifier, tested on reference text",
        "Where it gets under 80% of a language's reference sentences right, that language is left out of language "
        "fidelity and the pass rates; where it misses the genus, out of genus and family fidelity. Without "
        "reference text, `cld2` is trusted only for a language with a script of its own, and another identifier for "
        "the languages that it has a label for.",
        source,
        [
            *("Model", "Data set", "Identifier", "Language missed", "Genus missed"),
            *("Languages", "Language right (%)", "Genus right (%)"),
        ],
        body,
        n_text_columns=5,
    )


def _alike(found: list[Row]) -> list[list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in found:
        figures = [round(value, 9) if isinstance(value, float) else value for value in (row | {"model": 0}).values()]
        groups.setdefault(repr(figures), []).append(row)
    return list(groups.values())


def _judge(connection: DuckDBPyConnection) -> Table:
    source = run(connection, "from judge_exams order by model")
    return Table(
        "judge-table",
        "The judge's exam",
        "Its verdicts on bundled, model-written answers. A verdict that cannot be read counts as a miss.",
        source,
        ["Model judged", "Judge", "Right (%)", "Required (%)", "Answers", "Unreadable", "Languages"],
        [
            [
                row["model"],
                row["judge"],
                *(cell(row[name], percent) for name in ("score", "min_score")),
                *(cell(row[name], count) for name in ("n_items", "n_unparsed", "n_languages")),
            ]
            for row in rows_of(source)
        ],
        n_text_columns=2,
    )


def _imported_labels(connection: DuckDBPyConnection) -> list[str]:
    found = rows(connection, "select distinct model from responses where label_source = 'imported'")
    models = some_models([row["model"] for row in found])
    return [f"Language labels for {models} were imported, and are not checked."] if found else []


def _genus_inference(connection: DuckDBPyConnection) -> list[str]:
    return [
        f"Inferring a genus from URIEL's family tree was right for {percent(row['accuracy'])}% of "
        f"{count(row['n_tested'])} test languages. "
        + (
            "It classifies languages that WALS lacks."
            if row["is_used"]
            else "That is too few or too low to use it, so an unlisted language's genus stays unknown."
        )
        for row in rows(connection, "from genus_inference where accuracy is not null")
    ]


def _left_out(connection: DuckDBPyConnection) -> Table | str:
    source = run(connection, "from left_out order by model nulls first, asset, reason")
    found = rows_of(source)
    if not found:
        return "Nothing was left out."
    return Table(
        "left-out-table",
        "What was left out",
        "",
        source,
        ["Model", "Step", "Reason", "Items"],
        [[row["model"] or "All", row["asset"], row["reason"], count(row["n_items"])] for row in found],
        n_text_columns=3,
    )


def provenance_section(connection: DuckDBPyConnection) -> Section:
    caption = "A record holds the settings, the hashes of the input files and the versions of the libraries."

    def steps(table_id: str, title: str, whose: str) -> Table:
        source = run(connection, f"from provenance where model {whose} order by created_at, asset")
        columns = ["Step", "Source", "Ran on", "Made (UTC)", "Record", "Rows", "Left out", "Seconds"]
        return Table(table_id, title, caption, source, columns, list(map(_step, rows_of(source))), n_text_columns=5)

    title = "What a model's results were made from"
    models = distinct(run_shown(connection, "select model from provenance"), "model")
    tables = {model: steps("", title, f"= {literal(model)}") for model in models}
    blocks: list[Block] = [
        _models(connection),
        Panels("provenance-table", title, caption, "model", tables),
        steps("corpora-table", "What the data sets were read from", "is null"),
        _references(connection),
    ]
    return Section("provenance", "Provenance", blocks)


def _references(connection: DuckDBPyConnection) -> Prose:
    return Prose(
        "references",
        "Data sets and methods to cite",
        "These are the ones that this study used. `glottoscope export` writes them to references.bib. Add the models, "
        "and any data that you gave by its path.",
        {reference.used_for: [reference.in_words()] for reference in used_references(connection)},
    )


def _models(connection: DuckDBPyConnection) -> Table:
    source = run(connection, "from models order by model")
    body = [
        [
            *(row["model"], Cell(row["source"] or "", row["revision"] or "")),
            Cell(row["kind"] or "–", f"random weights, seed {row['seed']}" if row["is_untrained"] else ""),
            *(row["dtype"], conditions_in_words(row) or None, pairs_in_words(tags_of(row)) or None),
        ]
        for row in rows_of(source)
    ]
    columns = ["Model", "Source and revision", "Kind", "Precision", "Conditions", "Tags"]
    return Table("models-table", "The models", "", source, columns, body, n_text_columns=len(columns))


def _step(row: Row) -> list[Any]:
    record = {name: json.loads(row[name] or "{}") for name in ("details", "settings", "data_hashes", "versions")}
    return [
        row["asset"],
        Cell(row["source"] or "", row["model_revision"] or str(record["details"].get("credit") or "")),
        ", ".join(filter(None, [row["device"], row["dtype"]])) or None,
        row["created_at"] and f"{row['created_at']:%Y-%m-%d %H:%M}",
        record | {"fingerprint": row["fingerprint"]},
        Cell("0", f"{count(n)} deleted")
        if (n := record["details"].get("n_rows_deleted"))
        else cell(row["n_rows"], count),
        cell(row["n_left_out"], count),
        cell(row["seconds"], "{:,.1f}".format),
    ]
