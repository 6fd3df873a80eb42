select
    codes.language,
    codes.name,
    codes.iso639_3,
    codes.macrolanguage,
    genera.genus,
    genera.family,
    genera.genus_source
from {{ source('raw', 'language_codes') }} as codes
inner join {{ ref('int_genera') }} as genera on codes.language = genera.language
where codes.is_in_results
order by codes.language
