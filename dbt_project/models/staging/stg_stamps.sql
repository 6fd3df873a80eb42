select
    model,
    asset,
    source,
    revision as model_revision,
    fingerprint,
    format_version,
    n_rows,
    seconds,
    cast(data_hashes as json) as data_hashes,
    cast(settings as json) as settings,
    cast(versions as json) as versions,
    cast(cast(left_out as json) as map (varchar, bigint)) as left_out,
    cast(details as json) as details,
    cast(created_at as timestamp) as created_at
from {{ source('raw', 'stamps') }}
