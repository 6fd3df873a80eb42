-- The study's own distances. A language's second script takes those of the language, unless it has its own.
with studied as (
    select * from {{ source('raw', 'language_codes') }}
    where is_studied
),

given as (
    select
        distances.feature_set,
        distances.distance,
        unnest([distances.language_a, distances.language_b]) as language_a,
        unnest([distances.language_b, distances.language_a]) as language_b
    from {{ source('raw', 'distances') }} as distances
),

named as (
    select distinct
        feature_set,
        language_a as language
    from given
),

lookups as (
    select
        feature_sets.feature_set,
        studied.language,
        coalesce(named.language, studied.base_language) as given_as
    from (select distinct given.feature_set from given) as feature_sets
    cross join studied
    left join named on feature_sets.feature_set = named.feature_set and studied.language = named.language
)

select
    a.feature_set,
    a.language as language_a,
    b.language as language_b,
    given.distance,
    cast(null as bigint) as n_features
from lookups as a
inner join lookups as b on a.feature_set = b.feature_set and a.language != b.language
left join given on a.feature_set = given.feature_set and a.given_as = given.language_a and b.given_as = given.language_b
