select
    model,
    series,
    step
from {{ source('raw', 'checkpoints') }}
order by series, step
