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
            'answer in a data set with `fidelity: false`',
            'answer with neither a response nor a label',
            'response cut off before any answer',
            'response whose language is unclear',
            'prompt in a language that the identifier does not recognise',
            'prompt in a genus that the identifier does not recognise'
        ]) as reason,
        unnest([
            count_if(not has_fidelity),
            count_if(has_fidelity and kind is null),
            count_if(has_fidelity and kind = 'cut_off'),
            count_if(has_fidelity and kind = 'unclear'),
            count_if(is_language_unrecognised),
            count_if(is_genus_unrecognised)
        ]) as n_items
    from {{ ref('int_outcomes') }}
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

    union all

    select
        model,
        'language_scores' as asset,
        'language of `' || dataset || '` with too many unknown characters for bits per byte' as reason,
        count(*) as n_items
    from {{ source('raw', 'unknown_shares') }}
    where unknown_share > {{ var('max_unknown_share') }}
    group by model, dataset

    union all

    select
        model,
        'language_resources' as asset,
        'language without an amount of text' as reason,
        count(*) as n_items
    from {{ ref('language_profile') }}
    where amount is null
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
