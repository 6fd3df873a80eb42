select
    model,
    layer,
    source_language,
    target_language,
    accuracy,
    majority_accuracy,
    n_train,
    n_test,
    best_epoch
from {{ source('raw', 'probe_results') }}
order by all
