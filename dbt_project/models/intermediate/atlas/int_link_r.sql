-- The sign is turned, so that a positive r means that nearer languages share more.
select
    model,
    behaviour,
    layer,
    {{ pearson('(-distance)', 'value') }} as r,
    count(distance) as n_pairs
from {{ ref('int_link_pairs') }}
group by all
