-- Spearman's r. Tied values share their mean rank.
with ranks as (
    select
        *,
        rank() over (partition by model, dataset, outcome, figure order by x)
        + count(*) over (partition by model, dataset, outcome, figure, x) / 2 as rank_x,
        rank() over (partition by model, dataset, outcome, figure order by y)
        + count(*) over (partition by model, dataset, outcome, figure, y) / 2 as rank_y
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
    correlations.model,
    correlations.dataset,
    correlations.outcome,
    correlations.figure,
    correlations.r,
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
