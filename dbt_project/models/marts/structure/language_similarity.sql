{{ config(materialized='by_model') }}
select
    pairs.model,
    pairs.unit,
    pairs.layer,
    unnest([pairs.language_a, pairs.language_b]) as language_a,
    unnest([pairs.language_b, pairs.language_a]) as language_b,
    pairs.cosine,
    pairs.centered_cosine,
    pairs.retrieval,
    pairs.n_items
from {{ source('raw', 'pair_similarities') }} as pairs
order by all
