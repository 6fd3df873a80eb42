select
    points.model,
    points.dataset,
    points.metric,
    points.language,
    points.amount,
    points.value,
    round(fits.intercept + fits.own_slope * points.own, 10) as expected,
    points.value - expected as residual
from {{ ref('int_resource_points') }} as points
inner join {{ ref('int_resource_fits') }} as fits
    on points.model = fits.model and points.dataset = fits.dataset and points.metric = fits.metric
where points.own is not null and fits.own_slope is not null
order by points.model, points.dataset, points.metric, points.language
