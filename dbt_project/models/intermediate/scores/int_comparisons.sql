-- Each model's score is set against its baseline's, and a last checkpoint's also against its best step's.
with present as (
    select distinct
        scores.dataset,
        models.*
    from {{ ref('language_scores') }} as scores
    inner join {{ source('raw', 'baselines') }} as models on scores.model = models.model
),

-- The defaults that depend on which models have the data set. Either of them may be the model itself.
firsts as (
    select
        *,
        first_value(model) over (partition by dataset, series order by step) as first_of_series,
        first_value(model) over (partition by dataset order by position) as first_of_study,
        first_value(series) over (partition by dataset order by position) as its_series,
        first_value(baseline) over (partition by dataset order by position) as its_baseline
    from present
),

baselines as (
    select
        model,
        dataset,
        case
            when baseline is not null then baseline
            when series is not null and first_of_series != model then first_of_series
            -- A model is not set against a checkpoint that came after it, whatever their order in the study.
            when its_series = series or (its_series is not null and its_baseline = model) then null
            else first_of_study
        end as baseline
    from firsts
),

steps as (
    select
        scores.*,
        checkpoints.series,
        checkpoints.step,
        if(metrics.is_lower_better, -scores.value, scores.value) as merit,
        checkpoints.step = max(checkpoints.step) over (partition by checkpoints.series, scores.dataset, scores.metric)
            as is_last
    from {{ ref('language_scores') }} as scores
    inner join {{ ref('checkpoints') }} as checkpoints on scores.model = checkpoints.model
    inner join {{ source('raw', 'metrics') }} as metrics on scores.metric = metrics.metric
),

-- A dip is how far a step lies below the best before it and the best after it, so a plain rise and fall has none.
dips as (
    select
        *,
        least(
            max(merit) over (curve order by step),
            max(merit) over (curve order by step desc)
        ) - merit as dip
    from steps
    where is_last or not is_unfinished
    window curve as (partition by series, dataset, language, metric)
)

select
    'baseline' as comparison,
    scores.model,
    scores.dataset,
    scores.language,
    scores.metric,
    baselines.baseline,
    1 as n_candidates,
    null as deepest_dip
from {{ ref('language_scores') }} as scores
inner join baselines on scores.model = baselines.model and scores.dataset = baselines.dataset
where scores.model != baselines.baseline

union all

-- A last checkpoint that is its own best is set against itself, so that the language still counts in q.
select
    'best step' as comparison,
    min(model) filter (where is_last) as model,
    dataset,
    language,
    metric,
    arg_max(model, (merit, step)) as baseline,
    count(*) - 1 as n_candidates,
    max(dip) as deepest_dip
from dips
group by series, dataset, language, metric
having bool_or(is_last) and count(*) > 1
