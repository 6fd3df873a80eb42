{{ config(materialized='by_model') }}
-- Right or wrong, from scored answers, ranked facts and ranked questions alike.
with ranked as (
    {% for table in ['fact_rankings', 'choice_rankings'] %}
        select
            model,
            dataset,
            prompt_code,
            question_id,
            language,
            is_correct
        from {{ source('raw', table) }}
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
)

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
    ranked.model,
    ranked.dataset,
    ranked.prompt_code,
    ranked.question_id,
    {{ base_language('ranked.language') }} as language,
    languages.genus,
    ranked.is_correct
from ranked
left join {{ ref('int_genera') }} as languages on ranked.language = languages.language
