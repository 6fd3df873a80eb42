-- A model whose tokenizer was gone before an upgrade has only the counts of its sentences.
select
    model,
    dataset,
    language,
    unknown_share
from {{ source('raw', 'unknown_shares') }}

union all

select
    model,
    'sentences' as dataset,
    language,
    unknown_share
from {{ ref('tokenizer_costs') }}
where model not in (select own.model from {{ source('raw', 'unknown_shares') }} as own)
