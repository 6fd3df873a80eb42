{{ config(materialized='by_model') }}
select
    model,
    signal,
    unnest(['subwords', 'positions', 'script']) as control,
    language_a,
    language_b,
    unnest([subwords, positions, script]) as distance
from {{ ref('int_surface_controls') }}
order by all
