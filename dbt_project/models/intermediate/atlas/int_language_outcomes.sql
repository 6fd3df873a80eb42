{{ config(materialized='by_model') }}
-- How each language is answered. Answers in a second script are kept apart, as its sentences are.
with outcomes as (
    select
        model,
        dataset,
        prompt_code,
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
        true as is_fact,
        is_correct
    from {{ source('raw', 'fact_rankings') }}

    union all by name

    select
        model,
        dataset,
        prompt_code,
        false as is_fact,
        is_correct
    from {{ source('raw', 'choice_rankings') }}
)

select
    outcomes.model,
    outcomes.dataset,
    codes.language,
    outcomes.is_fact,
    min(codes.name) as name,
    case when count(distinct codes.script) = 1 then min(codes.script) end as script,
    count(outcomes.is_correct) as n_accuracy,
    count(*) filter (where outcomes.is_correct) as n_correct,
    count(outcomes.is_same_language) as n_language_fidelity,
    count(*) filter (where outcomes.is_same_language) as n_same_language,
    count(outcomes.is_same_genus) as n_genus_fidelity,
    count(*) filter (where outcomes.is_same_genus) as n_same_genus
from outcomes
inner join {{ ref('int_prompt_keys') }} as codes on outcomes.prompt_code = codes.prompt_code
group by all
