-- Each pair of models once. It belongs to the one that came later, so that a new model adds pairs and changes none.
with arrivals as (
    select
        model,
        max(created_at) as arrived_at
    from {{ ref('stg_stamps') }}
    where model is not null
    group by model
)

select
    later.model,
    earlier.model as other
from arrivals as later
inner join arrivals as earlier on (earlier.arrived_at, earlier.model) < (later.arrived_at, later.model)
