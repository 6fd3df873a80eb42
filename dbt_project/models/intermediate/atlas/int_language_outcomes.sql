-- How each language is answered. Where the sentences have a language in two scripts, the answers are split likewise.
with outcomes as (
    select
        model,
        dataset,
        prompt_code,
        language,
        false as is_fact,
        is_correct,
        is_same_language,
        is_same_genus
    from {{ ref('int_outcomes') }}

    union all by name

    select
        model,
        dataset,
        prompt_code,
        language,
        true as is_fact,
        is_correct
    from {{ source('raw', 'fact_rankings') }}
)

select
    outcomes.model,
    outcomes.dataset,
    coalesce(twins.language, outcomes.language) as language,
    outcomes.is_fact,
    case when count(distinct codes.script) = 1 then min(codes.script) end as script,
    count(outcomes.is_correct) as n_accuracy,
    count(*) filter (where outcomes.is_correct) as n_correct,
    count(outcomes.is_same_language) as n_language_fidelity,
    count(*) filter (where outcomes.is_same_language) as n_same_language,
    count(outcomes.is_same_genus) as n_genus_fidelity,
    count(*) filter (where outcomes.is_same_genus) as n_same_genus
from outcomes
left join {{ source('raw', 'prompt_codes') }} as codes on outcomes.prompt_code = codes.prompt_code
left join {{ source('raw', 'language_codes') }} as twins on codes.script_key = twins.language and twins.is_studied
group by all
