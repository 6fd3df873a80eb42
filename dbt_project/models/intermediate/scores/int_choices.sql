-- The choices of each closed question. They are sorted, since their order makes no difference to a guess.
select
    model,
    dataset,
    prompt_code,
    question_id,
    list_sort(choices) as choices,
    gold_choices
from {{ source('raw', 'verdicts') }}
where len(choices) > 0

union all

select
    rankings.model,
    rankings.dataset,
    rankings.prompt_code,
    rankings.question_id,
    list_sort(facts.candidates) as choices,
    [facts.candidates[facts.gold_index + 1]] as gold_choices
from {{ source('raw', 'fact_rankings') }} as rankings
inner join {{ source('raw', 'facts') }} as facts
    on
        rankings.dataset = facts.dataset
        and rankings.prompt_code = facts.prompt_code
        and rankings.question_id = facts.question_id

union all

select
    model,
    dataset,
    prompt_code,
    question_id,
    list_sort(choices) as choices,
    [choices[gold_index + 1]] as gold_choices
from {{ source('raw', 'choice_rankings') }}
