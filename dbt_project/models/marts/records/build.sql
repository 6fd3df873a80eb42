select
    format_version,
    glottoscope_version,
    fingerprint,
    built_at,
    uses_sample_data
from {{ source('raw', 'builds') }}
