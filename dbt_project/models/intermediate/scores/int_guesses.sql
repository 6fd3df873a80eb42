{{ config(materialized='by_model') }}
-- The accuracy of a model that does not read the question, on the very items of a score.
with items as (
    select
        items.model,
        items.dataset,
        items.language,
        items.metric,
        closed.choices,
        closed.gold_choices
    from {{ ref('int_score_items') }} as items
    left join {{ ref('int_choices') }} as closed
        on
            items.model = closed.model
            and items.dataset = closed.dataset
            and items.prompt_code = closed.prompt_code
            and items.item_id = closed.question_id
    where items.metric in ('accuracy', 'faithful_accuracy')
)

select
    model,
    dataset,
    language,
    metric,
    count(choices) = count(*) and min(choices) = max(choices) as has_shared_choices,
    list_max(map_values(list_histogram(flatten(list(list_distinct(gold_choices)))))) / count(*) as best_constant,
    -- An open question among closed ones cannot be guessed, and adds nothing.
    {{ exact_sum('1 / len(choices)') }} / count(*) as at_random,
    -- Imported verdicts can come with choices and without gold answers.
    case
        when has_shared_choices and bool_and(len(gold_choices) > 0) then best_constant
        else at_random
    end as guess
from items
group by model, dataset, language, metric
having count(choices) > 0
