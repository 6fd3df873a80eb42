{{ config(materialized='by_model', meta={'beside': 'int_comparisons.baseline'}) }}
-- The two scores of each comparison, on the items that both have.
-- Two answer files may spell a language in two ways, so codes must agree only where a model has several of them.
with varieties as (
    select
        model,
        dataset,
        language,
        count(distinct prompt_code) > 1 as has_several
    from {{ ref('int_score_items') }}
    group by all
),

items as (
    select
        items.*,
        varieties.has_several
    from {{ ref('int_score_items') }} as items
    inner join varieties
        on items.model = varieties.model and items.dataset = varieties.dataset and items.language = varieties.language
),

paired as (
    select
        comparisons.comparison,
        own.model,
        own.dataset,
        own.language,
        own.metric,
        comparisons.baseline,
        comparisons.n_candidates,
        own.is_share,
        own.item_id,
        count(*) as n,
        count(*) filter (where own.part > other.part) as n_gained,
        count(*) filter (where own.part < other.part) as n_lost,
        sum(own.part) as part,
        sum(other.part) as baseline_part,
        sum(own.whole) as whole
    from items as own
    inner join {{ ref('int_comparisons') }} as comparisons
        on
            own.model = comparisons.model
            and own.dataset = comparisons.dataset
            and own.language = comparisons.language
            and own.metric = comparisons.metric
    inner join items as other
        on
            comparisons.baseline = other.model
            and own.dataset = other.dataset
            and own.language = other.language
            and own.metric = other.metric
            and own.item_id = other.item_id
            and (own.prompt_code = other.prompt_code or not (own.has_several or other.has_several))
    group by all
),

-- The jackknife: how much each item adds to the difference.
influences as (
    select
        *,
        sum(part - baseline_part) over score as gap,
        sum(whole) over score as total,
        gap / total - (gap - (part - baseline_part)) / nullif(total - whole, 0) as influence
    from paired
    window score as (
        partition by comparison, model, dataset, language, metric
        order by item_id rows between unbounded preceding and unbounded following
    )
),

sums as (
    select
        comparison,
        model,
        dataset,
        language,
        metric,
        baseline,
        n_candidates,
        is_share,
        count(*) as n_items,
        cast(sum(n) as bigint) as n_pairs,
        n_pairs / n_items as per_item,
        cast(sum(n_gained) as bigint) as gains,
        cast(sum(n_lost) as bigint) as losses,
        sum(pow(n_gained - n_lost, 2)) as squares,
        sum(part order by item_id) / sum(whole) as value,
        sum(baseline_part order by item_id) / sum(whole) as baseline_value,
        round(sqrt((count(*) - 1) * var_pop(influence order by item_id)), 12) as jackknife_error,
        round(skewness(influence order by item_id), 8) as skewness
    from influences
    group by all
)

select
    sums.comparison,
    sums.model,
    sums.dataset,
    sums.language,
    sums.metric,
    sums.baseline,
    sums.n_candidates,
    sums.is_share,
    sums.n_items,
    sums.n_pairs as n,
    sums.gains as n_gained,
    sums.losses as n_lost,
    sums.value,
    sums.baseline_value,
    sums.value - sums.baseline_value as difference,
    -- A question that is asked in several codes of a language (pt-BR and pt-PT) tends to change in all of them, and is
    -- worth fewer pairs. As in int_fidelity, one more question that does so keeps the ratio defined.
    greatest(1, (sums.squares + pow(sums.per_item, 2)) / (sums.gains + sums.losses + sums.per_item)) as design_effect,
    -- The same weights agree only up to rounding, so no difference is known more exactly than that.
    greatest(sums.jackknife_error, 1e-5 * sums.baseline_value) as standard_error,
    case when isfinite(sums.skewness) then sums.skewness else 0 end as skewness,
    coalesce(own.is_unfinished, false) or coalesce(other.is_unfinished, false) as is_unfinished
from sums
left join {{ ref('int_unfinished') }} as own
    on sums.model = own.model and sums.dataset = own.dataset and sums.language = own.language
left join {{ ref('int_unfinished') }} as other
    on sums.baseline = other.model and sums.dataset = other.dataset and sums.language = other.language
