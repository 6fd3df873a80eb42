-- Each score beside its language's text, in powers of ten. A language without a genus is resampled as its own.
select
    scores.model,
    scores.dataset,
    scores.metric,
    scores.language,
    scores.value,
    resources.amount,
    log10(resources.amount) as own,
    log10(1 + resources.relatives_amount / resources.amount) as relatives,
    case
        when resources.amount is not null then coalesce(resources.genus, {{ base_language('scores.language') }})
    end as cluster
from {{ ref('language_scores') }} as scores
left join {{ ref('language_resources') }} as resources on scores.language = resources.language
where scores.value is not null
