with compared as (
    select
        comparisons.*,
        pairs.value,
        pairs.baseline_value as best_value,
        pairs.difference,
        pairs.n,
        pairs.is_unfinished,
        -- Training moves all of a language's items together, which a test over items takes for a real change.
        greatest(
            comparisons.deepest_dip,
            median(comparisons.deepest_dip)
                over (partition by comparisons.model, comparisons.dataset, comparisons.metric),
            0.01 * pairs.baseline_value
        ) as swing
    from {{ ref('int_comparisons') }} as comparisons
    inner join {{ ref('int_score_pairs') }} as pairs
        on
            comparisons.comparison = pairs.comparison
            and comparisons.model = pairs.model
            and comparisons.dataset = pairs.dataset
            and comparisons.language = pairs.language
            and comparisons.metric = pairs.metric
    where comparisons.comparison = 'best step'
)

select
    latest.series,
    compared.dataset,
    compared.language,
    compared.metric,
    compared.model,
    latest.step,
    compared.baseline as best_model,
    best.step as best_step,
    compared.n_candidates + 1 as n_steps,
    compared.value,
    compared.best_value,
    compared.difference,
    compared.swing,
    tests.p,
    tests.q,
    compared.n,
    case
        when compared.is_unfinished then 'unfinished'
        when compared.model = compared.baseline then 'best'
        -- On the items that both have, the best step can be the worse of the two.
        when tests.q is null or tests.q >= {{ var('alpha') }} or (compared.difference < 0) = metrics.is_lower_better
            then 'not clear'
        when abs(compared.difference) <= 2 * compared.swing then 'within its swings'
        else 'worse'
    end as outcome
from compared
inner join {{ ref('checkpoints') }} as latest on compared.model = latest.model
inner join {{ ref('checkpoints') }} as best on compared.baseline = best.model
inner join {{ source('raw', 'metrics') }} as metrics on compared.metric = metrics.metric
left join {{ ref('int_paired_tests') }} as tests
    on
        compared.comparison = tests.comparison
        and compared.model = tests.model
        and compared.dataset = tests.dataset
        and compared.language = tests.language
        and compared.metric = tests.metric
order by latest.series, compared.dataset, compared.language, compared.metric
