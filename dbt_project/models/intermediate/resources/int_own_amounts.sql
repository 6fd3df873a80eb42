-- The rows of the resource table that make up each language's own amount.
with amounts as (
    select
        amounts.*,
        codes.base_language,
        codes.macrolanguage,
        -- A script is not told apart where it is the only one that we know the language to have.
        codes.letters is null and count(*) over (partition by codes.base_language) = 1 as is_only_script
    from {{ source('raw', 'amounts') }} as amounts
    inner join {{ source('raw', 'language_codes') }} as codes
        on {{ base_language('amounts.script_key') }} = codes.language
),

studied as (
    select
        *,
        {{ base_language('language') }} as base_language
    from {{ ref('int_studied_scripts') }}
),

candidates as (
    select
        studied.language,
        amounts.script_key,
        amounts.amount,
        case
            when amounts.script_key = studied.script_key and amounts.letters = studied.letters then 1
            when amounts.is_script_named and amounts.script = studied.letters then 2  -- cmn_Hani for zh-Hant
            when not amounts.is_script_named and amounts.script_key = studied.language then 3
            when studied.letters is null then 4
        end as remoteness
    from studied
    inner join amounts on studied.base_language = amounts.base_language
),

matched as (
    select
        language,
        script_key
    from candidates
    where remoteness is not null
    qualify row_number() over (partition by language order by remoteness asc, amount desc, script_key asc) = 1
),

-- A macrolanguage that the table lacks is the sum of its members: `no` of `nb` and `nn`. A member never takes the
-- amount of its macrolanguage, which is mostly another member's.
members as (
    select
        studied.language,
        amounts.script_key
    from studied
    inner join amounts on studied.base_language = amounts.macrolanguage
    where
        coalesce(amounts.letters = studied.letters, true)
        and studied.base_language not in (select listed.base_language from amounts as listed)
),

others as (
    select
        script_key,
        case when is_only_script then base_language else script_key end as language,
        base_language || '-' || coalesce(script, 'Zzzz') as with_script
    from amounts
    where script_key not in (select matched.script_key from matched)
)

select * from matched
union all
select * from members
union all
select
    -- The study may use the plain key for another script.
    case when studied.language is null then others.language else others.with_script end as language,
    others.script_key
from others
left join studied on others.language = studied.language
