with over_layers as (
    select
        model,
        signal,
        feature_set,
        median(r_partial) as r_partial,
        median(r) as r,
        median(r_surface) as r_surface,
        max(n_languages) as n_languages,
        count(*) as n_layers,
        count(q_partial) as n_layers_tested,
        count(*) filter (where q_partial < {{ var('alpha') }} and r_partial > 0) as n_layers_significant,
        min(q_partial) filter (where r_partial > 0) as lowest_q_partial
    from {{ ref('typology_correlations') }}
    -- What carries over between answers is no distance inside the model.
    where scope = 'matrix' and r is not null and signal != 'carry_over'
    group by all
)

select
    *,
    -- Bonferroni's correction: a finding has a chance in each signal of each model.
    case
        when n_layers_tested > 0
            then least(1, coalesce(lowest_q_partial, 1) * count_if(n_layers_tested > 0) over (partition by feature_set))
    end as q_study
from over_layers
order by all
