-- The scores that each requirement is about. What it leaves open is filled in with all that there is.
with required as (
    select * from {{ source('raw', 'required_scores') }}
),

-- A language that was asked or read belongs to its data set, whether or not any item of it could be scored.
measured as (
    select
        dataset,
        language
    from {{ ref('language_scores') }}
    union
    select
        dataset,
        language
    from {{ ref('int_unfinished') }}
    union
    select
        dataset,
        language
    from {{ source('raw', 'unknown_shares') }}
),

known as (
    select * from measured
    union
    select
        questions.dataset,
        questions.language
    from {{ source('raw', 'questions') }} as questions
    anti join measured
        on questions.dataset = measured.dataset and questions.language = {{ base_language('measured.language') }}
),

-- With no data set named, it is about each one in which any of its models has the metric, or ran out of tokens.
datasets as (
    select
        required.requirement,
        scores.dataset
    from required
    inner join {{ ref('language_scores') }} as scores
        on required.model = scores.model and required.metric = scores.metric
    where required.dataset is null
    union
    select
        required.requirement,
        unfinished.dataset
    from required
    inner join {{ source('raw', 'metrics') }} as metrics on required.metric = metrics.metric
    inner join {{ ref('int_unfinished') }} as unfinished on required.model = unfinished.model
    where required.dataset is null and unfinished.unfinished_share = 1 and list_contains(metrics.analyses, 'answers')
),

in_datasets as (
    select
        required.* exclude (dataset),
        coalesce(required.dataset, datasets.dataset) as dataset
    from required
    left join datasets on required.requirement = datasets.requirement
    -- A model that is behind may have had more data sets, which must not pass unseen.
    union by name
    select * from required
    where dataset is null and is_behind
),

-- A language that occurs in one unusual script alone has the plain key: sr-Latn is `sr` where there is no sr-Cyrl.
renamed as (
    select distinct
        items.dataset,
        items.language,
        codes.script_key
    from {{ ref('int_score_items') }} as items
    inner join {{ source('raw', 'prompt_codes') }} as codes on items.prompt_code = codes.prompt_code
    where codes.script_key != items.language
)

select distinct
    wanted.requirement,
    wanted.model,
    wanted.dataset,
    coalesce(
        renamed.language,
        -- In that case, sr-Cyrl must not get the scores of sr-Latn.
        case when taken.language is not null then wanted.with_named_script end,
        wanted.language,
        known.language
    ) as language,
    wanted.metric,
    wanted.at_least,
    wanted.at_most,
    wanted.is_behind,
    wanted.lacks_weights,
    wanted.can_have_metric
from in_datasets as wanted
left join known on wanted.language is null and wanted.dataset = known.dataset
left join renamed on wanted.dataset = renamed.dataset and wanted.language = renamed.script_key
left join renamed as taken on wanted.dataset = taken.dataset and wanted.language = taken.language
