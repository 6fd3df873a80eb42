with scored as (
    select
        required.*,
        scores.value,
        scores.value_low,
        scores.value_high,
        scores.n,
        coalesce(unfinished.is_unfinished, false) as is_unfinished
    from {{ ref('int_required_scores') }} as required
    left join {{ ref('language_scores') }} as scores
        on
            required.model = scores.model
            and required.dataset = scores.dataset
            and required.language = scores.language
            and required.metric = scores.metric
    left join {{ ref('int_unfinished') }} as unfinished
        on
            required.model = unfinished.model
            and required.dataset = unfinished.dataset
            and required.language = unfinished.language
)

select
    requirement,
    model,
    dataset,
    language,
    metric,
    at_least,
    at_most,
    value,
    value_low,
    value_high,
    n,
    case
        when is_unfinished then 'undecided'
        when value is null then 'missing'
        when value_high < at_least or value_low > at_most then 'fail'
        when value_low >= coalesce(at_least, value_low) and value_high <= coalesce(at_most, value_high) then 'pass'
        else 'undecided'
    end as status,
    case
        when status = 'pass' then null
        when is_unfinished then 'over a tenth of the responses ran out of tokens'
        when status = 'fail' then 'the whole interval is too ' || if(value_high < at_least, 'low', 'high')
        when status = 'undecided' then 'too few items to tell'
        when is_behind then 'the model failed, or its results are stale'
        when lacks_weights then 'it would need the weights, which are gone'
        when not can_have_metric then 'no analysis of this model gives the metric'
        else 'no such score'
    end as reason
from scored
order by requirement, model, dataset, language
