-- Right or wrong, from scored answers and from ranked facts alike.
select
    model,
    dataset,
    prompt_code,
    question_id,
    language,
    genus,
    is_correct
from {{ ref('int_outcomes') }}
where is_correct is not null

union all

select
    facts.model,
    facts.dataset,
    facts.prompt_code,
    facts.question_id,
    {{ base_language('facts.language') }} as language,
    languages.genus,
    facts.is_correct
from {{ source('raw', 'fact_rankings') }} as facts
left join {{ ref('languages') }} as languages on facts.language = languages.language
