-- Both accuracies are of the same responses: those with an imported verdict and one by the gold answers.
select
    model,
    dataset,
    language,
    count(*) as n_compared,
    avg(cast(is_correct as integer)) as imported_accuracy,
    avg(cast(own_verdict as integer)) as own_accuracy,
    count(*) filter (where is_correct and not own_verdict) as n_only_imported_right,
    count(*) filter (where own_verdict and not is_correct) as n_only_own_right,
    100 * abs(n_only_imported_right - n_only_own_right) > 2 * n_compared as is_disputed
from {{ ref('responses') }}
where verdict_source = 'imported' and is_correct is not null and own_verdict is not null
group by model, dataset, language
order by all
