select
    fits.model,
    fits.dataset,
    fits.metric,
    {%- for slope in ['own', 'relatives'] %}
        round(fits.{{ slope }}_slope, 10) as {{ slope }}_slope,
        tests.{{ slope }}_slope_low,
        tests.{{ slope }}_slope_high,
        tests.{{ slope }}_q,
    {%- endfor %}
    -- Inexact amounts alone give relatives a small slope, since their text says something of a language's own.
    case
        when tests.relatives_q is not null
            then
                abs(fits.relatives_slope) >= abs(fits.own_slope) / 5
                and (tests.relatives_slope_low > 0 or tests.relatives_slope_high < 0)
                and tests.relatives_q < {{ var('alpha') }}
    end as has_relatives_effect,
    round(fits.r2_own, 10) as r2_own,
    round(fits.r2_with_relatives, 10) as r2_with_relatives,
    fits.n_languages,
    fits.n_genera,
    fits.n_without_amount,
    fits.n_without_genus
from {{ ref('int_resource_fits') }} as fits
left join {{ ref('int_resource_tests') }} as tests
    on fits.model = tests.model and fits.dataset = tests.dataset and fits.metric = tests.metric
order by fits.model, fits.dataset, fits.metric
