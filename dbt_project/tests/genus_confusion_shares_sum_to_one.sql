select
    model,
    dataset,
    prompt_genus
from {{ ref('genus_confusion') }}
group by all
having abs(sum(share) - 1) > 1e-9
