select
    model,
    layer,
    language,
    mexa,
    n_items
from {{ source('raw', 'alignment_scores') }}
order by all
