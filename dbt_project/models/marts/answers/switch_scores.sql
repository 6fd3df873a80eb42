with code_counts as (
    select
        model,
        dataset,
        count(distinct prompt_code) as n_codes
    from {{ ref('int_verdicts') }}
    group by all
),

kept as (
    select
        model,
        dataset,
        threshold,
        sum(n_correct) as n_correct,
        count(*) as n_languages,
        count(distinct genus) as n_genera
    from {{ ref('int_kept_codes') }}
    group by all
),

means as (
    select
        model,
        dataset,
        threshold,
        {{ exact_mean('case when source_genus = target_genus then score end') }} as switch_in,
        {{ exact_mean('case when source_genus != target_genus then score end') }} as switch_out,
        {{ exact_mean('case when source_genus = target_genus then score_with_self end') }} as switch_in_with_self
    from {{ ref('switch_matrix') }}
    group by all
),

crossings as (
    select
        model,
        dataset,
        threshold,
        score,
        avg(score) over (partition by model, dataset, threshold, target_genus) as target_mean,
        avg(score) over (partition by model, dataset, threshold, source_genus) as source_mean
    from {{ ref('switch_matrix') }}
    where source_genus != target_genus and score is not null
),

-- Two genera have two cells, which their targets and their sources both explain in full.
shares as (
    select
        model,
        dataset,
        threshold,
        round(var_pop(target_mean) / var_pop(score), 9) as target_share,
        round(var_pop(source_mean) / var_pop(score), 9) as source_share
    from crossings
    group by all
    having count(*) > 2 and min(score) < max(score)
),

-- Benjamini-Hochberg over models and data sets: of six without any effect, one often has p < 0.05.
ranked as (
    select
        model,
        dataset,
        threshold,
        genus_lift_p,
        genus_lift_p * count(*) over (partition by threshold)
        / count(*) over (partition by threshold order by genus_lift_p) as scaled
    from {{ ref('int_switch_statistics') }}
    where genus_lift_p is not null
),

corrected as (
    select
        model,
        dataset,
        threshold,
        round(min(scaled) over (partition by threshold order by genus_lift_p desc), 12) as genus_lift_q
    from ranked
)

select
    model,
    dataset,
    threshold,
    means.switch_in,
    means.switch_out,
    means.switch_in_with_self,
    resampled.genus_lift,
    resampled.genus_lift_p,
    cast(coalesce(kept.n_correct, 0) as bigint) as n_correct,
    coalesce(kept.n_languages, 0) as n_languages,
    coalesce(kept.n_genera, 0) as n_genera,
    code_counts.n_codes - coalesce(kept.n_languages, 0) as n_languages_left_out,
    resampled.switch_in_low,
    resampled.switch_in_high,
    resampled.switch_out_low,
    resampled.switch_out_high,
    resampled.switch_in_with_self_low,
    resampled.switch_in_with_self_high,
    corrected.genus_lift_q,
    resampled.genus_lift_low,
    resampled.genus_lift_high,
    resampled.genus_lift_partial,
    shares.target_share,
    shares.source_share
from code_counts
cross join {{ source('raw', 'thresholds') }}
left join kept using (model, dataset, threshold)
left join means using (model, dataset, threshold)
left join {{ ref('int_switch_statistics') }} as resampled using (model, dataset, threshold)
left join shares using (model, dataset, threshold)
left join corrected using (model, dataset, threshold)
order by all
