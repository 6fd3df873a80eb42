{{ config(materialized='by_model') }}
-- When does text identified as `found_language` count as being in `language`? One rule, for responses, their lines
-- and the identifier's reference text.
with answers as (
    select * from {{ ref('stg_answers') }}
),

prompt_languages as (
    select distinct
        model,
        dataset,
        language
    from {{ source('raw', 'prompt_languages') }}
),

asked_in as (
    select distinct
        model,
        dataset,
        language
    from answers
),

pairs as (
    select
        model,
        dataset,
        language,
        unnest([label_language] || candidate_languages || flatten(line_languages)) as found_language
    from answers

    union

    select
        asked_in.*,
        unnest(reference.candidates) as found_language
    from asked_in
    inner join {{ source('raw', 'identifier_reference') }} as reference on asked_in.language = reference.language
)

select
    pairs.model,
    pairs.dataset,
    pairs.language,
    pairs.found_language,
    -- A member stands for its macrolanguage (nb for no), unless the data set asks in it too (id beside ms).
    -- Cantonese never does: who asks in zh asks in Mandarin.
    coalesce(
        pairs.found_language = pairs.language
        or (
            found.macrolanguage = pairs.language and prompt_languages.language is null and pairs.found_language != 'yue'
        ),
        false
    ) as is_same_language
from pairs
left join {{ ref('int_genera') }} as found on pairs.found_language = found.language
left join prompt_languages
    on
        pairs.model = prompt_languages.model
        and pairs.dataset = prompt_languages.dataset
        and pairs.found_language = prompt_languages.language
where pairs.found_language is not null
