select
    model,
    measure,
    layer,
    input_language,
    gold_language,
    distance,
    normalized_distance,
    baseline_distance,
    distance - baseline_distance as excess_distance,
    bracket_f1,
    left_branching_f1,
    right_branching_f1,
    n_sentences
from {{ source('raw', 'tree_comparisons') }}
order by all
