{{ config(materialized='by_model') }}
with controls as (
    select * from {{ source('raw', 'similarity_controls') }}
    union all
    select * from {{ source('raw', 'probe_controls') }}
    union all
    select * from {{ source('raw', 'tree_controls') }}
    union all
    select * from {{ source('raw', 'fact_controls') }}
),

by_signal as (
    select
        *,
        unnest(case texts
            when 'tree' then ['attention_jsd', 'attention_jsd_excess', 'hidden_cosine', 'hidden_cosine_excess']
            when 'fact' then ['rankc']
            else [texts]
        end) as signal
    from controls
)

select
    by_signal.model,
    by_signal.signal,
    unnest([by_signal.language_a, by_signal.language_b]) as language_a,
    unnest([by_signal.language_b, by_signal.language_a]) as language_b,
    by_signal.subwords,
    by_signal.positions,
    by_signal.script
from by_signal
