with scores as (
    select
        model,
        dataset,
        language,
        metric,
        is_share,
        count(*) as n,
        sum(part order by item_id) / sum(whole) as value
    from {{ ref('int_score_items') }}
    group by all
)

select
    scores.model,
    scores.dataset,
    scores.language,
    scores.metric,
    scores.value,
    case when scores.is_share then {{ wilson('scores.value', 'scores.n', '-') }} else resampled.low end as value_low,
    case when scores.is_share then {{ wilson('scores.value', 'scores.n', '+') }} else resampled.high end as value_high,
    scores.n,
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
