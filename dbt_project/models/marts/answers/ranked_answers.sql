with rankings as (
    select
        *,
        list_position(log_probabilities, list_max(log_probabilities)) as first_place,
        list_reverse_sort(log_probabilities) as descending
    from {{ source('raw', 'choice_rankings') }}
)

select
    rankings.model,
    rankings.dataset,
    codes.language,
    rankings.prompt_code,
    rankings.question_id,
    rankings.prompt,
    rankings.choices,
    rankings.choices[rankings.gold_index + 1] as gold,
    case when rankings.descending[1] > rankings.descending[2] then rankings.choices[rankings.first_place] end as choice,
    rankings.is_correct,
    rankings.log_probabilities
from rankings
inner join {{ ref('int_prompt_keys') }} as codes on rankings.prompt_code = codes.prompt_code
order by rankings.model, rankings.dataset, codes.language, rankings.prompt_code, rankings.question_id
