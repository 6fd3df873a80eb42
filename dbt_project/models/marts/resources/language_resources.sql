with amounts as (
    select
        amounts.*,
        genera.language as base_language,
        genera.genus
    from {{ source('raw', 'amounts') }} as amounts
    inner join {{ ref('int_genera') }} as genera on {{ base_language('amounts.script_key') }} = genera.language
),

own as (
    select
        parts.language,
        genera.genus,
        amounts.source,
        sum(amounts.amount order by amounts.script_key) as amount,
        list(amounts.base_language) as made_of
    from {{ ref('int_own_amounts') }} as parts
    inner join amounts on parts.script_key = amounts.script_key
    left join {{ ref('int_genera') }} as genera on {{ base_language('parts.language') }} = genera.language
    group by all
),

-- A language is not its own relative in another script, and nor are the members that it is the sum of.
relatives as (
    select
        own.language,
        sum(amounts.amount order by amounts.script_key) as amount
    from own
    inner join amounts on own.genus = amounts.genus
    where not list_contains(own.made_of, amounts.base_language)
    group by own.language
)

select
    own.language,
    own.genus,
    own.amount,
    case when own.genus is not null then coalesce(relatives.amount, 0) end as relatives_amount,
    own.source
from own
left join relatives on own.language = relatives.language
order by own.language
