{{ config(materialized='by_model') }}
-- How many of a language's responses ran out of tokens before any answer.
select
    answers.model,
    answers.dataset,
    codes.language,
    {{ share('count(*) filter (where answers.is_unfinished)', 'count(*)') }} as unfinished_share,
    unfinished_share > {{ var('max_cut_off_share') }} as is_unfinished
from {{ ref('stg_answers') }} as answers
inner join {{ ref('int_prompt_keys') }} as codes on answers.prompt_code = codes.prompt_code
where answers.response is not null
group by answers.model, answers.dataset, codes.language
