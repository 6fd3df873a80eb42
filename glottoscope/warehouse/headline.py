"""What `glottoscope run` prints at the end."""

from glottoscope.warehouse.output import as_table
from glottoscope.warehouse.reading import connect
from glottoscope.workspace.layout import Workspace

_TABLES = {
    "Answers (switch scores at the lowest threshold)": """
        with lowest as (select * from switch_scores where threshold = (select min(threshold) from switch_scores))
        select
            model, dataset, n_prompts as prompts,
            round(language_fidelity, 3) as "same language", round(genus_fidelity, 3) as "same genus",
            round(accuracy, 3) as accuracy, round(switch_in, 3) as "switch in", round(switch_out, 3) as "switch out"
        from fidelity_by_model left join lowest using (model, dataset) order by all
    """,
    "Ranked facts": """
        with lowest as (select * from switch_scores where threshold = (select min(threshold) from switch_scores))
        select
            model, dataset, round(sum(accuracy * n_facts) / sum(n_facts), 3) as accuracy,
            round(switch_in, 3) as "switch in", round(switch_out, 3) as "switch out"
        from fact_accuracy left join lowest using (model, dataset)
        group by model, dataset, switch_in, switch_out order by all
    """,
    "Correlation with syntactic distance (median over layers; partial r allows for shared subwords and scripts)": """
        select
            model, signal, round(r_partial, 2) as "partial r",
            case when n_layers_tested > 0 then n_layers_significant || ' of ' || n_layers end as "layers with q < 0.05",
            round(r, 2) as "raw r", round(r_surface, 2) as "tokenizer alone", n_languages as languages
        from structure_headlines
        where feature_set = 'syntax' and signal in ('word', 'sentence', 'probe', 'attention_jsd_excess', 'rankc')
        order by all
    """,
}
_NOTES = """
    select 'This is a small, model-written sample that shows the pipeline. Its figures are not findings.'
    from build where uses_sample_data
    union all
    select 'No accuracy for ' || string_agg(distinct model, ', ' order by model) || ': add a `judge` to the study, '
        || 'gold `answers` to the question file, or `is_correct` to the answer files.'
    from fidelity_by_model where accuracy is null having count(*) > 0
    union all
    select 'Some signals have too few languages for a partial r. Their raw r may be the tokenizer''s doing.'
    from structure_headlines where feature_set = 'syntax' and n_layers_tested = 0 having count(*) > 0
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


def headline(workspace: Workspace) -> str:
    parts = []
    with connect(workspace) as connection:
        for title, query in _TABLES.items():
            result = connection.sql(query)
            if rows := result.fetchall():
                parts.append(f"{title}\n{as_table(result.columns, rows, null='-')}")
        notes = [note for (note,) in connection.sql(_NOTES).fetchall()]
    places = [f"Warehouse: {workspace.warehouse}", f"Report:    {workspace.report}"]
    return "\n" + "\n\n".join([*parts, "\n".join([*notes, *places])])
