"""The first screen: what was measured, and what was found."""

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Block, Findings, Section, Summary
from glottoscope.report.descriptions import descriptions
from glottoscope.report.findings import findings
from glottoscope.report.language_scores import PROFILES
from glottoscope.report.shown import MOST_MODELS
from glottoscope.report.tags import conditions_in_words
from glottoscope.warehouse.notices import comparison_notes
from glottoscope.warehouse.requirements import tally, unmet
from glottoscope.warehouse.rows import Row, grouped, rows
from glottoscope.warehouse.training import step_text
from glottoscope.warehouse.wording import count, counted

_N_MAIN = 5
_KINDS = {
    "tokenizer": "a tokenizer alone",
    "masked": "masked model",
    "endpoint": "server",
    "imported": "answers made elsewhere",
}
_SIZES = """
    with asked as (
        select distinct model, dataset, language from language_scores
        union select model, dataset, language from fidelity_by_language
        anti join language_scores using (model, dataset)
    ), sizes as (
        select 1 as rank, dataset as name,
            case kind when 'facts' then 'fact' when 'ranked' then 'ranked question' else 'question' end as noun,
            language, n_questions as n, n_prompts
        from answer_headlines join asked using (model, dataset)
        union all select distinct 2, unit || 's', unit, language_a, n_items, null from language_similarity
        union all select distinct 3, 'pos', 'test word', target_language, n_test, null from probe_transfer
        union all select distinct 4, 'treebanks', 'sentence', input_language, n_sentences, null from tree_distances
        union all select distinct 2, dataset, dataset[:-2], language, n_items, null from language_scores
        where metric = 'bits_per_byte'
            and (dataset = 'texts' or 'sentence' not in (select unit from language_similarity))
    )
    select rank, name, noun, count(distinct language) as n_languages, min(n) as fewest, max(n) as most,
        min(n_prompts) as fewest_prompts, max(n_prompts) as most_prompts,
        (select min(source) from provenance where model is null and asset = name and rank > 1) as corpus
    from sizes group by rank, name, noun order by rank, name
"""
_CORPORA = {
    "words": "Words",
    "sentences": "Sentences",
    "pos": "Parts of speech",
    "treebanks": "Treebanks",
    "texts": "Texts",
}


def summary_section(connection: DuckDBPyConnection) -> Section:
    models = rows(connection, "from models left join checkpoints using (model)")
    asks = descriptions(connection)
    data = {
        _name(row): f"{_size(row)}. {asks.get(row['name'], '') * (row['rank'] == 1)}".strip()
        for row in rows(connection, _SIZES)
    }
    keys = [row["language"] for row in rows(connection, f"select distinct language from {PROFILES}")]
    caption = f"{counted(len(models), 'model')}, in {counted(len(keys), 'language')}."
    if any("-" in key for key in keys):
        caption += " A language in two scripts counts twice."
    found = findings(connection)
    summary = Summary(
        "findings",
        "Main findings",
        caption,
        found[:_N_MAIN],
        _models(models),
        data,
        tally(connection),
        unmet(connection),
    )
    blocks: list[Block] = [summary, Findings("further-findings", "Further findings", "", found[_N_MAIN:])]
    return Section("summary", "Summary", [*blocks, *comparison_notes(connection)])


def _models(found: list[Row]) -> dict[str, str]:
    """Says what each model is. In a large study, a series takes one line, and the last line counts the rest."""
    if len(found) <= MOST_MODELS:
        return {row["model"]: _model(row) for row in found}
    lines = {}
    for series, own in grouped([row for row in found if row["series"] is not None], "series").items():
        ordered = sorted(own, key=lambda row: row["step"])
        steps = " to ".join(dict.fromkeys(step_text(ordered[at]["step"]) for at in (0, -1)))
        lines[series] = (
            f"{counted(len(own), 'checkpoint')}, step{'s' * (len(own) > 1)} {steps}. The last is {_model(ordered[-1])}"
        )
    lines |= {row["model"]: _model(row) for row in found if row["series"] is None}
    if len(lines) > MOST_MODELS:
        rest = {f"{count(len(lines) - MOST_MODELS)} more": "are listed under Provenance."}
        return dict(list(lines.items())[:MOST_MODELS]) | rest
    return lines


def _model(row: Row) -> str:
    about = [
        _KINDS.get(row["kind"], row["kind"]),
        row["revision"] and f"revision {row['revision'][:12]}",
        row["is_untrained"] and "random weights",
        conditions_in_words(row, is_brief=True),
    ]
    details = ", ".join(filter(None, about))
    return f"{row['source']} ({details})" if details else str(row["source"])


def _name(row: Row) -> str:
    if row["rank"] == 1:
        return f"{row['noun'].capitalize()}s: {row['name']}"
    return ": ".join(filter(None, [_CORPORA[row["name"]], row["corpus"]]))


def _size(row: Row) -> str:
    def span(fewest: int, most: int, noun: str) -> str:
        return f"{count(fewest)} to " * (fewest < most) + counted(most, noun)

    size = f"{span(row['fewest'], row['most'], row['noun'])}, {counted(row['n_languages'], 'language')}"
    if row["noun"] == "question":
        size += f", {span(row['fewest_prompts'], row['most_prompts'], 'prompt')} a model"
    return size
