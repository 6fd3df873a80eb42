-- When does text identified as `found_language` count as being in `language`? One rule, for responses and for
-- the check on prompts.
with responses as (
    select * from {{ ref('responses') }}
),

prompt_languages as (
    select distinct
        model,
        dataset,
        language
    from {{ source('raw', 'prompt_languages') }}
),

pairs as (
    select distinct
        model,
        dataset,
        language,
        unnest([response_language, identified_prompt_language]) as found_language
    from responses
)

select
    pairs.model,
    pairs.dataset,
    pairs.language,
    pairs.found_language,
    -- A member stands for its macrolanguage (nb for no), unless the data set asks in it too (id beside ms).
    coalesce(
        pairs.found_language = pairs.language
        or (found.macrolanguage = pairs.language and prompt_languages.language is null),
        false
    ) as is_same_language,
    coalesce(found.genus = asked.genus, false) as is_same_genus,
    coalesce(found.family = asked.family, false) as is_same_family
from pairs
left join {{ ref('languages') }} as asked on pairs.language = asked.language
left join {{ ref('languages') }} as found on pairs.found_language = found.language
left join prompt_languages
    on
        pairs.model = prompt_languages.model
        and pairs.dataset = prompt_languages.dataset
        and pairs.found_language = prompt_languages.language
