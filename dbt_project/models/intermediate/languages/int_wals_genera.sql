-- At most one row per language, however many rows of WALS match it.
with matches as (
    select
        codes.language,
        wals.genus,
        wals.family,
        case
            when wals.iso639_3 = codes.iso639_3 and wals.is_main_code then 1
            when wals.iso639_3 = codes.iso639_3 then 2
            when wals.language = codes.base_language then 3  -- cmn for zh, tgl for fil
            when wals.macrolanguage = codes.base_language then 4  -- any member of a macrolanguage
            when codes.macrolanguage_iso639_3 = wals.iso639_3 or codes.macrolanguage = wals.language then 5
            when codes.macrolanguage = wals.macrolanguage then 6
        end as remoteness
    from {{ source('raw', 'language_codes') }} as codes
    cross join {{ source('raw', 'wals') }} as wals
),

nearest as (
    select
        language,
        remoteness,
        genus,
        min(family) as family,
        count(*) as n_rows
    from matches
    where remoteness is not null
    group by language, remoteness, genus
    qualify remoteness = min(remoteness) over (partition by language)
)

select
    language,
    genus,
    family,
    remoteness > 2 as is_indirect,
    count(*) over (partition by language) > 1 as is_ambiguous
from nearest
qualify row_number() over (partition by language order by n_rows desc, genus asc) = 1
