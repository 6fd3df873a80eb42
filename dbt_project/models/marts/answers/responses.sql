select
    answers.model,
    answers.dataset,
    answers.prompt_code,
    answers.question_id,
    answers.language,
    asked.genus as prompt_genus,
    answers.prompt,
    answers.response,
    answers.is_truncated,
    answers.label,
    answers.label_source,
    answers.response_language,
    answered.genus as response_genus,
    answers.is_prompt_checked,
    answers.identified_prompt_language,
    answers.is_correct,
    answers.verdict_source,
    answers.verdict_reply
from {{ ref('stg_answers') }} as answers
left join {{ ref('languages') }} as asked on answers.language = asked.language
left join {{ ref('languages') }} as answered on answers.response_language = answered.language
order by answers.model, answers.dataset, answers.prompt_code, answers.question_id
