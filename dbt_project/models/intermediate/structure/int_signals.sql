{{ config(materialized='by_model') }}
-- Every model-side distance between two different languages, with its surface controls. A symmetric signal has each
-- pair once. Two scripts of one language are not a pair.
with similarity as (
    select * from {{ ref('language_similarity') }}
    where language_a < language_b
),

signals as (
    select
        model,
        unnest([unit, unit || '_centered']) as signal,
        layer,
        language_a,
        language_b,
        unnest([1 - cosine, 1 - centered_cosine]) as distance,
        false as is_directed
    from similarity

    union all

    select
        model,
        'probe' as signal,
        layer,
        source_language as language_a,
        target_language as language_b,
        1 - accuracy as distance,
        true as is_directed
    from {{ ref('probe_transfer') }}

    union all

    select
        model,
        unnest([measure, measure || '_excess']) as signal,
        layer,
        input_language as language_a,
        gold_language as language_b,
        unnest([distance, excess_distance]) as distance,
        true as is_directed
    from {{ ref('tree_distances') }}

    union all

    select
        model,
        'rankc' as signal,
        null as layer,
        language_a,
        language_b,
        1 - rankc as distance,
        false as is_directed
    from {{ ref('fact_consistency') }}
    where language_a < language_b
)

select
    signals.*,
    controls.subwords,
    controls.positions,
    controls.script
from signals
left join {{ ref('int_surface_controls') }} as controls
    on
        signals.model = controls.model
        and signals.signal = controls.signal
        and signals.language_a = controls.language_a
        and signals.language_b = controls.language_b
where {{ base_language('signals.language_a') }} != {{ base_language('signals.language_b') }}
