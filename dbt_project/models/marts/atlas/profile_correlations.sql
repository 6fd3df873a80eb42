{#- Tied values share their mean rank. #}
{%- set key = 'model, dataset, outcome, figure' %}
{%- set ranked %}
    {%- for column in ['x', 'y', 'amount'] %}
        rank() over (partition by {{ key }} order by {{ column }})
        + count(*) over (partition by {{ key }}, {{ column }}) / 2 as rank_{{ column }},
    {%- endfor %}
{%- endset -%}

-- Spearman's r, alone and once the amount of text is allowed for.
with ranks as (
    select
        {{ ranked }}
        *
    from {{ ref('int_profile_pairs') }}
),

correlations as (
    select
        {{ key }},
        case when count(*) > 2 then {{ pearson('rank_x', 'rank_y') }} end as r,
        count(*) as n_languages,
        count(distinct cluster) as n_genera
    from ranks
    group by all
),

ranks_with_amount as (
    select
        {{ ranked }}
        *
    from {{ ref('int_profile_pairs') }}
    where amount is not null and figure != 'amount'
),

parts as (
    select
        {{ key }},
        {{ pearson('rank_x', 'rank_y') }} as r_xy,
        {{ pearson('rank_x', 'rank_amount') }} as r_xa,
        {{ pearson('rank_y', 'rank_amount') }} as r_ya,
        count(*) as n_languages
    from ranks_with_amount
    group by all
),

partials as (
    select
        {{ key }},
        case
            when n_languages > 3 and abs(r_xa) < 1 and abs(r_ya) < 1
                then round((r_xy - r_xa * r_ya) / sqrt((1 - r_xa * r_xa) * (1 - r_ya * r_ya)), 8)
        end as r,
        n_languages
    from parts
)

select
    correlations.model,
    correlations.dataset,
    correlations.outcome,
    correlations.figure,
    correlations.r,
    intervals.r_low,
    intervals.r_high,
    correlations.n_languages,
    correlations.n_genera,
    case when partials.r is not null then greatest(least(partials.r, 1), -1) end as r_partial,
    intervals.r_partial_low,
    intervals.r_partial_high,
    partials.n_languages as n_languages_partial
from correlations
left join {{ ref('int_profile_intervals') }} as intervals
    on
        correlations.model = intervals.model
        and correlations.dataset = intervals.dataset
        and correlations.outcome = intervals.outcome
        and correlations.figure = intervals.figure
left join partials
    on
        correlations.model = partials.model
        and correlations.dataset = partials.dataset
        and correlations.outcome = partials.outcome
        and correlations.figure = partials.figure
order by all
