{{ config(materialized='by_model') }}
with every_signal as (
    select * from {{ ref('int_signals') }}
    union all by name
    select * from {{ ref('int_carry_over_signal') }}
),

signals as (
    select
        *,
        case when distance is not null then subwords end as surface_distance
    from every_signal
),

scoped as (
    select
        *,
        'matrix' as scope,
        null as language
    from signals

    union all

    select
        *,
        unnest(['row', 'column']) as scope,
        unnest([language_a, language_b]) as language
    from signals
    where is_directed
)

select
    scoped.model,
    scoped.signal,
    scoped.layer,
    typology.feature_set,
    scoped.scope,
    scoped.language,
    {{ pearson('typology.distance', 'scoped.distance') }} as r,
    {{ pearson('typology.distance', 'scoped.surface_distance') }} as r_surface,
    count(typology.distance + scoped.distance) as n_pairs
from scoped
inner join {{ ref('typological_distances') }} as typology
    on scoped.language_a = typology.language_a and scoped.language_b = typology.language_b
group by all
