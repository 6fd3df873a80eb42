"""What `glottoscope run` prints at the end."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from glottoscope.warehouse.guessing import guessers
from glottoscope.warehouse.notices import answer_warnings, comparison_notes
from glottoscope.warehouse.output import as_table
from glottoscope.warehouse.requirements import tally, unmet
from glottoscope.warehouse.rows import natural_order, one_reading
from glottoscope.warehouse.steering import UNSTEERED
from glottoscope.warehouse.steering_words import in_brief, trials
from glottoscope.warehouse.training import trainings
from glottoscope.warehouse.wording import WITHOUT_PARITY
from glottoscope.workspace.database import connect
from glottoscope.workspace.layout import Workspace


def _with_count(share: str) -> str:
    return f"printf('%.3f (%d)', {share}, n_{share})"


_GUESSERS = pa.schema({"model": pa.string(), "dataset": pa.string()})
_TABLES = {
    "Answers (in brackets, the responses that each share is of)": f"""
        select
            model, dataset, n_prompts as prompts,
            {_with_count("language_fidelity")} as "same language", {_with_count("genus_fidelity")} as "same genus",
            round(echo_share, 3) as echoes, round(unclear_share, 3) as unclear, round(truncated_share, 3) as truncated,
            {_with_count("accuracy")} as accuracy, {_with_count("faithful_accuracy")} as "faithful accuracy"
        from answer_headlines where kind = 'answered' order by all
    """,
    "Ranked facts": f"""
        select model, dataset, {_with_count("accuracy")} as accuracy, round(chance_accuracy, 3) as chance
        from answer_headlines where kind = 'facts' order by all
    """,
    "Ranked questions (guess is what a model gets that does not read them; language_scores has each language)": """
        select
            model, dataset, count(*) as languages,
            printf('%.3f (%d)', sum(value * n) / sum(n), sum(n)::bigint) as accuracy,
            round(sum(guess * n) / sum(n), 3) as guess,
            arg_max(printf('%s %.3f', language, value), (value, language)) as highest,
            arg_min(printf('%s %.3f', language, value), (value, language)) as lowest
        from language_scores semi join (from answer_headlines where kind = 'ranked') using (model, dataset)
        where metric = 'accuracy' group by all order by all
    """,
    "Right answers that carry over to another language (at the lowest threshold)": """
        select
            model, dataset, n_switch_languages as codes,
            round(switch_in, 3) as "switch in", round(switch_out, 3) as "switch out",
            round(genus_lift, 3) as "genus lift", round(genus_lift_q, 3) as q
        from answer_headlines anti join guessers using (model, dataset)
        where coalesce(switch_in, switch_out) is not null order by all
    """,
    "Beside English (median over the other languages; language_profile has each)": """
        select
            model, count(*) as languages, round(median(premium), 2) as "token premium",
            round(median(information_parity), 2) as "information parity", round(median(mexa_max), 2) as alignment
        from language_profile where language != 'en' and coalesce(premium, mexa_max) is not null
        group by all order by all
    """,
    "Bits per byte (fewer are better; language_scores has each language)": f"""
        select
            model, dataset, count(*) as languages,
            array_to_string(list(printf('%s %.3f', language, value) order by language)[:8], ', ')
                || if(count(*) > 8, ' and ' || count(*) - 8 || ' more', '') as "bits per byte"
        from {WITHOUT_PARITY} group by model, dataset order by all
    """,
    "Correlation with syntactic distance (median over layers; partial r allows for shared subwords and scripts)": """
        select
            model, signal, round(r_partial, 2) as "partial r",
            case when n_layers_tested > 0 then n_layers_significant || ' of ' || n_layers end as "layers with q < 0.05",
            round(q_study, 3) as "q, all models",
            round(r, 2) as "raw r", round(r_surface, 2) as "tokenizer alone", n_languages as languages
        from structure_headlines
        where feature_set = 'syntax' and signal in ('word', 'sentence', 'probe', 'attention_jsd_excess', 'rankc')
        order by all
    """,
}
# The three largest of a row's clear differences, as in "sw +1.000, de +0.450 and 4 more".
_LARGEST = """
    nullif(concat(
        array_to_string((list(printf('%s %+.3f', language, difference) order by -abs(difference), language)
            filter (outcome = '{outcome}'))[:3], ', '),
        case when count_if(outcome = '{outcome}') > 3 then ' and ' || count_if(outcome = '{outcome}') - 3 || ' more' end
    ), '') as "clearly {outcome}"
"""
_TABLES["Differences from the baseline by language (clear if q < 0.05; language_differences has each)"] = f"""
    select
        model, baseline, dataset, metric, count(q) as "languages tested",
        {_LARGEST.format(outcome="better")}, {_LARGEST.format(outcome="worse")}
    from {UNSTEERED} anti join checkpoints using (model)
    group by all having bool_or(outcome in ('better', 'worse')) order by all
"""
# The tables above, whose first column is the model, leave out the middle of a long series.
_BETWEEN = """
    select model from checkpoints window own as (partition by series)
    qualify count(*) over own > 8 and step > min(step) over own and step < max(step) over own
"""
_NOTES = f"""
    select 'The tables above have only the first and last checkpoints of a long series. The warehouse has all.'
    from ({_BETWEEN}) having count(*) > 0
    union all
    select 'This is a small, model-written sample that shows the pipeline. Its figures are not findings.'
    from build where uses_sample_data
    union all
    select 'Some signals have too few languages for a partial r. Their raw r may be the tokenizer''s doing.'
    from structure_headlines where feature_set = 'syntax' and n_layers_tested = 0 having count(*) > 0
    union all
    select 'With several signals or models, some layers are significant by chance: rest a claim on "q, all models".'
    from structure_headlines where feature_set = 'syntax' and n_layers_significant > 0 and q_study >= 0.05
    having count(*) > 0
    union all
    select 'No language is clearly better or worse than in its baseline: see the table language_differences.'
    from {UNSTEERED} having count(q) > 0 and not bool_or(outcome in ('better', 'worse'))
    union all
    select 'Information parity also rises where a model gets worse at English. Compare models by bits per byte.'
    from language_differences where (dataset, language, outcome) = ('sentences', 'en', 'worse') having count(*) > 0
    union all
    select model || ' has no item in common with its baseline, ' || baseline || ', so it has no differences.'
    from models where baseline is not null and kind is distinct from 'tokenizer'
        and model in (select model from language_scores) and model not in (select model from language_differences)
    union all
    select 'On ' || dataset || ', not clearly better than guessing: '
        || string_agg(model, ', ' order by model) || '.'
    from guessers group by dataset
    union all
    select 'The models ran in different precisions, so rounding is part of their differences: see the table models.'
    from (select unnest(string_split(dtype, ', ')) as dtype from models) having count(distinct dtype) > 1
    union all
    select 'Not in the warehouse, because failed, stale or not yet run: '
        || string_agg(model || ' (' || analysis || ')', ', ' order by model, analysis) || '.'
    from analyses where status = 'not current' having count(*) > 0
    union all
    select 'No analysis applies to ' || model || ': name data that it can use under `data` in the study.'
    from analyses group by model having bool_and(status = 'not applicable')
    union all
    select 'The data under `' || asset || '` lacks '
        || array_to_string(cast(details -> 'languages_absent' as varchar[]), ', ') || '.'
    from provenance where model is null and json_exists(details, '$.languages_absent')
    union all
    select 'Some items were left out: see the table left_out.' from left_out
    where asset != 'wals' having count(*) > 0
"""
# Models whose responses went unscored for the same reasons share a row.
_UNSCORED = """
    with unscored as (select distinct model from fidelity_by_model where accuracy_all is null),
    reasons as (
        select model, string_agg(reason, '; ' order by reason) as reasons from left_out where asset = 'verdicts'
        group by model
    )
    select string_agg(model, ', ' order by model), reasons
    from unscored left join reasons using (model) group by reasons order by all
"""


def _without_accuracy(connection: DuckDBPyConnection) -> list[str]:
    """Says why responses have no verdict. Only a model that lacks gold answers is advised to get some."""
    notes = []
    for models, reasons in connection.sql(_UNSCORED).fetchall():
        note = f"No accuracy for {models}{f' ({reasons})' if reasons else ''}."
        if "no gold answer" in note:
            note += (
                " Where there are no gold answers, add `answers` to the question file, a `judge` to the study, or "
                "`is_correct` to the answer files."
            )
        notes.append(note)
    return notes


def headline(workspace: Workspace) -> str:
    with connect(workspace) as connection, one_reading():
        guessing = [dict(zip(_GUESSERS.names, key, strict=True)) for key in guessers(connection)]
        connection.register("guessers", pa.Table.from_pylist(guessing, _GUESSERS))
        parts = [f"Warning: {warning}" for warning in answer_warnings(connection)]
        passed_over = {model for (model,) in connection.sql(_BETWEEN).fetchall()}
        for title, query in _TABLES.items():
            result = connection.sql(query)
            rows = [row for row in result.fetchall() if row[0] not in passed_over]
            if rows := sorted(rows, key=lambda row: natural_order(row[0])):
                parts.append(f"{title}\n{as_table(result.columns, rows, null='-')}")
        parts += [f"Over training: {own.text}" for own in trainings(connection)]
        parts += [f"Steering: {text}" for text in in_brief(trials(connection), 3)]
        if required := tally(connection):
            parts.append("\n  ".join([f"{required} The table requirements has each.", *unmet(connection)]))
        notes = [note for (note,) in connection.sql(_NOTES).fetchall()]
        notes += [*_without_accuracy(connection), *comparison_notes(connection)]
    places = [f"Warehouse: {workspace.warehouse}", f"Report:    {workspace.report}"]
    return "\n" + "\n\n".join([*parts, "\n".join([*notes, *places])])
