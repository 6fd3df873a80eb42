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
where scope = 'matrix' and r is not null
group by all
order by all
