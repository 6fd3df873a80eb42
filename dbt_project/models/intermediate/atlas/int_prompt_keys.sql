-- The row of the profile that each code's answers belong to. An unusual script has its own, unless it is the only one
-- that the language occurs in.
with sentences as (
    select distinct
        language,
        script
    from {{ source('raw', 'subword_counts') }}
),

codes as (
    select
        *,
        {{ base_language('script_key') }} as base_language,
        count(distinct script_key) over (partition by {{ base_language('script_key') }}) > 1 as has_twin
    from {{ source('raw', 'prompt_codes') }}
)

select
    codes.prompt_code,
    codes.name,
    codes.script,
    case
        when codes.has_twin or bool_or(twins.is_studied or sentences.script != codes.script) then codes.script_key
        else codes.base_language
    end as language
from codes
left join {{ source('raw', 'language_codes') }} as twins on codes.script_key = twins.language
left join sentences on codes.base_language = sentences.language
group by codes.prompt_code, codes.name, codes.script, codes.has_twin, codes.script_key, codes.base_language
