"""The export writes the report's figures, tables and references as files, without a browser."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import regex
import vl_convert
from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Figure, Panels, Table
from glottoscope.report.bundle import VEGA_LITE
from glottoscope.report.charts.axes import axis_items
from glottoscope.report.charts.look import CONFIG, LAYOUT, THEMES
from glottoscope.report.charts.trees import tree_rows
from glottoscope.report.choices import PAGE_SELECTORS, Choice, first_choice, offered, preferred
from glottoscope.report.contents import report_sections
from glottoscope.report.files import SAMPLE_NOTE, as_csv, as_latex, file_name, named_tables
from glottoscope.report.queries import untrained_models
from glottoscope.report.references import as_bibtex, used_references
from glottoscope.report.report_file import checked_build
from glottoscope.report.wording import SELECTORS
from glottoscope.warehouse.rows import Row, one_reading, rows
from glottoscope.warehouse.wording import counted, few
from glottoscope.workspace.layout import write_bytes

# The font that vl-convert carries has only the Latin, Greek and Cyrillic scripts.
_OTHER_SCRIPTS = regex.compile(r"[^\p{Latin}\p{Greek}\p{Cyrillic}\P{L}ʻʼ]")
# Even the whole export takes only one value of these selectors: every layer of every language makes thousands of files.
_LONG_SELECTORS = ("layer", "language_name", "genus", "prompt_genus", "feature_set", "model_b", "among")
# The papers show these values, by figure and selector, where the page starts at another. See docs/papers.md.
_AS_IN_THE_PAPERS = {
    ("fidelity-by-genus", "metric"): ("genus_fidelity_all",),
    ("answered-in-by-model", "prompt_genus"): (
        *("Germanic", "Romance", "Chinese", "Albanian"),
        *("Armenian", "Javanese", "Slavic", "Turkic"),
    ),
    ("r-by-layer", "signal"): ("word", "sentence", "probe"),
    ("r-by-scope", "signal"): ("attention_jsd",),
    ("r-by-language", "signal"): ("attention_jsd",),
}
Chosen = list[tuple[str, Choice]]


def export_report(connection: DuckDBPyConnection, folder: Path, is_whole: bool = False) -> str:
    """Writes the files, and returns what to tell the user. `is_whole` adds the charts that are not main ones."""
    checked_build(connection)
    folder.mkdir(parents=True, exist_ok=True)
    is_sample = bool(rows(connection, "from build where uses_sample_data"))
    untrained = untrained_models(connection)
    axes = axis_items(connection)
    taken: set[str] = set()
    n_tables, n_figures, need_fonts = 0, 0, []

    def write(name: str, contents: dict[str, bytes]) -> str:
        # Two models' names can give one file name, more so where the file system ignores case.
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        for suffix, content in contents.items():
            write_bytes(folder / f"{name}.{suffix}", content)
        return name

    with one_reading():
        sections = report_sections(connection)
    for block in (block for section in sections for block in section.blocks):
        if isinstance(block, Table | Panels):
            for name, table in named_tables(block):
                write(name, {"csv": as_csv(table).encode(), "tex": as_latex(table, is_sample).encode()})
                n_tables += 1
        elif isinstance(block, Figure) and (is_whole or block.exported_by is not None):
            for name, spec in _specs(block, axes, untrained, is_sample, is_whole):
                svg = vl_convert.vegalite_to_svg(spec, vl_version=VEGA_LITE, allowed_base_urls=[])
                name = write(name, {"svg": svg.encode(), "pdf": vl_convert.svg_to_pdf(svg)})
                n_figures += 1
                if _OTHER_SCRIPTS.search(svg):
                    need_fonts.append(f"{name}.pdf")

    write("references", {"bib": as_bibtex(used_references(connection)).encode()})

    figures, tables = counted(n_figures, "figure"), counted(n_tables, "table")
    said = f"Wrote {figures} (PDF and SVG) and {tables} (CSV and LaTeX) to {folder}, with references.bib."
    if need_fonts:
        said += (
            f"\nLook at {few(need_fonts)}: text that is not Latin, Greek or Cyrillic shows in a PDF only if "
            "this machine has a font for it."
        )
    return said


def _views(figure: Figure, found: pa.Table, chosen: Chosen, is_whole: bool) -> Iterator[tuple[Chosen, pa.Table]]:
    """Yields each set of choices that is exported, with its rows."""
    if len(chosen) == len(figure.selectors):
        yield chosen, found
        return
    name = figure.selectors[len(chosen)]
    choices = offered(name, found)
    if name not in (*PAGE_SELECTORS, *(figure.exported_by or ())) and (not is_whole or name in _LONG_SELECTORS):
        in_the_papers = [choice for choice in choices if choice.value in _AS_IN_THE_PAPERS.get((figure.id, name), ())]
        choices = in_the_papers or [first_choice(name, choices, preferred(name, figure.source.table))]
    for choice in choices:
        is_kept = found[name].is_null() if choice.value is None else pc.equal(found[name], choice.value)
        yield from _views(figure, found.filter(is_kept), [*chosen, (name, choice)], is_whole)


def _specs(
    figure: Figure, axes: dict[str, list[Row]], untrained: set[str], is_sample: bool, is_whole: bool
) -> Iterator[tuple[str, Row]]:
    """Yields each file's name and chart. `picture` in templates/drawing.js prepares a chart in the same way."""
    for chosen, found in _views(figure, figure.source.table, [], is_whole):
        shown = found.to_pylist()
        about = [
            f"{SELECTORS[name]}: {choice.label}"
            + " (random weights)" * (name.startswith("model") and choice.value in untrained)
            for name, choice in chosen
            if choice.value is not None
        ]
        if counts := sorted({row.get("n_languages") for row in shown} - {None, 0}):
            about.append(f"{' to '.join(map(str, sorted({counts[0], counts[-1]})))} languages")
        charts = [(name, spec) for name, spec in figure.specs.items() if _has_values(spec, shown)]
        for chart, spec in charts if is_whole else charts[: figure.n_exported_charts]:
            lines = ["  ·  ".join(about), spec.get("description"), SAMPLE_NOTE * is_sample]
            title = {"text": figure.title, "subtitle": [re.sub(r"[\0-\x1f]", " ", line) for line in lines if line]}
            file = file_name(figure.id, [*((name, choice.value) for name, choice in chosen), ("chart", chart)])
            marks = tree_rows(shown[0]) if figure.draws_trees else shown
            yield file, _with_rows(spec, axes, marks) | {"title": title}


def _has_values(spec: Row, shown: list[Row]) -> bool:
    needs = spec.get("usermeta", {}).get("needs", [])
    return any(all(row[name] is not None for name in needs) for row in shown)


def _with_rows(spec: Row, axes: dict[str, list[Row]], shown: list[Row]) -> Row:
    room = LAYOUT["room"]
    params: Row = THEMES["light"] | {"room": room}
    if "facet" in spec:
        n_languages = len({row["language"] for row in shown})
        n_columns = min(room // LAYOUT["minColumn"], math.ceil(n_languages / LAYOUT["languagesPerColumn"]))
        params["n_columns"] = n_columns
        spec = spec | {"spec": spec["spec"] | {"width": min(LAYOUT["maxBars"], room // n_columns - LAYOUT["labels"])}}
    return spec | {
        "config": CONFIG,
        "params": [{"name": name, "value": value} for name, value in params.items()],
        "datasets": spec.get("datasets", {}) | axes | {"rows": shown},
    }
