{%- set enough = 'n_languages >= 20 and n_genera >= 8' -%}

-- Least squares of a score on `own` alone, and on `own` and `relatives` together.
with points as (
    select * from {{ ref('int_resource_points') }}
),

alone as (
    select
        model,
        dataset,
        metric,
        count(own) as n_languages,
        count(distinct cluster) as n_genera,
        count(*) - count(own) as n_without_amount,
        count(own) - count(relatives) as n_without_genus,
        {{ enough }} and min(own) < max(own) as is_fitted,
        regr_slope(value, own order by language) as slope,
        regr_intercept(value, own order by language) as intercept,
        pow({{ pearson('value', 'own') }}, 2) as r2
    from points
    group by model, dataset, metric
),

moments as (
    select
        model,
        dataset,
        metric,
        count(*) as n_languages,
        count(distinct cluster) as n_genera,
        min(value) < max(value) as has_spread,
        {%- for name, a, b in [
            ('oo', 'own', 'own'), ('rr', 'relatives', 'relatives'), ('vv', 'value', 'value'),
            ('ro', 'relatives', 'own'), ('vo', 'value', 'own'), ('vr', 'value', 'relatives')
        ] %}
            covar_pop({{ a }}, {{ b }} order by language) as {{ name }},
        {%- endfor %}
        oo * rr - ro * ro as determinant
    from points
    where relatives is not null
    group by model, dataset, metric
),

together as (
    select
        model,
        dataset,
        metric,
        (vo * rr - vr * ro) / determinant as own_slope,
        (vr * oo - vo * ro) / determinant as relatives_slope,
        case when has_spread then (own_slope * vo + relatives_slope * vr) / vv end as r2
    from moments
    -- Relatives' text has no slope of its own if it is constant, or follows from the language's.
    where {{ enough }} and determinant > 1e-10
)

select
    alone.model,
    alone.dataset,
    alone.metric,
    case when alone.is_fitted then alone.slope end as own_slope,
    case when alone.is_fitted then alone.intercept end as intercept,
    together.relatives_slope,
    case when alone.is_fitted then alone.r2 end as r2_own,
    together.r2 as r2_with_relatives,
    alone.n_languages,
    alone.n_genera,
    alone.n_without_amount,
    alone.n_without_genus
from alone
left join together
    on alone.model = together.model and alone.dataset = together.dataset and alone.metric = together.metric
