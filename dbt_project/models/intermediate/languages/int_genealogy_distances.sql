-- A language's family vector has a 1 for each clade that it is in, so only the clades of the two matter.
with studied as (
    select * from {{ source('raw', 'language_codes') }}
    where is_studied
),

clades as (
    select * from {{ source('raw', 'uriel_clades') }}
),

-- Of a macrolanguage and its main member, the one that is in more clades; the macrolanguage on a tie.
lineages as (
    select
        studied.language,
        clades.iso639_3 = studied.iso639_3 as is_own_code,
        list(clades.clade) as lineage
    from studied
    inner join clades on clades.iso639_3 in (studied.iso639_3, studied.main_member)
    group by studied.language, studied.iso639_3, clades.iso639_3
    qualify row_number() over (partition by studied.language order by len(lineage) desc, is_own_code desc) = 1
),

everyone as (
    select
        studied.language,
        lineages.lineage
    from studied
    left join lineages on studied.language = lineages.language
),

cosines as (
    select
        a.language as language_a,
        b.language as language_b,
        len(list_intersect(a.lineage, b.lineage)) / sqrt(len(a.lineage) * len(b.lineage)) as cosine
    from everyone as a
    inner join everyone as b on a.language != b.language
)

select
    'genealogy' as feature_set,
    language_a,
    language_b,
    {{ angle('cosine') }} as distance,
    case when cosine is null then 0 else (select count(distinct clades.clade) from clades) end as n_features
from cosines
