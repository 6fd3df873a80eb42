select
    trees.model,
    trees.measure,
    trees.layer,
    trees.input_language as language_a,
    trees.gold_language as language_b,
    trees.distance as tree_distance,
    trees.excess_distance,
    1 - probes.accuracy as probe_error
from {{ ref('tree_distances') }} as trees
inner join {{ ref('probe_transfer') }} as probes
    on
        trees.model = probes.model
        and trees.layer = probes.layer
        and trees.input_language = probes.source_language
        and trees.gold_language = probes.target_language
where {{ base_language('trees.input_language') }} != {{ base_language('trees.gold_language') }}
