"""This section follows the genus paper's section 3: which language a model answers in."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Block, Chart, Figure, Result, Section, Table
from glottoscope.report.charts import bars
from glottoscope.report.charts.dots import shares_by_model
from glottoscope.report.charts.heatmaps import MODELS, Side, heatmap, share
from glottoscope.report.charts.look import COLOURS, GREY, interval_tips, tip
from glottoscope.report.language_scores import POOLED_KEYS
from glottoscope.report.queries import distinct, rows_of, run, run_shown
from glottoscope.report.wording import UNKNOWN_GENUS, cell, counted_cell
from glottoscope.warehouse.rows import rows
from glottoscope.warehouse.wording import SHARES, count, percent

_N_FALLBACKS = 5
_GENUS = f"coalesce(genus, '{UNKNOWN_GENUS}') as genus"
_FIDELITIES = [name for name in SHARES if "accuracy" not in name]
_KINDS = {
    "empty_share": "Empty",
    "echo_share": "Echo",
    "loop_share": "Loop",
    "unclear_share": "Unclear",
    "cut_off_share": "Cut off",
    "truncated_share": "Truncated",
    "unfinished_share": "Truncated, no answer",
    "english_share": "Answered in English",
}


def fidelity_section(connection: DuckDBPyConnection) -> Section:
    models = run(connection, "from fidelity_by_model order by model, dataset")
    blocks: list[Block] = [
        _by_model(connection),
        _table(models),
        _kinds(models),
        _kinds_by_language(connection),
        _by_genus(connection),
        *_confusion(connection),
    ]
    return Section("fidelity", "Answers", blocks, ("answers",))


def _table(models: Result) -> Table:
    return Table(
        "fidelity-table",
        "Responses in the language, genus, family and script asked for (%)",
        "Genus paper, Table 1, which is the column for all prompts: it goes by each response's label alone. In the "
        "others, empty, echoed and looping responses fail, and what cannot be measured is left out: cut-off "
        "responses, unclear ones, and languages that the identifier does not recognise. A response passes by its "
        "lines if none is in another language, and by its words if it also has no English word (Marchisio et al. "
        "2024). A data set with `fidelity: false` has only dashes: it asked for no language.",
        models,
        ["Model", "Data set", *(SHARES[name] for name in _FIDELITIES)],
        [[row["model"], row["dataset"], *(counted_cell(row, name) for name in _FIDELITIES)] for row in rows_of(models)],
        n_text_columns=2,
    )


def _kinds(models: Result) -> Table:
    return Table(
        "kinds-table",
        "What became of the prompts (%)",
        "An echo only copies the prompt, and a loop repeats a few words. A response is unclear if its language "
        "cannot be told from its text. It is truncated if it met the token limit, and cut off if that left nothing "
        "but reasoning. The last column also counts English that was asked for. A dash stands where the answer "
        "files lack what it takes: the responses, their prompts for an echo, or a record of the token limit.",
        models,
        ["Model", "Data set", "Prompts", *_KINDS.values()],
        [
            [row["model"], row["dataset"], count(row["n_prompts"]), *(cell(row[name], percent) for name in _KINDS)]
            for row in rows_of(models)
        ],
        n_text_columns=2,
    )


def _by_model(connection: DuckDBPyConnection) -> Figure:
    names = {name: SHARES[name] for name in ("language_fidelity", "genus_fidelity", "family_fidelity")}
    return Figure(
        "fidelity-by-model",
        "Fidelity by model",
        "Lines are 95% intervals.",
        run_shown(connection, "from fidelity_by_model where genus_fidelity is not null order by all"),
        ["dataset"],
        lambda: {"": shares_by_model(names, "Share of responses")},
        exported_by=(),
    )


def _kinds_by_language(connection: DuckDBPyConnection) -> Figure:
    kinds = {
        "right_language": ("Right language", COLOURS[0], "kind = 'answer' and is_same_language"),
        "other_language": ("Another language", COLOURS[1], "kind = 'answer' and not is_same_language"),
        "not_measured": ("Not measured", COLOURS[4], "kind = 'answer' and is_same_language is null"),
        "echo": ("Echo", COLOURS[3], "kind = 'echo'"),
        "loop": ("Loop", COLOURS[5], "kind = 'loop'"),
        "empty": ("Empty", COLOURS[6], "kind = 'empty'"),
        "unclear": ("Unclear", "#c4c9cf", "kind = 'unclear'"),
        "cut_off": ("Cut off", COLOURS[2], "kind = 'cut_off'"),
        "verdict_only": ("Only a verdict", GREY, "kind is null"),
    }
    shares = ",\n".join(f'    count(*) filter ({rule}) / count(*) as "{name}"' for name, (_, _, rule) in kinds.items())
    found = run_shown(
        connection,
        f"select model, dataset, coalesce(key, language) as language, count(*) as n_prompts,\n{shares}\n"
        f"from responses left join {POOLED_KEYS} using (model, dataset, language) group by all order by all",
    )
    present = {name: kind for name, kind in kinds.items() if any(found.table[name].to_pylist())}
    names = {name: title for name, (title, _, _) in present.items()}
    colours = [colour for _, colour, _ in present.values()]
    return Figure(
        "kinds-by-language",
        "Kinds of response by language",
        "Shares of all prompts. An answer's language is not measured where the identifier does not recognise the "
        "language asked for, or the data set has `fidelity: false`. To read responses of each kind, open a language "
        "in the table of languages.",
        found,
        ["model", "dataset"],
        lambda: {"": bars.stacked_by_language(names, colours)},
        exported_by=(),
    )


def _by_figure(connection: DuckDBPyConnection, source: str, keys: str, within: str) -> Result:
    """Returns a row for each share that is defined somewhere `within` the selectors, so that they offer no other."""
    cases = ",\n".join(f"    ({name}, {name}_low, {name}_high, n_{name}) as {name}" for name in SHARES)
    return run_shown(
        connection,
        f"select model, dataset, metric, {keys}, share, share_low, share_high, n\nfrom {source}\n"
        f"unpivot include nulls ((share, share_low, share_high, n) for metric in (\n{cases}\n))\n"
        f"qualify count(share) over (partition by {within}, metric) > 0 order by all",
    )


def _share_heatmap(y: Side, found: Result) -> dict[str, Chart]:
    tips = [*interval_tips("share_low", "share_high", ".1%"), tip("n", "Responses counted", ",")]
    return {"": heatmap(y, MODELS, share("share", "Share of responses"), len(distinct(found, "model")), tips)}


def _by_genus(connection: DuckDBPyConnection) -> Figure:
    found = _by_figure(connection, "fidelity_by_genus", _GENUS, "dataset")
    return Figure(
        "fidelity-by-genus",
        "Fidelity and accuracy by genus and model",
        f"Genus paper, Figure 1, which shows “{SHARES['genus_fidelity_all']}”. Genera are grouped by family. A blank "
        "cell is undefined: the identifier does not recognise that genus, or there is nothing to count.",
        found,
        ["dataset", "metric"],
        lambda: _share_heatmap(Side("genus", "genera", "Genus asked for", False), found),
        exported_by=(),
    )


def _confusion(connection: DuckDBPyConnection) -> list[Figure]:
    fallbacks = f"""
        select response_genus, row_number() over (order by sum(n_responses) desc, response_genus) as rank
        from genus_confusion where response_genus is not null and response_genus is distinct from prompt_genus
        group by response_genus order by rank limit {_N_FALLBACKS}
    """
    same, other, unknown = "The genus asked for", "Another genus", "No answer, or unknown"
    common = [row["response_genus"] for row in rows(connection, fallbacks)]
    series = [same, *common, other, unknown]
    found = run_shown(
        connection,
        f"""
        select
            model, dataset, share, n_responses,
            coalesce(prompt_genus, '{UNKNOWN_GENUS}') as prompt_genus,
            coalesce(response_genus, '{unknown}') as response_genus,
            case
                when response_genus is null then {len(series) - 1}
                when response_genus = prompt_genus then 0
                else coalesce(fallbacks.rank, {len(series) - 2})
            end as rank
        from genus_confusion left join ({fallbacks}) as fallbacks using (response_genus) order by all
        """,
    )
    found = found._replace(table=found.table.append_column("series", pa.array(series).take(found.table["rank"])))
    caption = "The commonest wrong genera have their own colour. Any other is named in its bar, where there is room."
    return [
        Figure(
            "answered-in",
            "The genus that each genus is answered in",
            f"Genus paper, Figures 3 and 5. {caption}",
            found,
            ["model", "dataset"],
            lambda: {"": bars.answered_in("prompt_genus", "genera", series)},
            exported_by=(),
        ),
        Figure(
            "answered-in-by-model",
            "How the models answer one genus",
            f"Genus paper, Figure 2. {caption}",
            found,
            ["dataset", "prompt_genus"],
            lambda: {"": bars.answered_in("model", "models", series)},
            exported_by=(),
        ),
    ]
