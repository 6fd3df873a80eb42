-- The script that each studied language was measured in. A key without a script can stand for an unusual one.
with sentences as (
    select
        language,
        min(script) as letters
    from {{ source('raw', 'subword_counts') }}
    group by language
),

prompts as (
    select
        asked.language,
        min(codes.script_key) as script_key,
        min(codes.script) as letters
    from {{ ref('int_prompt_keys') }} as asked
    inner join {{ source('raw', 'prompt_codes') }} as codes on asked.prompt_code = codes.prompt_code
    group by asked.language
),

studied as (
    select * from {{ source('raw', 'language_codes') }}
    where is_studied
)

select
    coalesce(studied.language, prompts.language) as language,
    coalesce(prompts.script_key, studied.language) as script_key,
    coalesce(sentences.letters, prompts.letters, studied.letters) as letters
from studied
full join prompts on studied.language = prompts.language
left join sentences on studied.language = sentences.language
