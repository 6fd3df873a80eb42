with reasons as (
    select
        model,
        asset,
        unnest(map_keys(left_out)) as reason,
        unnest(map_values(left_out)) as n_items
    from {{ ref('stg_stamps') }}

    union all

    select
        model,
        'fidelity_by_model' as asset,
        unnest([
            'answer with neither a response nor a label',
            'prompt in a language that the identifier does not recognise',
            'prompt in a genus that the identifier does not recognise'
        ]) as reason,
        unnest([
            sum(n_prompts - n_genus_fidelity_all),
            sum(n_genus_fidelity_all - n_language_fidelity),
            sum(n_genus_fidelity_all - n_genus_fidelity)
        ]) as n_items
    from {{ ref('fidelity_by_model') }}
    group by model

    union all

    select
        model,
        'switch_matrix' as asset,
        'prompt code without a known genus' as reason,
        count(distinct prompt_code) as n_items
    from {{ ref('int_verdicts') }}
    where genus is null
    group by model
)

select
    model,
    asset,
    reason,
    cast(n_items as bigint) as n_items
from reasons
where n_items > 0
order by model asc nulls first, asset asc, reason asc
