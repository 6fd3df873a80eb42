{{ config(materialized='by_model') }}
-- The study's own text of a question comes first, because what a model was sent may have an instruction around it.
-- Minimal pairs have all their text in their choices.
select
    model,
    dataset,
    prompt_code,
    question_id,
    codes.script,
    coalesce(
        questions.prompt, facts.prompt, ranked.prompt || ' ' || array_to_string(ranked.choices, ' '), generations.prompt
    ) as prompt
from {{ ref('int_verdicts') }}
left join {{ source('raw', 'prompt_codes') }} as codes using (prompt_code)
left join {{ source('raw', 'questions') }} as questions using (dataset, prompt_code, question_id)
left join {{ source('raw', 'facts') }} as facts using (dataset, prompt_code, question_id)
left join {{ source('raw', 'ranked') }} as ranked using (dataset, prompt_code, question_id)
left join {{ source('raw', 'generations') }} as generations using (model, dataset, prompt_code, question_id)
