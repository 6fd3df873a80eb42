"""This section follows the genus paper's section 4: whether a correct answer survives a change of language."""

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Block, Cell, Figure, Panels, Prose, Section, Table
from glottoscope.report.charts.dots import shares_by_model
from glottoscope.report.charts.heatmaps import Side, heatmap, share
from glottoscope.report.findings import lift_finding
from glottoscope.report.queries import distinct, rows_of, run, run_shown
from glottoscope.report.sections.carry_over import lift_blocks
from glottoscope.report.wording import SWITCH_SCORES, has_lift, lift_cell, share_cell
from glottoscope.warehouse.guessing import guessers
from glottoscope.warehouse.rows import Row, grouped, rows
from glottoscope.warehouse.wording import count, some_models

_READINGS = {
    "score": "Switch score",
    "score_with_self": "Switch score, with self",
    "score_union": "Switch score, any language of a genus",
}


def switch_section(connection: DuckDBPyConnection) -> Section:
    blocks: list[Block] = [
        *_hints(connection),
        _conclusion(connection),
        _scores(connection),
        *lift_blocks(connection),
        _kept(connection),
        _dots(connection),
        _matrix(connection),
    ]
    return Section("switching", "Switch scores", blocks)


def _hints(connection: DuckDBPyConnection) -> list[str]:
    hints = {
        "select distinct model from fidelity_by_model where accuracy_all is null": (
            "No answers were scored for {}. Add a `judge` to the study, gold `answers` to the question file, "
            "or `is_correct` to the answer files."
        ),
        "select model from switch_scores group by model having max(n_languages) = 0": (
            "No language has enough correct answers for {}. Ask more questions, or lower `thresholds`."
        ),
    }
    if not connection.sql("select 1 from fidelity_by_model union select 1 from fact_accuracy").fetchall():
        return ["There are no switch scores. They need answers to `questions`, or ranked `facts`."]
    return [
        hint.format(some_models([row["model"] for row in found]))
        for query, hint in hints.items()
        if (found := rows(connection, query))
    ]


def _conclusion(connection: DuckDBPyConnection) -> Prose:
    return Prose(
        "switch-conclusion",
        "Does what a model knows in one language carry over to its relatives?",
        "This is at the lowest threshold, as in the overview. The table below has the others. Anything that relatives "
        "share, such as a script, counts as lift.",
        {finding.topic: [finding.text] for finding in lift_finding(connection)},
    )


def _kept(connection: DuckDBPyConnection) -> Table:
    source = run(connection, "from switch_scores order by model, dataset, threshold")
    scores = rows_of(source)
    thresholds = sorted({row["threshold"] for row in scores})
    body = []
    for key, own in grouped(scores, "model", "dataset").items():
        cells = {
            row["threshold"]: Cell(count(row["n_correct"]), f"codes: {row['n_languages']}, genera: {row['n_genera']}")
            for row in own
        }
        body.append([*key, *map(cells.get, thresholds)])
    return Table(
        "kept-table",
        "Correct answers, language codes and genera kept",
        "Genus paper, Table 2. A language code is kept if it has at least the threshold of correct answers.",
        source,
        ["Model", "Data set", *(f"Threshold {threshold}" for threshold in thresholds)],
        body,
        n_text_columns=2,
    )


def _scores(connection: DuckDBPyConnection) -> Panels:
    title = "Correct answers that carry over to another language (%)"
    caption = (
        "Genus paper, Table 3. “With self”, the one to set beside the paper's, also pairs each language with "
        "itself, which always scores 100%. Only the genus lift can show an effect of the genus. Its q is one-sided, "
        "and corrected for the number of models and data sets. The test needs seven languages."
    )
    columns = ["Model", "Data set", *SWITCH_SCORES.values(), "Genera", "Genus lift (points)", "Conclusion"]
    tables, guessing = {}, guessers(connection)
    for threshold in distinct(run(connection, "select threshold from switch_scores"), "threshold"):
        source = run(connection, f"from switch_scores where threshold = {threshold} order by model, dataset")
        body = [
            [
                *(row["model"], row["dataset"], *(share_cell(row, name) for name in SWITCH_SCORES)),
                *(count(row["n_genera"]), lift_cell(row), _verdict(row, guessing)),
            ]
            for row in rows_of(source)
        ]
        tables[threshold] = Table("", title, caption, source, columns, body, n_text_columns=2)
    return Panels("switch-table", title, caption, "threshold", tables)


def _verdict(row: Row, guessing: set[tuple[str, str]]) -> str:
    if row["genus_lift_q"] is None:
        return "Not tested"
    if (row["model"], row["dataset"]) in guessing:
        return "Not above guessing"
    return "Evidence" if has_lift(row) else "No clear evidence"


def _dots(connection: DuckDBPyConnection) -> Figure:
    return Figure(
        "switch-by-model",
        "Switch scores by model",
        "Lines are 95% intervals. Each model keeps its own languages, so compare two models by their paired "
        "difference, in the overview. Whether Switch-In shows a genus effect is told by the lift, in the table above.",
        run_shown(connection, "from switch_scores where switch_in_with_self is not null order by all"),
        ["dataset", "threshold"],
        lambda: {"": shares_by_model(SWITCH_SCORES, "Answers that carry over")},
        exported_by=("threshold",),
    )


def _matrix(connection: DuckDBPyConnection) -> Figure:
    found = run_shown(connection, "from switch_matrix order by all")
    source = Side("source_genus", "genera", "Correct in (source genus)")
    target = Side("target_genus", "genera", "Asked again in (target genus)")
    n_genera = len(distinct(found, "target_genus"))
    return Figure(
        "switch-matrix",
        "Switch scores between genera",
        "Genus paper, Figures 4 and 6 to 12. Genera are grouped by family. The diagonal is blank where a "
        "genus has one language, unless languages are paired with themselves.",
        found,
        ["model", "dataset", "threshold"],
        lambda: {title: heatmap(source, target, share(name, title), n_genera) for name, title in _READINGS.items()},
        exported_by=("threshold",),
    )
