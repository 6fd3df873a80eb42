{{ config(materialized='by_model') }}
select
    answers.model,
    answers.dataset,
    answers.prompt_code,
    answers.question_id,
    answers.language,
    outcomes.genus as prompt_genus,
    answers.prompt,
    answers.response,
    answers.is_truncated,
    answers.label,
    answers.label_source,
    answers.response_language,
    outcomes.response_genus,
    answers.is_prompt_checked,
    answers.identified_prompt_language,
    answers.is_correct,
    answers.verdict_source,
    answers.verdict_reply,
    answers.kind,
    answers.candidate_languages,
    answers.response_script,
    outcomes.is_same_language,
    outcomes.is_switch,
    outcomes.is_line_pass,
    answers.stated_answer,
    answers.own_verdict,
    outcomes.is_unfinished
from {{ ref('stg_answers') }} as answers
inner join {{ ref('int_outcomes') }} as outcomes
    on
        answers.model = outcomes.model
        and answers.dataset = outcomes.dataset
        and answers.prompt_code = outcomes.prompt_code
        and answers.question_id = outcomes.question_id
order by answers.model, answers.dataset, answers.prompt_code, answers.question_id
