select
    model,
    analysis,
    status,
    note
from {{ source('raw', 'statuses') }}
order by all
