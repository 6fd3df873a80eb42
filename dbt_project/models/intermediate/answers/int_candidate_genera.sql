-- The genus of an unclear text, where all the languages that it may be in have the same one.
with lists as (
    select candidate_languages from {{ ref('stg_answers') }}
    union
    select candidates from {{ source('raw', 'identifier_reference') }}
),

members as (
    select
        candidate_languages,
        unnest(candidate_languages) as language
    from lists
)

select
    members.candidate_languages,
    min(languages.genus) as genus,
    min(languages.family) as family
from members
left join {{ ref('languages') }} as languages on members.language = languages.language
group by members.candidate_languages
having count(distinct languages.genus) = 1 and count(languages.genus) = count(*)
