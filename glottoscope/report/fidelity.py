"""Genus paper, section 3: the language that a model answers in."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from glottoscope.answers.replies import without_reasoning
from glottoscope.report import charts
from glottoscope.report.blocks import Block, Chart, Figure, Panels, Quotes, Section, Table
from glottoscope.report.charts import tip
from glottoscope.report.heatmaps import MODELS, Side, heatmap, share
from glottoscope.report.queries import arrow, grouped, rows
from glottoscope.report.wording import SHARES, UNKNOWN_GENUS, cell, count, counted_cell, percent

_N_SAMPLES = 6
_SAMPLE_CHARACTERS = 320
_N_FALLBACKS = 5
_FIDELITIES = [name for name in SHARES if not name.startswith("accuracy")]
_KINDS = {
    "empty_share": "Empty",
    "echo_share": "Echo",
    "loop_share": "Loop",
    "unclear_share": "Unclear",
    "cut_off_share": "Cut off",
    "english_share": "Answered in English",
}


def fidelity_section(connection: DuckDBPyConnection) -> Section:
    blocks: list[Block] = [
        _table(connection),
        _kinds(connection),
        _by_model(connection),
        _by_genus(connection),
        _by_language(connection),
        *_confusion(connection),
        _samples(connection),
    ]
    return Section("fidelity", "Fidelity", blocks, "answers")


def _table(connection: DuckDBPyConnection) -> Table:
    return Table(
        "fidelity-table",
        "Responses in the prompt's language, genus, family and script (%)",
        "Genus paper, Table 1, which is the column for all prompts: it goes by each response's label alone. In the "
        "others, empty, echoed and looping responses fail, and what cannot be measured is left out: cut-off "
        "responses, unclear ones, and languages that the identifier does not recognise. A response passes by its "
        "lines if none is in another language, and by its words if it also has no English word (Marchisio et al. "
        "2024). A data set with `fidelity: false` has only dashes: its prompts did not ask for their language.",
        ["Model", "Data set", *(SHARES[name] for name in _FIDELITIES)],
        [
            [row["model"], row["dataset"], *(counted_cell(row, name) for name in _FIDELITIES)]
            for row in rows(connection, "from fidelity_by_model order by dataset")
        ],
        n_text_columns=2,
    )


def _kinds(connection: DuckDBPyConnection) -> Table:
    return Table(
        "kinds-table",
        "What became of the prompts (%)",
        "An echo only copies the prompt, and a loop repeats a few words. A response is unclear if its language "
        "cannot be told from its text, and cut off if the token limit came before any answer. Of a response with "
        "only an imported label, none of this can be seen.",
        ["Model", "Data set", "Prompts", *_KINDS.values()],
        [
            [row["model"], row["dataset"], count(row["n_prompts"]), *(cell(row[name], percent) for name in _KINDS)]
            for row in rows(connection, "from fidelity_by_model order by dataset")
        ],
        n_text_columns=2,
    )


def _by_model(connection: DuckDBPyConnection) -> Figure:
    names = {name: SHARES[name] for name in ("language_fidelity", "genus_fidelity", "family_fidelity")}
    return Figure(
        "fidelity-by-model",
        "Fidelity by model",
        "Lines are 95% intervals, from a bootstrap over questions.",
        arrow(connection, "from fidelity_by_model where genus_fidelity is not null order by all"),
        ["dataset"],
        {"": charts.shares_by_model(names, "Share of responses")},
    )


def _share_heatmaps(y: Side, n_models: int) -> dict[str, Chart]:
    return {
        title: heatmap(
            y,
            MODELS,
            share(name, title),
            n_models,
            [
                tip(f"{name}_low", "95% interval from", ".1%"),
                tip(f"{name}_high", "to", ".1%"),
                tip(f"n_{name}", "Prompts", ","),
            ],
        )
        for name, title in SHARES.items()
        if name != "family_fidelity"
    }


def _by_genus(connection: DuckDBPyConnection) -> Figure:
    query = f"select * replace (coalesce(genus, '{UNKNOWN_GENUS}') as genus) from fidelity_by_genus"
    found = arrow(connection, f"{query} order by model, dataset, genus")
    return Figure(
        "fidelity-by-genus",
        "Fidelity by genus and model",
        "Genus paper, Figure 1. Genera are grouped by family. A blank cell is undefined: the identifier does "
        "not recognise that genus, or there is nothing to count.",
        found,
        ["dataset"],
        _share_heatmaps(Side("genus", "genera", "Prompt genus", False), len(found["model"].unique())),
    )


def _by_language(connection: DuckDBPyConnection) -> Figure:
    found = arrow(
        connection,
        f"""
        select fidelity_by_language.*, coalesce(genus, '{UNKNOWN_GENUS}') as genus
        from fidelity_by_language join languages using (language) order by model, dataset, language
        """,
    )
    return Figure(
        "fidelity-by-language",
        "Fidelity within a genus",
        "A genus's figure can hide large differences between its languages.",
        found,
        ["dataset", "genus"],
        _share_heatmaps(Side("language", "languages", "Prompt language", False), len(found["model"].unique())),
    )


def _confusion(connection: DuckDBPyConnection) -> list[Figure]:
    fallbacks = f"""
        select response_genus, row_number() over (order by sum(n_responses) desc, response_genus) as rank
        from genus_confusion where response_genus is not null and response_genus is distinct from prompt_genus
        group by response_genus order by rank limit {_N_FALLBACKS}
    """
    same, other, unknown = "The prompt's genus", "Another genus", "No answer, or unknown"
    common = [row["response_genus"] for row in rows(connection, fallbacks)]
    series = [same, *common, other, unknown]
    colours = [*charts.COLOURS[: 1 + len(common)], "#555555", "#d0d0d0"]
    found = arrow(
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
    found = found.append_column("series", pa.array(series).take(found["rank"]))
    caption = "The commonest wrong genera have their own colour; point at a bar for the others."
    return [
        Figure(
            "answered-in",
            "The genus that each genus is answered in",
            f"Genus paper, Figures 3 and 5. {caption}",
            found,
            ["model", "dataset"],
            {"": charts.stacked_shares("prompt_genus", "genera", series, colours)},
        ),
        Figure(
            "answered-in-by-model",
            "How the models answer one genus",
            f"Genus paper, Figure 2. {caption}",
            found,
            ["dataset", "prompt_genus"],
            {"": charts.stacked_shares("model", "models", series, colours)},
        ),
    ]


_SWITCHES = f"""
    with switches as (
        select responses.*, asked.name as asked_name, answered.name as answered_name,
            md5(concat(responses.dataset, prompt_code, question_id)) as lot
        from responses
        join languages as asked on responses.language = asked.language
        join languages as answered on responses.response_language = answered.language
        where is_switch and response is not null
    ), one_per_language as (
        from switches qualify row_number() over (partition by model, language order by lot) = 1
    ), in_turns as (
        select *, row_number() over (partition by model, response_language order by lot) as turn
        from one_per_language
    )
    from in_turns qualify row_number() over (partition by model order by turn, lot) <= {_N_SAMPLES}
    order by lot
"""


def _samples(connection: DuckDBPyConnection) -> Panels | str:
    found = [
        row | {"prompt": _excerpt(row["prompt"] or ""), "response": _excerpt(without_reasoning(row["response"]))}
        for row in rows(connection, _SWITCHES)
    ]
    texts = "select count(*), count(response) from responses"
    ((n_answers, n_texts),) = connection.sql(texts).fetchall()
    if n_answers and not n_texts:
        return "No sample responses: the answer files have no `response` column."
    if n_answers and not found:
        return "No sample responses: none was identified as being in another language than its prompt."
    return Panels(
        "switched-responses",
        "Responses that switched language",
        f"Up to {_N_SAMPLES} per model, drawn to cover different languages, not in proportion. The "
        "response's language is the identifier's or the answer file's label, which can be wrong.",
        "Model",
        {model: Quotes(own) for model, own in grouped(found, "model").items()},
    )


def _excerpt(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _SAMPLE_CHARACTERS else text[:_SAMPLE_CHARACTERS] + " […]"
