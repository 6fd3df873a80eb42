select
    model,
    asset,
    source,
    model_revision,
    data_hashes,
    settings,
    details ->> 'device' as device,
    details ->> 'dtype' as dtype,
    versions,
    seconds,
    n_rows,
    cast(coalesce(list_sum(map_values(left_out)), 0) as bigint) as n_left_out,
    to_json(left_out) as left_out,
    details,
    fingerprint,
    format_version,
    created_at
from {{ ref('stg_stamps') }}
order by model asc nulls first, asset asc
