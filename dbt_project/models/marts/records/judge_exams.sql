select
    model,
    details ->> 'judge' as judge,
    cast(details ->> '$.exam.score' as double) as score,
    cast(details ->> '$.exam.floor' as double) as min_score,
    cast(details ->> '$.exam.n_items' as integer) as n_items,
    cast(details ->> '$.exam.n_correct' as integer) as n_correct,
    cast(details ->> '$.exam.n_unparsed' as integer) as n_unparsed,
    cast(details ->> '$.exam.n_languages' as integer) as n_languages
from {{ ref('stg_stamps') }}
where json_exists(details, '$.exam')
order by model
