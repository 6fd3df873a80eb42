select
    pairs.model,
    pairs.dataset,
    pairs.language,
    pairs.metric,
    pairs.baseline,
    pairs.value,
    pairs.baseline_value,
    pairs.difference,
    tests.low as difference_low,
    tests.high as difference_high,
    tests.p,
    tests.q,
    pairs.n,
    pairs.is_unfinished,
    case
        when pairs.is_unfinished then 'unfinished'
        when tests.q is null or tests.q >= {{ var('alpha') }} then 'not clear'
        when (pairs.difference < 0) = metrics.is_lower_better then 'better'
        else 'worse'
    end as outcome
from {{ ref('int_score_pairs') }} as pairs
inner join {{ source('raw', 'metrics') }} as metrics on pairs.metric = metrics.metric
left join {{ ref('int_paired_tests') }} as tests
    on
        pairs.comparison = tests.comparison
        and pairs.model = tests.model
        and pairs.dataset = tests.dataset
        and pairs.language = tests.language
        and pairs.metric = tests.metric
where pairs.comparison = 'baseline'
order by pairs.model, pairs.dataset, pairs.language, pairs.metric
