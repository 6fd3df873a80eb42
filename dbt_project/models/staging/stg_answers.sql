{{ config(materialized='by_model') }}
with datasets as (
    select
        model,
        dataset,
        bool_and(has_fidelity) as has_fidelity
    from {{ source('raw', 'prompt_languages') }}
    group by all
)

select
    generations.model,
    generations.dataset,
    generations.prompt_code,
    generations.question_id,
    generations.language,
    generations.prompt,
    generations.response,
    generations.is_truncated,
    labels.kind,
    labels.label,
    labels.label_source,
    labels.label_language,
    labels.response_language,
    labels.candidate_languages,
    labels.prompt_script,
    labels.response_script,
    labels.is_same_script as is_in_prompt_script,
    labels.line_identifier as identifier,
    labels.line_languages,
    labels.has_english_word,
    labels.has_label_for_prompt,
    labels.identified_prompt_language,
    verdicts.is_correct,
    verdicts.is_scorable,
    verdicts.verdict_source,
    verdicts.stated_answer,
    verdicts.own_verdict,
    verdicts.is_unfinished,
    verdicts.reply as verdict_reply,
    coalesce(labels.is_prompt_checked, false) as is_prompt_checked,
    coalesce(datasets.has_fidelity, true) as has_fidelity
from {{ source('raw', 'generations') }} as generations
inner join {{ source('raw', 'response_languages') }} as labels
    on
        generations.model = labels.model
        and generations.dataset = labels.dataset
        and generations.prompt_code = labels.prompt_code
        and generations.question_id = labels.question_id
inner join {{ source('raw', 'verdicts') }} as verdicts
    on
        generations.model = verdicts.model
        and generations.dataset = verdicts.dataset
        and generations.prompt_code = verdicts.prompt_code
        and generations.question_id = verdicts.question_id
left join datasets on generations.model = datasets.model and generations.dataset = datasets.dataset
