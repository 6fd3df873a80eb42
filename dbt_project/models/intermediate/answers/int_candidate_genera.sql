{{ config(materialized='by_model') }}
-- The genus of an unclear text, where all the languages that it may be in have the same one.
with found as (
    select distinct
        model,
        candidate_languages
    from {{ ref('stg_answers') }}
),

lists as (
    select * from found
    union
    select
        models.model,
        reference.candidates
    from (select distinct model from found) as models
    cross join {{ source('raw', 'identifier_reference') }} as reference
),

members as (
    select
        model,
        candidate_languages,
        unnest(candidate_languages) as language
    from lists
)

select
    members.model,
    members.candidate_languages,
    min(languages.genus) as genus,
    min(languages.family) as family
from members
left join {{ ref('int_genera') }} as languages on members.language = languages.language
group by members.model, members.candidate_languages
having count(distinct languages.genus) = 1 and count(languages.genus) = count(*)
