with studied as (
    select * from {{ source('raw', 'language_codes') }}
    where is_studied
),

features as (
    select * from {{ source('raw', 'uriel_features') }}
),

-- Of a macrolanguage and its main member, the one that knows more features; the macrolanguage on a tie.
lookups as (
    select
        studied.language,
        features.feature_set,
        features.iso639_3,
        features.iso639_3 = studied.iso639_3 as is_own_code,
        count(*) as n_known
    from studied
    inner join features on features.iso639_3 in (studied.iso639_3, studied.main_member)
    group by studied.language, features.feature_set, features.iso639_3, studied.iso639_3
    qualify
        row_number() over (partition by studied.language, features.feature_set order by n_known desc, is_own_code desc)
        = 1
),

vectors as (
    select
        lookups.language,
        features.feature_set,
        features.feature,
        features.value
    from lookups
    inner join features on lookups.iso639_3 = features.iso639_3 and lookups.feature_set = features.feature_set
),

cosines as (
    select
        a.feature_set,
        a.language as language_a,
        b.language as language_b,
        count(*) as n_features,
        {{ exact_sum('a.value * b.value') }}
        / nullif(sqrt({{ exact_sum('a.value * a.value') }} * {{ exact_sum('b.value * b.value') }}), 0) as cosine
    from vectors as a
    inner join vectors as b on a.feature_set = b.feature_set and a.feature = b.feature and a.language < b.language
    group by all
),

pairs as (
    select
        feature_sets.feature_set,
        a.language as language_a,
        b.language as language_b
    from (select distinct features.feature_set from features) as feature_sets
    cross join studied as a
    inner join studied as b on a.language != b.language
)

select
    pairs.feature_set,
    pairs.language_a,
    pairs.language_b,
    case when cosines.n_features >= {{ var('min_shared_features') }} then {{ angle('cosines.cosine') }} end as distance,
    coalesce(cosines.n_features, 0) as n_features
from pairs
left join cosines
    on
        pairs.feature_set = cosines.feature_set
        and least(pairs.language_a, pairs.language_b) = cosines.language_a
        and greatest(pairs.language_a, pairs.language_b) = cosines.language_b
