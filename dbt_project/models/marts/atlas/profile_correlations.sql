-- Spearman's r. Tied values share their mean rank.
with ranks as (
    select
        *,
        {%- for value in ['x', 'y'] %}
            rank() over (partition by model, dataset, outcome, figure order by {{ value }})
            + count(*) over (partition by model, dataset, outcome, figure, {{ value }}) / 2
                as rank_{{ value }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ ref('int_profile_pairs') }}
),

correlations as (
    select
        model,
        dataset,
        outcome,
        figure,
        case when count(*) > 2 then {{ pearson('rank_x', 'rank_y') }} end as r,
        count(*) as n_languages,
        count(distinct cluster) as n_genera
    from ranks
    group by all
)

select
    correlations.* exclude (n_languages, n_genera),
    intervals.r_low,
    intervals.r_high,
    correlations.n_languages,
    correlations.n_genera
from correlations
left join {{ ref('int_profile_intervals') }} as intervals
    on
        correlations.model = intervals.model
        and correlations.dataset = intervals.dataset
        and correlations.outcome = intervals.outcome
        and correlations.figure = intervals.figure
order by all
