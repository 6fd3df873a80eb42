select
    model,
    measure,
    layer,
    {{ pearson('probe_error', 'tree_distance') }} as r,
    count(probe_error + tree_distance) as n_pairs,
    {{ pearson('probe_error', 'excess_distance') }} as r_excess
from {{ ref('int_probe_tree_pairs') }}
group by all
