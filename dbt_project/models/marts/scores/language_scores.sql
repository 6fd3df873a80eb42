{{ config(materialized='by_model') }}
-- An item comes more than once where several codes share a language, as Akan and Twi do.
with items as (
    select
        model,
        dataset,
        language,
        metric,
        is_share,
        item_id,
        count(*) as n_answers,
        sum(part) as part,
        sum(whole) as whole
    from {{ ref('int_score_items') }}
    group by all
),

scores as (
    select
        model,
        dataset,
        language,
        metric,
        is_share,
        count(*) as n_items,
        cast(sum(n_answers) as bigint) as n,
        sum(part order by item_id) / sum(whole) as value,
        least(n, {{ effective_count('part', 'whole') }}) as n_effective
    from items
    group by all
)

select
    scores.model,
    scores.dataset,
    scores.language,
    scores.metric,
    scores.value,
    case
        when scores.is_share then {{ wilson('scores.value', 'scores.n_effective', '-') }}
        else resampled.low
    end as value_low,
    case
        when scores.is_share then {{ wilson('scores.value', 'scores.n_effective', '+') }}
        else resampled.high
    end as value_high,
    scores.n,
    scores.n_items,
    guesses.guess,
    unfinished.unfinished_share,
    coalesce(unfinished.is_unfinished, false) as is_unfinished
from scores
left join {{ ref('int_ratio_intervals') }} as resampled
    on
        scores.model = resampled.model
        and scores.dataset = resampled.dataset
        and scores.language = resampled.language
        and scores.metric = resampled.metric
left join {{ ref('int_guesses') }} as guesses
    on
        scores.model = guesses.model
        and scores.dataset = guesses.dataset
        and scores.language = guesses.language
        and scores.metric = guesses.metric
left join {{ ref('int_unfinished') }} as unfinished
    on scores.model = unfinished.model and scores.dataset = unfinished.dataset and scores.language = unfinished.language
order by scores.model, scores.dataset, scores.language, scores.metric
