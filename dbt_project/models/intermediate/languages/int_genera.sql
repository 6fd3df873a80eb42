-- The genus of each language, also of those that only have an amount of text.
with genus_table as (
    select case when details ->> 'origin' = 'starter' then 'starter' else 'wals' end as label
    from {{ ref('stg_stamps') }}
    where asset = 'wals'
),

candidates as (
    select
        found.language,
        found.genus,
        found.family,
        genus_table.label || case
            when found.is_ambiguous then '_ambiguous'
            when found.is_indirect then '_macrolanguage'
            else ''
        end as genus_source,
        case when found.is_indirect then 2 else 0 end as preference
    from {{ ref('int_wals_genera') }} as found
    cross join genus_table

    union all

    -- URIEL's tree and ISO's macrolanguages both file a creole under the language that gave it its words.
    select
        codes.language,
        'Creoles and Pidgins' as genus,
        'other' as family,
        'supplement' as genus_source,
        1 as preference
    from {{ source('raw', 'language_codes') }} as codes
    inner join {{ ref('creoles') }} as creoles on codes.base_language = creoles.language

    union all

    select
        codes.language,
        supplement.genus,
        supplement.family,
        'supplement' as genus_source,
        3 as preference
    from {{ source('raw', 'language_codes') }} as codes
    inner join {{ ref('genus_supplement') }} as supplement on codes.base_language = supplement.language

    union all

    select
        codes.language,
        inferred.genus,
        inferred.family,
        'uriel_inferred' as genus_source,
        4 as preference
    from {{ source('raw', 'language_codes') }} as codes
    inner join {{ ref('int_clade_genera') }} as inferred on codes.iso639_3 = inferred.iso639_3
    cross join {{ ref('genus_inference') }} as inference
    where inference.is_used
)

select
    codes.language,
    candidates.genus,
    -- WALS files creoles and sign languages under "other", which is no family.
    case when candidates.family = 'other' then candidates.genus else candidates.family end as family,
    candidates.genus_source,
    codes.macrolanguage
from {{ source('raw', 'language_codes') }} as codes
left join candidates on codes.language = candidates.language
qualify row_number() over (partition by codes.language order by candidates.preference) = 1
