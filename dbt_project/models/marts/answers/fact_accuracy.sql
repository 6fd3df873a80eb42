select
    model,
    dataset,
    language,
    count(*) as n_facts,
    avg(cast(is_correct as integer)) as accuracy,
    {{ exact_mean('1 / len(scores)') }} as chance_accuracy
from {{ source('raw', 'fact_rankings') }}
group by all
order by all
