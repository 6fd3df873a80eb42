{{ config(materialized='by_model') }}
-- Equation 2 of the genus paper, pooled over pairs of codes a in the source genus and b in the target genus:
--     score = sum |C(a) & C(b)| / sum |C(a)|, over the questions that have a verdict in both.
-- On one question, the pairs in the numerator number (codes right in the source) x (codes right in the target),
-- and in the denominator (codes right in the source) x (codes scored in the target). So no pair need be formed.
with by_language as (
    select
        kept.model,
        kept.dataset,
        kept.threshold,
        kept.genus,
        kept.language,
        verdicts.question_id,
        count(*) as n_scored,
        count(*) filter (where verdicts.is_correct) as n_right
    from {{ ref('int_kept_codes') }} as kept
    inner join {{ ref('int_verdicts') }} as verdicts
        on kept.model = verdicts.model and kept.dataset = verdicts.dataset and kept.prompt_code = verdicts.prompt_code
    group by all
),

by_genus as (
    select
        model,
        dataset,
        threshold,
        genus,
        question_id,
        cast(sum(n_scored) as integer) as n_scored,
        cast(sum(n_right) as integer) as n_right,
        cast(sum(n_right * n_right) as integer) as n_own_both_right,
        cast(sum(n_right * n_scored) as integer) as n_own_source_right
    from by_language
    group by all
),

sums as (
    select
        source.model,
        source.dataset,
        source.threshold,
        source.genus as source_genus,
        target.genus as target_genus,
        sum(source.n_right * target.n_right) as n_both_right,
        sum(source.n_right * target.n_scored) as n_source_right,
        -- The part of those two that pairs a language with itself.
        sum(case when source.genus = target.genus then source.n_own_both_right else 0 end) as n_own_both_right,
        sum(case when source.genus = target.genus then source.n_own_source_right else 0 end) as n_own_source_right,
        count(*) filter (where target.n_right > 0) as n_known_to_both,
        count(*) as n_known_to_source
    from by_genus as source
    inner join by_genus as target
        on
            source.model = target.model
            and source.dataset = target.dataset
            and source.threshold = target.threshold
            and source.question_id = target.question_id
    where source.n_right > 0
    group by all
),

genera as (
    select distinct
        model,
        dataset,
        threshold,
        genus
    from {{ ref('int_kept_codes') }}
)

select
    source.model,
    source.dataset,
    source.threshold,
    source.genus as source_genus,
    target.genus as target_genus,
    {{ share('n_both_right - n_own_both_right', 'n_source_right - n_own_source_right') }} as score,
    {{ share('n_both_right', 'n_source_right') }} as score_with_self,
    {{ share('n_known_to_both', 'n_known_to_source') }} as score_union,
    cast(coalesce(sums.n_source_right - sums.n_own_source_right, 0) as bigint) as n_trials
from genera as source
inner join genera as target
    on source.model = target.model and source.dataset = target.dataset and source.threshold = target.threshold
left join sums
    on
        source.model = sums.model
        and source.dataset = sums.dataset
        and source.threshold = sums.threshold
        and source.genus = sums.source_genus
        and target.genus = sums.target_genus
order by all
