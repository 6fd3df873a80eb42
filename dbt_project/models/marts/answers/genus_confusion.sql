with counts as (
    select
        model,
        dataset,
        genus as prompt_genus,
        response_genus,
        count(*) as n_responses
    from {{ ref('int_outcomes') }}
    where is_same_genus is not null
    group by all
)

select
    *,
    n_responses / sum(n_responses) over (partition by model, dataset, prompt_genus) as share
from counts
order by all
