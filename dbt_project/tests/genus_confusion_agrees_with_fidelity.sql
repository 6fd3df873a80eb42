-- Two separate paths from the same answers: the confusion table's diagonal is genus fidelity.
with confusion as (
    select
        model,
        dataset,
        sum(n_responses) as n_responses,
        coalesce(sum(n_responses) filter (where prompt_genus = response_genus), 0) as n_faithful
    from {{ ref('genus_confusion') }}
    group by all
)

select
    fidelity.model,
    fidelity.dataset
from {{ ref('fidelity_by_model') }} as fidelity
left join confusion on fidelity.model = confusion.model and fidelity.dataset = confusion.dataset
where
    fidelity.n_genus_fidelity != coalesce(confusion.n_responses, 0)
    or abs(fidelity.genus_fidelity - confusion.n_faithful / confusion.n_responses) > 1e-9
